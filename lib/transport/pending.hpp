#pragma once

#include <uct/api/uct.h>

#include <cstddef>
#include <new>

#include "containers/arbiter.hpp"

namespace ucshim::transport {

/// Our state in the private area of a pending request.
struct Pending : Arbiter::Element {
    bool is_async = false;

    static Pending& start(uct_pending_req_t& request, unsigned flags) {
        auto& pending = *new (request.priv) Pending;
        pending.is_async = (flags & UCT_CB_FLAG_ASYNC) != 0;
        return pending;
    }

    uct_pending_req_t& request() {
        return *reinterpret_cast<uct_pending_req_t*>(reinterpret_cast<char*>(this) -
                                                     offsetof(uct_pending_req_t, priv));
    }
};

static_assert(sizeof(Pending) <= UCT_PENDING_REQ_PRIV_LEN);

}  // namespace ucshim::transport

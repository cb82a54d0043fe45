#pragma once

#include <infiniband/verbs.h>

#include <memory>
#include <string_view>

#include "base/error.hpp"

/// Ownership of verbs objects, and their failures in words.
namespace ucshim::wire::verbs {

struct Release {
    void operator()(ibv_device** list) const { ibv_free_device_list(list); }
    void operator()(ibv_context* context) const { ibv_close_device(context); }
    void operator()(ibv_pd* domain) const { ibv_dealloc_pd(domain); }
    void operator()(ibv_mr* region) const { ibv_dereg_mr(region); }
    void operator()(ibv_ah* handle) const { ibv_destroy_ah(handle); }
    void operator()(ibv_comp_channel* channel) const { ibv_destroy_comp_channel(channel); }
    void operator()(ibv_cq* queue) const { ibv_destroy_cq(queue); }
    void operator()(ibv_qp* pair) const { ibv_destroy_qp(pair); }
};

template <class Object>
using Owned = std::unique_ptr<Object, Release>;

/// Fails with `error`'s text. Where the locked-memory limit may be the cause, names that too and
/// has the status UCS_ERR_EXCEEDS_LIMIT.
[[noreturn, gnu::cold]] void fail_to(std::string_view action, int error);

/// For the calls that return an errno.
inline void check(int error, std::string_view action) {
    if (error != 0) {
        fail_to(action, error);
    }
}

/// For the calls that return null and set errno.
template <class Object>
Owned<Object> own(Object* object, std::string_view action) {
    if (object == nullptr) {
        fail_to(action, errno);
    }
    return Owned<Object>(object);
}

}  // namespace ucshim::wire::verbs

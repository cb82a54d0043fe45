#pragma once

#include <future>
#include <thread>

#include "base/time.hpp"
#include "wire/verbs/handles.hpp"

namespace ucshim::wire::verbs {

/// One call of ibv_create_ah, on a thread of its own. On RoCE the kernel resolves the next hop's
/// MAC address inside that call, and waits a second for a neighbour that does not answer.
class HandleRequest {
public:
    HandleRequest(ibv_pd*, const ibv_ah_attr&);
    HandleRequest(const HandleRequest&) = delete;
    HandleRequest& operator=(const HandleRequest&) = delete;
    /// Waits for the call to return.
    ~HandleRequest();

    bool finishes_within(Duration) const;
    /// Waits for the outcome, which can be taken once.
    Result<Owned<ibv_ah>> take() { return outcome_.get(); }

private:
    std::future<Result<Owned<ibv_ah>>> outcome_;
    std::thread thread_;
};

/// The same call, on the caller's thread.
Result<Owned<ibv_ah>> create_handle(ibv_pd*, ibv_ah_attr) noexcept;

}  // namespace ucshim::wire::verbs

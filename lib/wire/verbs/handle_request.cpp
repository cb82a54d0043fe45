#include "wire/verbs/handle_request.hpp"

#include "base/thread.hpp"

namespace ucshim::wire::verbs {

Result<Owned<ibv_ah>> create_handle(ibv_pd* domain, ibv_ah_attr attributes) noexcept {
    return attempt(
        [&] { return own(ibv_create_ah(domain, &attributes), "create an address handle"); });
}

HandleRequest::HandleRequest(ibv_pd* domain, const ibv_ah_attr& attributes) {
    const auto create = [=] { return create_handle(domain, attributes); };
    std::packaged_task<Result<Owned<ibv_ah>>()> task(create);
    outcome_ = task.get_future();
    if (!attempt([&] { thread_ = start_thread(std::move(task)); })) {
        // The process may have no more threads. A stall is better than a failed connection.
        outcome_ = std::async(std::launch::deferred, create);
    }
}

HandleRequest::~HandleRequest() {
    if (thread_.joinable()) {
        thread_.join();
    }
}

bool HandleRequest::finishes_within(Duration limit) const {
    return outcome_.wait_for(limit) != std::future_status::timeout;
}

}  // namespace ucshim::wire::verbs

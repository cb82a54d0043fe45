#pragma once

#include <uct/api/uct.h>

#include <array>
#include <vector>

#include "base/spin_lock.hpp"
#include "protocol/engine.hpp"
#include "transport/aligner.hpp"

namespace ucshim::transport {

/// Tells threads apart, in one instruction.
inline const void* this_thread() {
    return __builtin_thread_pointer();
}

/// Makes every call up to the user: handlers, completions, pending requests and errors.
///
/// Its functions are entered with the lock held, and release it around each call. One thread
/// dispatches at a time, which keeps messages in order; another that polls goes on its way.
class Dispatcher {
public:
    Dispatcher(protocol::Engine& engine, SpinLock& lock, const uct_iface_params_t& params);

    /// What must be free before a message for the user to retain it.
    static std::size_t headroom_for(const uct_iface_params_t& params);

    void set_handler(std::uint8_t id, uct_am_callback_t callback, void* argument, unsigned flags);
    void set_tracer(uct_am_tracer_t tracer, void* argument) { tracer_ = {tracer, argument}; }

    bool is_idle() const { return dispatching_thread_ == nullptr; }

    /// Each returns the number of calls made.
    unsigned dispatch_all();
    /// While idle, for a message that was never in the inbox.
    unsigned dispatch_one(protocol::Delivery& message);
    /// Only what the user has allowed to run outside progress.
    unsigned dispatch_async();
    /// These two are parts of `dispatch_all`.
    unsigned dispatch_messages();
    /// Unlike the others, it does not leave them to a dispatch that is under way.
    unsigned dispatch_completions(protocol::EndpointId of);

    /// Returns once no other thread runs a request of the endpoint in `dispatch_async`. The user
    /// cannot tell when one does, and so cannot keep it away from what they are about to free.
    void wait_for_async_turn(const protocol::Endpoint& endpoint);

    bool has_async_work() const {
        return engine_.inbox().has_urgent() || (async_requests_ != 0 && !engine_.turns().empty());
    }
    void count_async_request(int change) { async_requests_ += change; }

    /// If this thread is inside one of our calls, ends the dispatch when that returns.
    bool interrupt();
    /// Whether it was interrupted and the call has returned.
    bool is_finished() const { return is_idle() && interrupted_; }

    /// Takes back a message that a handler retained. Takes the lock itself.
    static void release_descriptor(uct_recv_desc_t* self, void* descriptor);

private:
    template <class Callback>
    struct Bound {
        Callback callback = nullptr;
        void* argument = nullptr;
    };

    template <class Body>
    unsigned exclusively(Body&& body);
    unsigned take_and_deliver(void (protocol::Inbox::*take)(std::vector<protocol::Delivery>&));
    unsigned deliver(std::span<protocol::Delivery> deliveries);
    ucs_status_t call_handler(std::uint8_t id, MutableBytes message, unsigned flags);
    [[gnu::cold, gnu::noinline]] void report_unhandled(std::uint8_t id, MutableBytes message);
    bool deliver_message(std::uint8_t id, protocol::Payload& payload, bool may_lend);
    bool lend(std::uint8_t id, protocol::Payload& message);
    void show(std::uint8_t id, MutableBytes message);
    [[gnu::noinline]] unsigned complete(protocol::EndpointId of);
    [[gnu::noinline]] unsigned serve_requests(protocol::Turns::Eligible eligible);
    [[gnu::noinline]] unsigned report_failures();

    protocol::Engine& engine_;
    SpinLock& lock_;
    std::array<Bound<uct_am_callback_t>, protocol::handler_count> handlers_;
    Bound<uct_am_tracer_t> tracer_;
    Bound<uct_error_handler_t> error_handler_;
    const std::size_t user_headroom_;
    Aligner aligner_;

    const void* dispatching_thread_ = nullptr;
    bool is_async_ = false;
    bool interrupted_ = false;
    std::vector<protocol::Delivery> deliveries_;
    std::ptrdiff_t retained_ = 0;
    std::ptrdiff_t async_requests_ = 0;
};

}  // namespace ucshim::transport

#pragma once

#include <uct/api/uct.h>

#include <array>
#include <atomic>
#include <bitset>
#include <vector>

#include "base/spin_lock.hpp"
#include "rma/transfers.hpp"
#include "transport/aligner.hpp"

namespace ucshim::transport {

/// Tells threads apart, in one instruction.
inline const void* this_thread() {
    return __builtin_thread_pointer();
}

/// The status that the user gets for one of the engine's. A peer that has closed counts as timed
/// out, as on stock's `ud_verbs`. Older UCP fails every later send with that status, whatever its
/// error handler was given, so any other would give one failure two statuses.
inline ucs_status_t user_status(ucs_status_t status) {
    return status == UCS_ERR_CONNECTION_RESET ? UCS_ERR_ENDPOINT_TIMEOUT : status;
}

/// Runs every callback of the user: handlers, completions, pending requests and errors.
///
/// Its functions are entered with the lock held, and release it around each call. One thread
/// dispatches at a time, which keeps messages in order; another that polls returns at once.
///
/// It empties the engine's delivery queue at once, but delivers at most `max_deliveries` messages a
/// call. The rest is its backlog, which no later message overtakes.
class Dispatcher {
public:
    /// Stock's transports deliver fewer in a progress call, and callers rely on getting control
    /// back.
    static constexpr unsigned max_deliveries = 128;

    /// `transfers` may be null. With `outlives_peers`, as on stock's tcp, a peer that has ended
    /// does not end a program that handles no errors.
    Dispatcher(protocol::Engine& engine, rma::Transfers* transfers, SpinLock& lock,
               const uct_iface_params_t& params, bool outlives_peers);

    /// What must be free before a message for the user to retain it.
    static std::size_t headroom_for(const uct_iface_params_t& params);

    void set_handler(std::uint8_t id, uct_am_callback_t callback, void* argument, unsigned flags);
    void set_tracer(uct_am_tracer_t tracer, void* argument);

    bool is_idle() const { return dispatching_thread_ == nullptr; }
    /// False during a dispatch.
    bool has_backlog() const { return !backlog_.empty(); }
    bool has_events() const { return has_backlog() || engine_.has_events(); }

    /// Each returns the number of calls made.
    unsigned dispatch_all();
    /// While idle and without a backlog, for a message that was never queued.
    unsigned dispatch_one(protocol::Delivery& message);
    /// Only what the user has allowed to run outside progress.
    unsigned dispatch_async();
    /// Only the messages of puts and gets that nothing precedes, so it calls no user code.
    unsigned dispatch_rma();
    /// These two are parts of `dispatch_all`.
    unsigned dispatch_messages();
    /// Runs the completions that are due for this connection, even from inside another dispatch.
    unsigned dispatch_completions(protocol::ConnectionId of);

    /// Returns once no other thread runs a request of the endpoint in `dispatch_async`. The user
    /// cannot tell when one does, and so cannot keep it away from what they are about to free.
    void wait_for_async_request(const protocol::Connection& endpoint);

    /// For a poll that finds a dispatch under way. If that is the async context's, this lets it
    /// run: a real-time thread that polls would otherwise keep it off their core.
    void yield_to_async_dispatch();

    bool has_async_work() const;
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
    struct Handlers {
        std::array<Bound<uct_am_callback_t>, protocol::rma_handler + 1> by_id;
        Bound<uct_am_tracer_t> tracer;
    };

    static ucs_status_t on_rma_message(void* self, void* data, std::size_t size, unsigned flags);
    template <class Body>
    unsigned exclusively(Body&& body);
    unsigned take_and_deliver(
        void (protocol::DeliveryQueue::*take)(std::vector<protocol::Delivery>&));
    unsigned deliver(std::span<protocol::Delivery>& deliveries);
    unsigned deliver_records(MutableBytes& bundle, unsigned most_calls);
    bool may_deliver(std::uint8_t id);
    [[gnu::cold, gnu::noinline]] bool recheck(std::uint8_t id);
    bool may_report_failures(bool had_backlog);
    bool call_error_handler(uct_ep_h endpoint, ucs_status_t status) const;
    ucs_status_t call_handler(std::uint8_t id, MutableBytes message, unsigned flags);
    [[gnu::cold, gnu::noinline]] void report_unhandled(std::uint8_t id, MutableBytes message);
    bool deliver_message(std::uint8_t id, protocol::Payload& payload, bool may_lend);
    bool lend(std::uint8_t id, protocol::Payload& message);
    void show(std::uint8_t id, MutableBytes message);
    [[gnu::noinline]] unsigned complete(protocol::ConnectionId of);
    [[gnu::noinline]] unsigned serve_requests(protocol::PendingQueue::Eligible eligible);
    [[gnu::noinline]] unsigned report_failures();

    protocol::Engine& engine_;
    rma::Transfers* const transfers_;
    const bool outlives_peers_;
    SpinLock& lock_;
    /// Any thread may set these, under the lock. The dispatching thread works without the lock, so
    /// it has a copy.
    Handlers handlers_;
    Handlers handlers_in_use_;
    std::bitset<protocol::rma_handler + 1> is_async_handler_;
    /// The one test that an ordinary message pays for. It is set if the handlers have changed, or
    /// the dispatch is async or interrupted.
    std::atomic<bool> must_recheck_ = false;
    Bound<uct_error_handler_t> error_handler_;
    const std::size_t user_headroom_;
    Aligner aligner_;

    const void* dispatching_thread_ = nullptr;
    bool is_async_ = false;
    bool is_rma_only_ = false;
    bool interrupted_ = false;
    Backoff async_backoff_;
    std::vector<protocol::Delivery> deliveries_;
    /// The end of `deliveries_`. A bundle at its front has lost the records that were delivered.
    std::span<protocol::Delivery> backlog_;
    bool failures_were_deferred_ = false;
    std::ptrdiff_t retained_ = 0;
    std::ptrdiff_t async_requests_ = 0;
};

}  // namespace ucshim::transport

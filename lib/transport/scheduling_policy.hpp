#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <utility>

#include "protocol/batcher.hpp"

namespace ucshim::transport {

/// What the application's threads have used so far, as getrusage(2) counts it.
struct CpuUsage {
    Duration run{};
    /// Voluntary context switches.
    long sleeps = 0;
};

/// Decides who gets the CPU for one interface: when the background thread wakes and takes over,
/// and when a polling thread yields. It is told the time and the CPU usage, and makes no system
/// call.
///
/// - **Poll interval.** Waking a thread costs a sender a system call, and a thread that waits on
///   the wire slows every packet. So while the interface is in use, the background thread wakes by
///   itself to check on the application. Each wake-up takes the application's core, so the interval
///   grows while the application stays in the library. An unused interface is *parked*: only a
///   packet, a timer or its next use wakes the thread.
/// - **Idle detection.** An application that has not polled since the last wake-up is *away* if it
///   has slept or computed meanwhile, and the thread takes over. If it has done neither, it is
///   waiting for a core, and taking over would take that core.
/// - **Event-driven applications.** One that sleeps on our descriptor is woken by packets itself.
///   For as long as it keeps polling in between, the thread only runs its timers.
/// - **Hold timer.** Messages that are held for batching leave within a millisecond.
/// - **Yield policy.** Where ranks outnumber cores, the peer that we wait for may be waiting for
///   our core. So a thread that polls in vain yields, with exponential backoff while no one takes
///   over.
///
/// The two sides share only atomics, so the background thread can decide without the lock.
class SchedulingPolicy {
public:
    using Milliseconds = std::chrono::milliseconds;

    /// A wake-up costs the application about 10 µs, which is 0.5% of the least interval and 0.05%
    /// of the greatest.
    static constexpr Duration min_poll_interval = Milliseconds(2);
    static constexpr Duration max_poll_interval = 10 * min_poll_interval;
    static constexpr Duration max_hold = protocol::Batcher::max_hold;
    /// How long after its last use an interface is parked. Unparking costs a sender a system call
    /// and a wake-up, which this keeps below 0.1% of the pause.
    static constexpr Duration park_after = Milliseconds(50);
    /// How long an application may wait for a core before the thread takes over all the same: the
    /// turns of a dozen other processes, at Linux's usual 4 ms tick.
    static constexpr Duration max_starvation = Milliseconds(50);

    // The application's side, under the interface's lock. Times are its last reading of the clock.

    /// True for the first poll since the last wake-up.
    bool on_poll() {
        const bool is_first = !polled_.load(std::memory_order_relaxed);
        polled_.store(true, std::memory_order_relaxed);
        return is_first;
    }
    /// Traffic, or a request. True if the background thread must be woken.
    bool on_use() {
        if (used_.load(std::memory_order_relaxed)) [[likely]] {
            return false;
        }
        used_.store(true, std::memory_order_relaxed);
        return std::exchange(is_parked_, false);
    }
    /// The application is about to sleep on the event descriptor, and will not run the timer that
    /// is due at `deadline`. True if the background thread must be woken, because it was to sleep
    /// longer.
    bool on_sleep(Time deadline) {
        active_at_ = Time{};
        slept_.store(true, std::memory_order_relaxed);
        const bool is_too_late = deadline < timers_run_at_ - min_poll_interval;
        timers_run_at_ = is_too_late ? Time{} : timers_run_at_;
        return has_long_interval_.exchange(false) || is_too_late;
    }

    /// After each call into the library. If either is true, `review` is due.
    bool on_holding(Time since) { return note_activity(true, since) >= review_if_holding_at_; }
    bool on_nothing_held(Time now) { return note_activity(false, now) >= review_otherwise_at_; }
    /// When the hold timer must fire, or `never`. `can_preempt` says whether the background thread
    /// could displace the caller; if not, every hold is reviewed, so that the caller can end it.
    Time review(bool can_preempt);

    /// Whether a poll that found nothing need read the clock for `should_yield`. `traffic` is any
    /// count that moves with messages.
    bool may_yield(std::uint64_t traffic) const { return is_waiting_ || traffic != traffic_; }
    /// `poller` identifies the calling thread.
    bool should_yield(std::uint64_t traffic, const void* poller, Time now);
    void on_yield(Time from, Time to);

    // The background thread's side.

    struct Plan {
        /// Receive, acknowledge and retransmit for the application.
        bool takes_over;
        bool wakes_for_packets;
        bool sends_held;
        Time next_wake_up;
    };
    /// `usage` is called only if needed.
    Plan on_wake_up(Time now, const std::function<CpuUsage()>& usage);
    /// Before the wake-up. A sender that is stalled inside its call may count on this expiry
    /// without having said yet that it holds anything.
    void on_hold_timer() { holding_.store(true, std::memory_order_relaxed); }
    /// Under the lock, before the plan is carried out.
    void on_served(Time now);
    /// Under the lock, afterwards. Returns when to wake up, given the engine's `deadline`.
    Time next_wake_up(const Plan& plan, Time now, Time deadline);

private:
    struct Sample : CpuUsage {
        Time at;
    };

    Time note_activity(bool is_holding, Time at) {
        holding_.store(is_holding, std::memory_order_relaxed);
        active_at_.store(at, std::memory_order_relaxed);
        return at;
    }
    bool is_in_use(Time now);
    void detect_idle(Time now, bool has_polled, const std::function<CpuUsage()>& usage);
    Duration poll_interval(Time now, bool takes_over);

    // Shared. The first three are since the last wake-up.
    std::atomic<bool> polled_ = false;
    std::atomic<bool> used_ = false;
    std::atomic<bool> slept_ = false;
    std::atomic<bool> holding_ = false;
    std::atomic<bool> has_long_interval_ = false;
    /// When the application was last in the library; zero while it sleeps on the event descriptor.
    std::atomic<Time> active_at_;

    // Under the lock.
    bool is_parked_ = true;
    /// The next wake-up for an event-driven application's timers, or zero.
    Time timers_run_at_;
    Time review_if_holding_at_;
    Time review_otherwise_at_;
    bool is_waiting_ = false;
    bool has_many_pollers_ = false;
    const void* poller_ = nullptr;
    std::uint64_t traffic_ = 0;
    Time waiting_since_;
    Time next_yield_;
    Duration yield_backoff_{};

    // The background thread's own.
    bool is_away_ = true;
    bool is_oversubscribed_ = false;
    Time in_use_until_;
    Time polled_at_;
    /// Since when every wake-up has found the application in the library.
    Time active_since_ = never;
    Sample at_last_poll_;
    Sample at_share_start_;
    long sleeps_before_poll_ = 0;
};

}  // namespace ucshim::transport

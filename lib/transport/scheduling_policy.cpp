#include "transport/scheduling_policy.hpp"

#include <algorithm>

namespace ucshim::transport {
namespace {

using namespace std::chrono_literals;

// Costs were measured on a virtual AMD EPYC under Linux 7.3.

// Setting the hold timer costs 1 µs, and an expiry 10 µs. So a busy sender moves it, or cancels it,
// shortly before it expires. The margin is a tenth of the hold; missing it costs only the expiry.
constexpr Duration cancel_timer_after = SchedulingPolicy::max_hold - 40us;
// Moving comes a little earlier, so that a sender that soon holds again saves the cancel.
constexpr Duration move_timer_after = cancel_timer_after - 30us;
// An application that never holds is still reviewed, in case it has become real-time. That costs
// 0.5 µs, or 0.03% of this.
constexpr Duration review_period = SchedulingPolicy::min_poll_interval;

// The application counts as still in the library if it was there within half a least interval.
constexpr Duration active_within = SchedulingPolicy::min_poll_interval / 2;
// The poll interval is the time spent in the library divided by this. So when the application
// leaves, the wait for the next wake-up adds at most a quarter to that time.
constexpr int interval_divisor = 4;
// CPU time without a poll that shows computing: a quarter of a least interval, which is far more
// than passes between two polls of a waiting application.
constexpr Duration min_compute = SchedulingPolicy::min_poll_interval / 4;
// Over which the application's share of a core is measured. Linux updates the CPU time of a thread
// on another core only at each tick, of up to 10 ms, so it takes two.
constexpr Duration share_period = 20ms;

// Twice a UDP round trip on loopback (7 µs), so a peer with a core of its own answers first.
constexpr Duration first_yield_after = 15us;
// A yield that no one takes returns in 0.9 µs; one that is taken and given straight back, in 3.2.
constexpr Duration untaken_yield = 3us;
// Untaken yields then cost 0.2% of the polling time.
constexpr Duration max_yield_backoff = 500us;
// After 2,000 untaken yields and no traffic, the application is waiting for something else.
constexpr Duration max_wait = 2000 * max_yield_backoff;

}  // namespace

Time SchedulingPolicy::review(bool can_preempt) {
    const Time at = active_at_.load(std::memory_order_relaxed);
    const bool is_holding = holding_.load(std::memory_order_relaxed);
    review_if_holding_at_ = is_holding && can_preempt ? at + move_timer_after : Time{};
    review_otherwise_at_ = at + (is_holding ? cancel_timer_after : review_period);
    return is_holding ? at + max_hold : never;
}

bool SchedulingPolicy::should_yield(std::uint64_t traffic, const void* poller, Time now) {
    // UCP holds a spin lock around each poll, so a thread that yields would starve the others that
    // share the worker. Yielding ends for good once a second thread has polled.
    if (const void* last = std::exchange(poller_, poller); last != poller && last != nullptr) {
        has_many_pollers_ = true;
    }
    if (std::exchange(traffic_, traffic) != traffic) {
        is_waiting_ = true;
        waiting_since_ = now;
    }
    is_waiting_ = is_waiting_ && !has_many_pollers_;
    return is_waiting_ && now >= next_yield_ && now - waiting_since_ > first_yield_after;
}

void SchedulingPolicy::on_yield(Time from, Time to) {
    const bool was_taken = to - from > untaken_yield;
    yield_backoff_ =
        was_taken ? Duration{} : std::clamp(2 * yield_backoff_, untaken_yield, max_yield_backoff);
    next_yield_ = to + yield_backoff_;
    is_waiting_ = yield_backoff_ < max_yield_backoff || to - waiting_since_ < max_wait;
}

SchedulingPolicy::Plan SchedulingPolicy::on_wake_up(Time now,
                                                    const std::function<CpuUsage()>& usage) {
    const bool has_polled = polled_.exchange(false, std::memory_order_relaxed);
    polled_at_ = has_polled ? now : polled_at_;
    const bool in_use = is_in_use(now);
    const bool sleeps =
        slept_.exchange(false, std::memory_order_relaxed) || active_at_.load() == Time{};
    if (in_use && sleeps && now - polled_at_ < max_starvation) {
        return {.takes_over = true,
                .wakes_for_packets = false,
                .sends_held = true,
                .next_wake_up = now + max_poll_interval};
    }
    detect_idle(now, has_polled, usage);
    const bool takes_over = !in_use || is_away_;
    return {.takes_over = takes_over,
            .wakes_for_packets = takes_over,
            .sends_held = takes_over || holding_.load(std::memory_order_relaxed),
            .next_wake_up = now + poll_interval(now, takes_over)};
}

void SchedulingPolicy::on_served(Time now) {
    holding_.store(false, std::memory_order_relaxed);
    is_parked_ = !is_in_use(now);
}

Time SchedulingPolicy::next_wake_up(const Plan& plan, Time now, Time deadline) {
    if (plan.takes_over && !plan.wakes_for_packets) {
        return timers_run_at_ = std::clamp(deadline, now + min_poll_interval, plan.next_wake_up);
    }
    timers_run_at_ = Time{};
    return is_parked_ ? deadline : std::min(deadline, plan.next_wake_up);
}

bool SchedulingPolicy::is_in_use(Time now) {
    if (used_.exchange(false, std::memory_order_relaxed)) {
        in_use_until_ = now + park_after;
    }
    return now < in_use_until_;
}

void SchedulingPolicy::detect_idle(Time now, bool has_polled,
                                   const std::function<CpuUsage()>& usage) {
    if (!has_polled && is_away_) {
        return;
    }
    const Sample sample{usage(), now};
    if (!has_polled) {
        is_away_ = sample.sleeps != sleeps_before_poll_ ||
                   sample.run - at_last_poll_.run >= min_compute ||
                   now - at_last_poll_.at >= max_starvation;
        return;
    }
    is_away_ = false;
    // It may have gone to sleep straight after its poll, so this sample may count that sleep.
    sleeps_before_poll_ = std::exchange(at_last_poll_, sample).sleeps;
    if (now - at_share_start_.at >= share_period) {
        // It never slept, yet ran for less than half the time.
        const Sample start = std::exchange(at_share_start_, sample);
        is_oversubscribed_ =
            sample.sleeps == start.sleeps && 2 * (sample.run - start.run) < now - start.at;
    }
}

Duration SchedulingPolicy::poll_interval(Time now, bool takes_over) {
    const bool is_active = !takes_over && now - active_at_.load() <= active_within;
    active_since_ = is_active ? std::min(active_since_, now) : never;
    const Duration in_library = is_active ? now - active_since_ : Duration{};
    const Duration interval =
        is_oversubscribed_ && !is_away_
            ? max_poll_interval
            : std::clamp(in_library / interval_divisor, min_poll_interval, max_poll_interval);
    // `on_sleep` does the same two steps the other way round. So either it sees the long interval
    // and wakes the thread, or this sees the sleep.
    has_long_interval_ = interval > min_poll_interval;
    return active_at_.load() == Time{} ? min_poll_interval : interval;
}

}  // namespace ucshim::transport

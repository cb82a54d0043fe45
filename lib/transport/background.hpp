#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "base/bell.hpp"
#include "base/spin_lock.hpp"

namespace ucshim::transport {

/// The thread that acknowledges, resends and ends bursts while the application computes.
///
/// Waking a thread costs a system call, and one that waits on the wire slows every packet. So
/// while the interface is in use this one just looks in now and then, and steps in only if the
/// application is away. Held messages set an alarm, which a busy sender keeps moving ahead. When
/// use ends, the thread sleeps until something comes.
class Background {
public:
    /// Both are called with `lock` held. `release` sends what is held. `serve` does all that the
    /// application would, arms the wire, and says when to call it again.
    Background(SpinLock& lock, int wire_descriptor, std::function<void()> release,
               std::function<Time()> serve);
    Background(const Background&) = delete;
    Background& operator=(const Background&) = delete;
    ~Background() { stop(); }

    /// Without the lock. Each does nothing if that is the state already.
    void start();
    void stop();

    // The rest with the lock held. Each time is that of the caller's last look at the clock.

    /// True for the first poll since the thread last looked.
    bool note_poll() {
        const bool is_first = !polled_.load(std::memory_order_relaxed);
        polled_.store(true, std::memory_order_relaxed);
        return is_first;
    }

    void note_use() {
        if (!used_.load(std::memory_order_relaxed)) [[unlikely]] {
            note_first_use();
        }
    }
    /// Makes sure that messages that have been held since then leave within a millisecond.
    void note_holding(Time since) {
        holding_.store(true, std::memory_order_relaxed);
        seen_at_.store(since, std::memory_order_relaxed);
        if (since >= move_alarm_at_) [[unlikely]] {
            move_alarm(since);
        }
    }
    void note_nothing_held(Time now) {
        holding_.store(false, std::memory_order_relaxed);
        seen_at_.store(now, std::memory_order_relaxed);
        if (now >= cancel_alarm_at_) [[unlikely]] {
            cancel_alarm();
        }
    }
    /// The application will run no timer until it is woken, so looks must not be rare.
    void note_sleep() {
        seen_at_ = Time{};
        if (looks_rarely_.exchange(false)) {
            bell_.ring();
        }
    }

private:
    [[gnu::noinline]] void note_first_use();
    [[gnu::noinline]] void move_alarm(Time now);
    [[gnu::noinline]] void cancel_alarm();
    Duration announce(Duration pause);
    void run();
    bool is_in_use(Time now);

    SpinLock& lock_;
    const int wire_descriptor_;
    const std::function<void()> release_;
    const std::function<Time()> serve_;
    const Bell bell_;
    const Alarm alarm_;
    std::atomic<bool> polled_ = false;
    std::atomic<bool> holding_ = false;
    std::atomic<bool> looks_rarely_ = false;
    std::atomic<bool> stopping_ = false;
    /// Since the last look.
    std::atomic<bool> used_ = false;
    /// When the library was last at work; zero while the application sleeps on our descriptor.
    std::atomic<Time> seen_at_;
    /// These three are under the lock.
    bool is_parked_ = true;
    Time move_alarm_at_;
    Time cancel_alarm_at_ = never;
    /// The thread's own.
    Time in_use_until_;
    std::thread thread_;
};

}  // namespace ucshim::transport

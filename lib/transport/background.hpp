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
/// while the interface is in use this one just looks in at a steady pace, and steps in only if the
/// application has not polled since its last look, or is holding messages. When use ends, it sleeps
/// until something comes.
class Background {
public:
    enum class Pace : std::uint8_t {
        parked,
        relaxed,  ///< Packets are under way.
        brisk,    ///< Messages are being held, and must leave within a millisecond.
    };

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

    /// True for the first poll since the thread last looked.
    bool note_poll() {
        holding_.store(false, std::memory_order_relaxed);
        const bool is_first = !polled_.load(std::memory_order_relaxed);
        polled_.store(true, std::memory_order_relaxed);
        return is_first;
    }

    /// With the lock held.
    void demand(Pace pace) {
        holding_.store(pace == Pace::brisk, std::memory_order_relaxed);
        if (demanded_.load(std::memory_order_relaxed) < pace) [[unlikely]] {
            raise(pace);
        }
    }

private:
    void raise(Pace pace);
    void run();
    Pace pace_due(Time now);

    SpinLock& lock_;
    const int wire_descriptor_;
    const std::function<void()> release_;
    const std::function<Time()> serve_;
    const Bell bell_;
    std::atomic<bool> polled_ = false;
    std::atomic<bool> holding_ = false;
    std::atomic<bool> stopping_ = false;
    /// The highest pace asked for since the last look.
    std::atomic<Pace> demanded_ = Pace::parked;
    /// Changes only under the lock.
    std::atomic<Pace> pace_ = Pace::parked;
    Time relaxed_until_;
    Time brisk_until_;
    std::thread thread_;
};

}  // namespace ucshim::transport

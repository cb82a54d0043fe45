#pragma once

#include <pthread.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/time.hpp"

namespace ucshim::transport {

/// Says when a polling thread should offer its core to others. Where ranks outnumber cores, the
/// peer that we wait for may be waiting for our core. An offer that no one takes returns at once,
/// and then offers become rare.
///
/// Offers end for good once a second thread has polled: UCP holds a spin lock around each poll, and
/// a thread that yields inside it starves the others that share the worker.
class Courtesy {
public:
    /// `traffic` is any count that moves with messages. False once an uncontested wait has lasted
    /// so long that this is not the interface that the application is waiting on.
    bool is_waiting(std::uint64_t traffic) const { return waiting_ || traffic != traffic_; }

    bool should_yield(std::uint64_t traffic, Time now) {
        const pthread_t self = pthread_self();
        if (const pthread_t last = std::exchange(poller_, self); last != self && last != 0) {
            is_shared_ = true;
        }
        if (traffic != traffic_) {
            traffic_ = traffic;
            waiting_ = true;
            idle_since_ = now;
        }
        waiting_ = waiting_ && !is_shared_;
        return waiting_ && now >= next_offer_ && now - idle_since_ > patience;
    }

    void note_yield(Time from, Time to) {
        const bool taken = to - from > fruitless_yield;
        pause_ = taken ? Duration{} : std::clamp(2 * pause_, fruitless_yield, longest_pause);
        next_offer_ = to + pause_;
        waiting_ = pause_ < longest_pause || to - idle_since_ < longest_wait;
    }

private:
    static constexpr Duration patience = std::chrono::microseconds(15);
    static constexpr Duration fruitless_yield = std::chrono::microseconds(3);
    static constexpr Duration longest_pause = std::chrono::microseconds(500);
    static constexpr Duration longest_wait = std::chrono::seconds(1);

    std::uint64_t traffic_ = 0;
    pthread_t poller_ = 0;
    bool is_shared_ = false;
    bool waiting_ = false;
    Time idle_since_;
    Time next_offer_;
    Duration pause_{};
};

}  // namespace ucshim::transport

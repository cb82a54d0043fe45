#pragma once

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>

#include <algorithm>
#include <array>

#include "base/descriptor.hpp"
#include "base/time.hpp"

namespace ucshim {

/// A descriptor that is readable from an event until `silence`.
class Signal {
public:
    int descriptor() const { return descriptor_.get(); }

    void silence() const {
        eventfd_t events = 0;
        eventfd_read(descriptor(), &events);
    }

protected:
    Signal(int descriptor, const char* call) : descriptor_(descriptor, call) {}

private:
    Descriptor descriptor_;
};

class Bell : public Signal {
public:
    Bell() : Signal(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC), "eventfd") {}

    /// Not through libc, where it would be a cancellation point.
    void ring() const {
        const eventfd_t once = 1;
        syscall(SYS_write, long{descriptor()}, &once, sizeof once);
    }
};

inline timespec to_timespec(std::chrono::nanoseconds duration) {
    return {duration.count() / std::nano::den, duration.count() % std::nano::den};
}

/// Goes off at a time that any thread may move.
class Alarm : public Signal {
public:
    Alarm()
        : Signal(timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC), "timerfd_create") {}

    void set(Time time) const {
        const itimerspec once{.it_value = to_timespec(time.time_since_epoch())};
        timerfd_settime(descriptor(), TFD_TIMER_ABSTIME, &once, nullptr);
    }
    void cancel() const { set(Time{}); }
};

inline constexpr int no_descriptor = -1;

/// Sleeps until a descriptor is readable or the time has come, and says which are readable.
template <class... Descriptors>
std::array<bool, sizeof...(Descriptors)> sleep_until(Time deadline, Descriptors... descriptors) {
    std::array watched{pollfd{descriptors, POLLIN, 0}...};
    const timespec timeout = to_timespec(std::max(deadline - Clock::now(), Duration{}));
    ppoll(watched.data(), watched.size(), deadline == never ? nullptr : &timeout, nullptr);
    std::array<bool, sizeof...(Descriptors)> readable{};
    std::ranges::transform(watched, readable.begin(),
                           [](pollfd each) { return each.revents != 0; });
    return readable;
}

}  // namespace ucshim

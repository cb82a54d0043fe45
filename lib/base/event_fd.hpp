#pragma once

#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/descriptor.hpp"
#include "base/time.hpp"

/// The descriptors that threads wait on: eventfd, timerfd and epoll.
namespace ucshim {

/// A descriptor that is readable from an event until `clear`.
class EventSource {
public:
    int descriptor() const { return descriptor_.get(); }

    void clear() const {
        eventfd_t events = 0;
        eventfd_read(descriptor(), &events);
    }

protected:
    EventSource(int descriptor, const char* call) : descriptor_(descriptor, call) {}

private:
    Descriptor descriptor_;
};

class EventFd : public EventSource {
public:
    EventFd() : EventSource(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC), "eventfd") {}

    /// Not through libc, where it would be a cancellation point.
    void signal() const {
        const eventfd_t once = 1;
        syscall(SYS_write, long{descriptor()}, &once, sizeof once);
    }
};

inline timespec to_timespec(std::chrono::nanoseconds duration) {
    return {duration.count() / std::nano::den, duration.count() % std::nano::den};
}

/// A one-shot timer that any thread may set.
class TimerFd : public EventSource {
public:
    TimerFd()
        : EventSource(timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC),
                      "timerfd_create") {}

    /// `never` cancels it. Either way, an earlier expiry is forgotten.
    void set(Time time) const {
        const itimerspec once{
            .it_value = to_timespec(time == never ? Duration{} : time.time_since_epoch())};
        timerfd_settime(descriptor(), TFD_TIMER_ABSTIME, &once, nullptr);
    }
};

/// Readable while any of its members is.
class Epoll {
public:
    int descriptor() const { return descriptor_.get(); }

    /// `tag` comes back from `ready`. The result is that of the system call.
    [[nodiscard]] int add(int member, void* tag = nullptr, unsigned events = EPOLLIN) const {
        epoll_event event{.events = events, .data = {.ptr = tag}};
        return epoll_ctl(descriptor(), EPOLL_CTL_ADD, member, &event);
    }
    void remove(int member) const { epoll_ctl(descriptor(), EPOLL_CTL_DEL, member, nullptr); }

    /// Neither waits nor is a cancellation point. Members that find no room come first the next
    /// time.
    std::span<epoll_event> ready(std::span<epoll_event> room) const {
        const long count =
            syscall(SYS_epoll_pwait, long{descriptor()}, room.data(), room.size(), 0L, 0L, 0L);
        return room.first(std::max(count, 0L));
    }

private:
    Descriptor descriptor_{epoll_create1(EPOLL_CLOEXEC), "epoll_create1"};
};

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

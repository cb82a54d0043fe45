#pragma once

#include <sys/epoll.h>

#include "base/bell.hpp"

namespace ucshim::transport {

/// The descriptor that an application sleeps on. It is readable when the wire is, or when the
/// background thread got there first. Call under the interface's lock.
class Wakeup {
public:
    explicit Wakeup(int wire_descriptor) : wire_descriptor_(wire_descriptor) {
        check_errno(control(EPOLL_CTL_ADD, bell_.descriptor()), "epoll_ctl");
    }

    int descriptor() const { return poll_set_.get(); }

    /// False if something happened while it was not armed, which the caller may not have seen.
    bool arm() {
        if (std::exchange(missed_, false)) {
            return false;
        }
        if (std::exchange(rung_, false)) {
            bell_.silence();
        }
        if (bursts_left_ == 0) {
            check_errno(control(EPOLL_CTL_ADD, wire_descriptor_), "epoll_ctl");
        }
        bursts_left_ = bursts_while_watching;
        return armed_ = true;
    }

    void wake() {
        if (std::exchange(armed_, false)) {
            rung_ = true;
            bell_.ring();
        } else {
            missed_ = true;
        }
    }

    /// Being in a poll set slows a socket, so it leaves once the application is just polling.
    void note_polled_burst() {
        if (bursts_left_ != 0) [[unlikely]] {
            if (--bursts_left_ == 0) {
                control(EPOLL_CTL_DEL, wire_descriptor_);
            }
        }
    }

private:
    static constexpr unsigned bursts_while_watching = 64;

    int control(int operation, int member) const {
        epoll_event event{.events = EPOLLIN};
        return epoll_ctl(descriptor(), operation, member, &event);
    }

    const Descriptor poll_set_{epoll_create1(EPOLL_CLOEXEC), "epoll_create1"};
    const Bell bell_;
    const int wire_descriptor_;
    unsigned bursts_left_ = 0;
    bool armed_ = false;
    bool missed_ = false;
    bool rung_ = false;
};

}  // namespace ucshim::transport

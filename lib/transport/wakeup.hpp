#pragma once

#include "base/event_fd.hpp"

namespace ucshim::transport {

/// The descriptor that an application sleeps on. It is readable when the wire is, or when the
/// background thread has already taken the datagrams. Call under the interface's lock.
class Wakeup {
public:
    explicit Wakeup(int wire_descriptor) : wire_descriptor_(wire_descriptor) {
        check_errno(poll_set_.add(eventfd_.descriptor()), "epoll_ctl");
    }

    int descriptor() const { return poll_set_.descriptor(); }

    /// False if something happened while it was not armed, which the caller may not have seen.
    bool arm() {
        if (std::exchange(missed_, false)) {
            return false;
        }
        if (std::exchange(signalled_, false)) {
            eventfd_.clear();
        }
        if (bursts_left_ == 0) {
            check_errno(poll_set_.add(wire_descriptor_), "epoll_ctl");
        }
        bursts_left_ = bursts_while_watching;
        return armed_ = true;
    }

    void wake() {
        if (std::exchange(armed_, false)) {
            signalled_ = true;
            eventfd_.signal();
        } else {
            missed_ = true;
        }
    }

    /// An epoll set slows every send to a socket, so the wire's is removed once the application
    /// polls without sleeping. True when that happens.
    bool note_polled_burst() {
        if (bursts_left_ == 0 || --bursts_left_ != 0) [[likely]] {
            return false;
        }
        poll_set_.remove(wire_descriptor_);
        return true;
    }

private:
    /// Spreads the two `epoll_ctl` calls over enough polls to cost a few percent of one each.
    static constexpr unsigned bursts_while_watching = 64;

    const Epoll poll_set_;
    const EventFd eventfd_;
    const int wire_descriptor_;
    unsigned bursts_left_ = 0;
    bool armed_ = false;
    bool missed_ = false;
    bool signalled_ = false;
};

}  // namespace ucshim::transport

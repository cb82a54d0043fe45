#include "wire/udp/poller.hpp"

#include <sys/epoll.h>

namespace ucshim::wire::udp {

Poller::Poller(std::span<const Socket> sockets, std::size_t headroom) {
    for (const Socket& socket : sockets) {
        sources_.emplace_back(socket, headroom);
    }
    if (sockets.size() > 1) {
        poll_set_.emplace(epoll_create1(EPOLL_CLOEXEC), "epoll_create1");
        arm();
    }
}

int Poller::event_descriptor() const {
    return poll_set_ ? poll_set_->get() : sources_[0].socket.descriptor();
}

// A socket is readable for as long as it holds a datagram, so a lone one needs no arming.
void Poller::arm() noexcept {
    is_armed_ = true;
    throttle_.reset();
    if (std::exchange(watched_bursts_left_, bursts_until_unwatched) == 0) {
        control_poll_set(EPOLL_CTL_ADD);
    }
}

std::uint64_t Poller::drops() const {
    std::uint64_t total = 0;
    for (const Source& source : sources_) {
        total += source.receiver.drops() + source.socket.kernel_drops();
    }
    return total;
}

std::size_t Poller::receive_in_turn(std::span<protocol::Arrival> arrivals) {
    const unsigned first = current_;
    std::size_t count = read_current(arrivals);
    if (count == 0 && is_armed_) {
        current_ = first ^ 1U;
        count = read_current(arrivals);
        is_armed_ = count != 0;
    }
    if (count != 0 && !is_armed_ && watched_bursts_left_ != 0 && --watched_bursts_left_ == 0) {
        control_poll_set(EPOLL_CTL_DEL);
    }
    return count;
}

/// Also decides whose turn is next.
std::size_t Poller::read_current(std::span<protocol::Arrival> arrivals) {
    Source& source = sources_[current_];
    const Source& other = sources_[current_ ^ 1U];
    const std::size_t count = source.receiver.receive(arrivals);
    source.empty_reads = count != 0 ? 0 : std::min(source.empty_reads + 1, reads_until_idle);
    const bool keeps_turn = count != 0 || (other.is_idle() && !source.is_idle());
    if (!keeps_turn || ++turn_length_ == longest_turn) {
        current_ ^= 1U;
        turn_length_ = 0;
    }
    return count;
}

void Poller::control_poll_set(int operation) const {
    if (!poll_set_) {
        return;
    }
    for (const Source& source : sources_) {
        epoll_event event{.events = EPOLLIN};
        epoll_ctl(poll_set_->get(), operation, source.socket.descriptor(), &event);
    }
}

}  // namespace ucshim::wire::udp

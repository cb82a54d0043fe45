#include "wire/udp/poller.hpp"

namespace ucshim::wire::udp {

Poller::Poller(std::span<const Socket> sockets, const Epoll& poll_set, ArrivalBuffers& buffers)
    : poll_set_(poll_set) {
    for (const Socket& socket : sockets) {
        sources_.emplace_back(socket, buffers);
        check_errno(poll_set.add(socket.descriptor()), "epoll_ctl");
    }
}

void Poller::arm() noexcept {
    is_armed_ = true;
    throttle_.reset();
    if (std::exchange(watched_bursts_left_, bursts_until_unwatched) == 0) {
        for (const Source& source : sources_) {
            std::ignore = poll_set_.add(source.socket.descriptor());  // It had room before.
        }
    }
}

void Poller::note_watched_burst() {
    if (!is_armed_ && --watched_bursts_left_ == 0) {
        for (const Source& source : sources_) {
            poll_set_.remove(source.socket.descriptor());
        }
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

}  // namespace ucshim::wire::udp

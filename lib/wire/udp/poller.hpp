#pragma once

#include "base/event_fd.hpp"
#include "wire/udp/poll_throttle.hpp"
#include "wire/udp/receiver.hpp"

namespace ucshim::wire::udp {

/// Receives from a wire's one or two sockets, with at most one system call a poll.
///
/// Two sockets take turns. One that has been silent for long gets only an occasional turn, so a
/// job that uses one IP family hardly notices the other.
class Poller {
public:
    /// From `arm` on, the sockets are in `poll_set`, with no tag.
    Poller(std::span<const Socket> sockets, const Epoll& poll_set, ArrivalBuffers& buffers);

    /// As `Link::receive`. After `arm`, it returns 0 only if every socket is empty.
    std::size_t receive(std::span<protocol::Arrival> arrivals, Time now) noexcept {
        const bool was_away = now - std::exchange(polled_at_, now) > longest_absence;
        if (!throttle_.allows_read(now)) {
            return 0;
        }
        if (was_away) {
            std::ranges::for_each(sources_, &Receiver::expect_backlog, &Source::receiver);
        }
        const std::size_t count = sources_.size() > 1 ? receive_in_turn(arrivals)
                                                      : sources_[0].receiver.receive(arrivals);
        if (count != 0) {
            note_traffic();
            if (watched_bursts_left_ != 0) [[unlikely]] {
                note_watched_burst();
            }
        } else {
            is_armed_ = false;
        }
        return count;
    }
    void note_traffic() { throttle_.reset(); }

    /// As `Wire`'s.
    void arm() noexcept;

    std::uint64_t drops() const;

private:
    /// More than a reply takes to send. After a longer pause, several datagrams may be waiting, and
    /// the next poll may be as far off.
    static constexpr Duration longest_absence = std::chrono::microseconds(20);
    /// The other socket is read at least once in this many polls.
    static constexpr unsigned longest_turn = 64;
    /// This many empty reads in a row make a socket idle.
    static constexpr unsigned reads_until_idle = 4096;
    /// Being in a poll set slows a socket, so they leave after this many bursts with no `arm`.
    static constexpr unsigned bursts_until_unwatched = 64;

    struct Source {
        Source(const Socket& from, ArrivalBuffers& buffers)
            : socket(from), receiver(from, buffers) {}
        bool is_idle() const { return empty_reads == reads_until_idle; }

        const Socket& socket;
        Receiver receiver;
        unsigned empty_reads = reads_until_idle;
    };

    [[gnu::noinline]] std::size_t receive_in_turn(std::span<protocol::Arrival> arrivals);
    std::size_t read_current(std::span<protocol::Arrival> arrivals);
    [[gnu::noinline]] void note_watched_burst();

    boost::container::static_vector<Source, max_families> sources_;
    const Epoll& poll_set_;
    PollThrottle throttle_;
    Time polled_at_;
    unsigned current_ = 0;
    unsigned turn_length_ = 0;
    unsigned watched_bursts_left_ = bursts_until_unwatched;
    bool is_armed_ = false;
};

}  // namespace ucshim::wire::udp

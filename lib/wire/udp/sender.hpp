#pragma once

#include "protocol/link.hpp"
#include "wire/udp/router.hpp"
#include "wire/udp/socket.hpp"

namespace ucshim::wire::udp {

/// Turns a burst into as few trips through the network stack as it can. A *run* is consecutive
/// datagrams to one path, of one size but for a shorter last. The kernel carries it as one packet
/// and splits it as late as possible: in the card, or never, between two sockets of one machine.
class Sender {
public:
    explicit Sender(const Router& router) : router_(router) {}

    /// As `Link::send`.
    std::size_t send(std::span<const protocol::Datagram> datagrams) noexcept;

    std::uint64_t drops() const { return drops_; }

private:
    using Datagrams = std::span<const protocol::Datagram>;

    static constexpr std::size_t max_runs = 16;
    static constexpr std::size_t max_pieces = 1024;
    /// Up to here, copying a datagram together is cheaper than having the kernel gather it.
    static constexpr std::size_t flatten_limit = 2048;
    static constexpr std::size_t flat_capacity = protocol::max_gso_size + flatten_limit;

    /// The control messages for GSO and the source address.
    struct Control {
        alignas(cmsghdr) std::array<std::byte, CMSG_SPACE(sizeof(std::uint16_t)) +
                                                   CMSG_SPACE(sizeof(in6_pktinfo))> bytes;
    };

    // These return how many datagrams left, or 0 with errno set for the first run.
    std::size_t send_flattened(const protocol::Datagram& datagram);
    std::size_t send_runs(Datagrams datagrams);

    /// Takes some that go to the first one's stream, and at least one.
    [[gnu::noinline]] std::size_t send_frames(Datagrams datagrams);

    /// Returns how many datagrams to drop: none if the run is worth another try.
    [[gnu::cold]] std::size_t recover(Datagrams run, int error);

    const Router& router_;
    std::uint64_t drops_ = 0;

    std::array<mmsghdr, max_runs> messages_;
    std::array<Control, max_runs> controls_;
    std::array<iovec, max_pieces> pieces_;
    alignas(64) std::array<std::byte, flat_capacity + protocol::max_header_size> flat_;
};

}  // namespace ucshim::wire::udp

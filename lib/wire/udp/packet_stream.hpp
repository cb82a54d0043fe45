#pragma once

#include <memory>

#include "wire/udp/frame_parser.hpp"
#include "wire/udp/tcp_stream.hpp"

namespace ucshim::wire::udp {

/// A TCP stream that carries the protocol's datagrams, in frames, where UDP does not get through.
/// The protocol still numbers and acknowledges them, so a stream may end or drop them at any time.
class PacketStream final : public TcpStream {
public:
    /// Never used twice by one wire.
    enum class Id : std::uint64_t {};

    PacketStream(Descriptor socket, const Epoll& poll_set, std::optional<Hello> unsent, Id id,
                 const SocketAddress& peer)
        : TcpStream(std::move(socket), poll_set, Hello::Purpose::packets, unsent),
          id_(id),
          peer_(peer) {}

    Id id() const { return id_; }
    const SocketAddress& peer() const { return peer_; }

    /// Queues datagrams of one size but for a shorter last. False if they are dropped.
    bool add(std::span<const protocol::Datagram> run) noexcept;
    /// Writes what the socket takes of the queue.
    void flush() noexcept;

    /// Reads once, through `scratch`, and gives `take` each frame as `FrameParser` does.
    void receive(MutableBytes scratch, const auto& take) noexcept {
        // If our answers take another path, each read would otherwise send an ACK before it
        // returns.
        if (reads_++ % reads_per_delay == 0) {
            delay_acks();
        }
        const Bytes input = scratch.first(read(scratch).value_or(0));
        if (!attempt([&] { return parser_.parse(input, take); }).value_or(false)) {
            end(EPROTO);
        }
    }

private:
    /// It costs a system call, and soon has to be renewed after a pause.
    static constexpr unsigned reads_per_delay = 32;

    const Id id_;
    const SocketAddress peer_;
    FrameParser parser_;
    unsigned reads_ = 0;
    std::vector<std::byte> queue_;
    /// How much of the queue has been written.
    std::size_t written_ = 0;
};

}  // namespace ucshim::wire::udp

#pragma once

#include <vector>

#include "wire/udp/frame_reader.hpp"
#include "wire/udp/tcp_stream.hpp"

namespace ucshim::wire::udp {

/// A TCP stream that carries the protocol's datagrams, in frames. The protocol still numbers and
/// acknowledges them, so a stream may end or drop them at any time.
class PacketStream final : public TcpStream, public ListHook<PacketStream> {
public:
    /// Never used twice by one wire.
    enum class Id : std::uint64_t {};

    PacketStream(Descriptor socket, const Epoll& poll_set, Hello::Purpose purpose,
                 std::optional<Hello> unsent, Id id, const SocketAddress& peer,
                 ArrivalBuffers& buffers)
        : TcpStream(std::move(socket), poll_set, purpose, unsent),
          id_(id),
          peer_(peer),
          reader_(buffers) {}

    Id id() const { return id_; }
    const SocketAddress& peer() const { return peer_; }

    /// Takes whole frames, and keeps a copy of what the socket has no room for. False if they are
    /// dropped.
    bool send(std::span<const iovec> frames) noexcept;
    /// Writes what the socket takes of those copies.
    void flush() noexcept;
    std::size_t unwritten() const { return queue_.size() - written_; }

    /// Reads once, and gives `take` each frame as `FrameReader` does.
    void receive(const auto& take) noexcept {
        const auto read_some = [this](MutableBytes space) { return read(space).value_or(0); };
        if (!attempt([&] { return reader_.read_once(read_some, take); }).value_or(false)) {
            end(EPROTO);
        }
    }

private:
    const Id id_;
    const SocketAddress peer_;
    FrameReader reader_;
    std::vector<std::byte> queue_;
    /// How much of the queue has been written.
    std::size_t written_ = 0;
};

}  // namespace ucshim::wire::udp

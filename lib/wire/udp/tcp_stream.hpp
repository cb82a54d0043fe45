#pragma once

#include <sys/uio.h>

#include <optional>

#include "base/event_fd.hpp"
#include "base/list.hpp"
#include "wire/udp/address.hpp"

namespace ucshim::wire::udp {

/// What a stream opens with.
struct Hello {
    enum class Purpose : std::uint32_t {
        packets,       ///< Where UDP does not get through.
        bulk_packets,  ///< Beside UDP, for speed.
        bytes,         ///< For puts and gets.
    };

    std::uint32_t version = format_version;
    Purpose purpose = Purpose::packets;
    /// That of the interface which is connected to.
    protocol::Token token = protocol::Token::none;
};

/// A non-blocking TCP connection in an edge-triggered epoll set. It remembers when it would block,
/// so that a call which can do nothing makes no system call.
class TcpStream : public protocol::ByteStream, public ListHook<TcpStream> {
public:
    /// `unsent` is written before anything else. The set's events for it have this as their tag.
    TcpStream(Descriptor socket, const Epoll& poll_set, Hello::Purpose purpose,
              std::optional<Hello> unsent);
    TcpStream(const TcpStream&) = delete;
    TcpStream& operator=(const TcpStream&) = delete;
    ~TcpStream() override { leave_poll_set(); }

    /// Starts a connection, whose failure mostly shows later.
    static void connect(const Descriptor& socket, const std::optional<IpAddress>& source,
                        const SocketAddress& to);

    std::optional<std::size_t> read(MutableBytes bytes) noexcept override;
    std::optional<std::size_t> write(Bytes bytes, bool has_more) noexcept override;

    std::optional<std::size_t> write(std::span<const iovec> pieces) noexcept;

    Hello::Purpose purpose() const { return purpose_; }
    void note_events(std::uint32_t events);
    bool is_readable() const { return is_readable_ && !has_ended(); }
    bool has_ended() const { return !socket_; }
    /// The `errno` that ended it, or 0.
    int error() const { return error_; }
    /// Whether it is established, and the peer's kernel still acknowledges it.
    bool is_answered() const;
    /// Whether that kernel has ignored several attempts in a row.
    bool has_stalled() const;
    void end(int error);

    void close_in_child() const;

private:
    void leave_poll_set() const;
    std::optional<std::size_t> send(std::span<const iovec> pieces, bool has_more);
    void send_hello();
    std::optional<std::size_t> outcome_of(long result, std::size_t wanted, bool& is_ready);

    std::optional<Descriptor> socket_;
    const Epoll& poll_set_;
    const Hello::Purpose purpose_;
    std::optional<Hello> unsent_;
    int error_ = 0;
    bool is_readable_ = true;
    bool is_writable_ = true;
    /// The peer has closed it, which no further event will tell.
    bool is_hung_up_ = false;
};

}  // namespace ucshim::wire::udp

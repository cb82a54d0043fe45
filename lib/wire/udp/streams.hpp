#pragma once

#include <deque>
#include <map>

#include "wire/udp/packet_stream.hpp"
#include "wire/udp/poll_throttle.hpp"

namespace ucshim::wire::udp {

/// The `protocol::Origin` of what comes through a stream. A datagram's is a SocketAddress.
struct StreamOrigin {
    sa_family_t family = AF_UNSPEC;
    PacketStream::Id id{};
};

/// A wire's TCP connections: it accepts and opens them, and polls them together.
///
/// A connection that has not sent its Hello when the listener yields it, or has the wrong token, is
/// closed at once. Streams that we can do without are refused once half of the descriptors that the
/// process may have are in use, and the others before its last few are.
class Streams {
public:
    Streams(std::vector<Descriptor> listeners, const Epoll& poll_set, protocol::Token token,
            ArrivalBuffers& buffers);

    bool is_listening() const { return !listeners_.empty(); }

    // These two fail if no connection can be started.
    std::shared_ptr<PacketStream> open_for_packets(const std::optional<IpAddress>& source,
                                                   const SocketAddress& to, const Hello& hello,
                                                   bool is_needed);
    std::unique_ptr<protocol::ByteStream> open_for_bytes(const std::optional<IpAddress>& source,
                                                         const SocketAddress& to,
                                                         protocol::Token token);
    /// Null if there is none.
    std::unique_ptr<protocol::ByteStream> take_accepted_byte_stream();
    std::shared_ptr<PacketStream> find(PacketStream::Id id) const;

    /// Whether a poll should call `poll` and `receive`. Without any stream, that is only after
    /// `look`.
    bool is_due(Time now) {
        return must_look_ || (!all_.empty() && (!readable_.empty() || !arrived_.empty() ||
                                                throttle_.allows_read(now)));
    }
    void look() { must_look_ = true; }
    void note_traffic() { throttle_.reset(); }

    /// Looks for events, unless frames are still waiting. True if a ByteStream has had one.
    bool poll() noexcept;
    /// Whether frames may be waiting that have overtaken datagrams.
    bool may_overtake() const { return may_overtake_; }
    /// As `Link::receive`.
    std::size_t receive(std::span<protocol::Arrival> arrivals) noexcept;

    void close_in_child() const noexcept;

private:
    bool take_events();
    bool accept_all();
    void admit(Descriptor socket, const SocketAddress& peer);
    std::shared_ptr<PacketStream> add_packet_stream(Descriptor socket, Hello::Purpose purpose,
                                                    std::optional<Hello> unsent,
                                                    const SocketAddress& peer);
    std::unique_ptr<TcpStream> add_byte_stream(Descriptor socket, std::optional<Hello> unsent);
    void note_event(PacketStream& stream);
    void read_next() noexcept;

    const std::vector<Descriptor> listeners_;
    const Epoll& poll_set_;
    const protocol::Token token_;
    ArrivalBuffers& buffers_;
    bool must_look_ = false;
    bool may_overtake_ = false;
    /// A listener may have connections for which no further event will come.
    bool has_backlog_ = false;
    PollThrottle throttle_;

    List<TcpStream, TcpStream> all_;
    std::uint64_t last_id_ = 0;
    std::size_t kept_ids_ = 0;
    /// A stream that we opened belongs to its paths, and one that we accepted stays until it ends.
    std::map<PacketStream::Id, std::weak_ptr<PacketStream>> by_id_;
    std::map<PacketStream::Id, std::shared_ptr<PacketStream>> accepted_;
    std::deque<std::unique_ptr<TcpStream>> accepted_byte_streams_;
    /// Those that have had an event, in turn.
    List<PacketStream, PacketStream> readable_;
    std::deque<protocol::Arrival> arrived_;
};

}  // namespace ucshim::wire::udp

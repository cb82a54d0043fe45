#pragma once

#include "wire/udp/router.hpp"
#include "wire/udp/socket.hpp"
#include "wire/udp/streams.hpp"

// NOLINTBEGIN(bugprone-exception-escape): `attempt` catches what its lambdas throw.
namespace ucshim::wire::udp {

/// What both kinds of path have.
class Path : public protocol::Path {
public:
    virtual std::size_t queued_bytes() const noexcept = 0;

    const Candidate candidate;
    SocketAddress destination;

protected:
    Path(const Candidate& chosen, std::uint16_t port)
        : candidate(chosen), destination(chosen.destination, port) {}

    std::string describe_as(std::string_view kind, std::string_view trouble) const noexcept;
    bool has_destination_of(const protocol::Path& other) const;
};

class DatagramPath final : public Path {
public:
    DatagramPath(Socket& from, const Candidate& chosen, std::uint16_t port)
        : Path(chosen, port), socket(from), can_segment(from.can_segment()) {}

    std::string describe() const noexcept override;
    std::size_t queued_bytes() const noexcept override { return socket.queued_bytes(); }
    bool is_refused() noexcept override;
    bool is_same_as(const protocol::Path& other) const noexcept override;

    Socket& socket;
    /// False once the route has refused UDP_SEGMENT, as IPsec and some drivers do.
    bool can_segment;
    int last_error = 0;

private:
    std::optional<Descriptor> asker_;
};

class StreamPath final : public Path {
public:
    /// One that connects when it is told to.
    StreamPath(Streams& streams, const Candidate& chosen, std::uint16_t port,
               protocol::Token token);
    /// Through a stream that exists.
    StreamPath(std::shared_ptr<PacketStream> stream, const Candidate& chosen);

    std::string describe() const noexcept override;
    bool is_same_as(const protocol::Path& other) const noexcept override;
    std::size_t queued_bytes() const noexcept override {
        return stream_ ? stream_->unwritten() : 0;
    }
    void connect(bool is_needed) noexcept override;
    Connect connect_result() noexcept override;

    /// Null until it has been connected.
    PacketStream* stream() const { return stream_.get(); }

private:
    /// Null if it cannot connect.
    Streams* streams_ = nullptr;
    protocol::Token token_ = protocol::Token::none;
    std::shared_ptr<PacketStream> stream_;
    /// Why the last connection failed.
    std::string trouble_;
    bool was_refused_ = false;
};

}  // namespace ucshim::wire::udp
// NOLINTEND(bugprone-exception-escape)

#pragma once

#include <deque>

#include "protocol/network.hpp"

namespace ucshim::simulation {

/// The messages that one connection was asked to send.
struct Stream {
    std::uint32_t id;
    Port from;
    Port to;
    std::vector<std::uint32_t> sizes;
    std::uint32_t accepted = 0;
    /// By a completion, which promises that these have arrived.
    std::uint32_t confirmed = 0;
    /// A flush promises nothing about these.
    std::uint32_t cancelled = 0;
    std::uint32_t delivered = 0;
    /// How its sender was told that it has failed.
    std::optional<Error> failure;

    bool is_complete() const { return delivered == sizes.size(); }
};

/// Knows every message, and checks that each arrives whole, once, in order and where it should.
class Ledger {
public:
    /// A message starts with its stream and its number.
    static constexpr std::uint32_t least_size = 8;

    explicit Ledger(Network& network) : network_(network) {}

    Stream& open(Port from, Port to);
    const std::deque<Stream>& streams() const { return streams_; }

    static std::uint8_t handler(const Stream& stream, std::uint32_t number);
    static std::vector<std::byte> message(const Stream& stream, std::uint32_t number);

    void deliver(Port at, std::uint8_t handler, Bytes message);
    /// Each of its messages.
    void deliver(Port at, const Delivery& delivery);
    void confirm(Stream& stream, std::uint32_t count);

private:
    Network& network_;
    std::deque<Stream> streams_;
};

/// A process with an interface: ours or stock's. Its endpoints are named by their streams.
class Node : public Station {
public:
    Node(Network& network, Ledger& ledger, Port port) : Station(network, port), ledger_(ledger) {}

    virtual std::uint32_t max_message() const = 0;

    virtual Stream& connect(Port to, Token token) = 0;
    Stream& connect_to(const Node& peer) { return connect(peer.port(), peer.token()); }
    virtual Stream& create(Port to) = 0;
    virtual Credentials credentials(const Stream& stream) = 0;
    virtual void pair(Stream& stream, const Credentials& remote) = 0;

    /// What cannot leave now waits its turn.
    virtual void send(Stream& stream, std::uint32_t size) = 0;
    void send_many(Stream& stream, unsigned count, std::uint32_t size);
    virtual void check(Stream& stream) = 0;
    virtual void close(Stream& stream) = 0;

protected:
    Ledger& ledger_;
};

/// Connects endpoint to endpoint, and returns the streams from `first` and from `second`.
std::pair<Stream&, Stream&> pair_up(Node& first, Node& second);

}  // namespace ucshim::simulation

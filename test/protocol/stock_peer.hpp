#pragma once

#include <map>

#include "protocol/ledger.hpp"

namespace ucshim::simulation {

/// A model of stock UCX's side of the protocol, which shares no code with ours. Whatever would
/// abort any stock release is a violation, and so is any of our extension packets.
class StockPeer final : public Node {
public:
    StockPeer(Network& network, Ledger& ledger, Port port, std::uint32_t max_datagram,
              std::uint16_t first_psn = 1);

    std::uint32_t max_message() const override;
    Stream& connect(Port to, Token) override;
    Stream& create(Port to) override;
    Credentials credentials(const Stream& stream) override;
    void pair(Stream& stream, const Credentials& remote) override;
    void send(Stream& stream, std::uint32_t size) override;
    void check(Stream& stream) override;
    void close(Stream& stream) override;

    /// Whether a message keeps it from retransmitting a CREP that the peer has never seen. The peer
    /// has no id to send a NACK to, so stock deadlocks there, whoever the peer is.
    bool waits_for_nack_from(Port peer) const;

    /// Peers that left a private endpoint unanswered, on which builds with assertions abort.
    std::vector<Port> abandoned_by;
    /// As from 1.16: a reply waits for the next progress call, and a message may overtake it.
    bool defers_replies = false;

private:
    static constexpr std::uint32_t no_id = 0xffffff;

    struct Unacknowledged {
        std::uint32_t flags;
        std::uint16_t psn;
        std::vector<std::byte> body;
    };

    struct Connection {
        std::uint32_t id;
        Port peer;
        std::uint16_t psn;
        std::uint16_t acked;
        std::uint16_t max_psn;
        std::uint16_t received;
        std::uint32_t remote_id = no_id;
        std::uint32_t number = 0;
        /// Null while the endpoint is private.
        Stream* stream = nullptr;
        unsigned cwnd = 2;
        std::deque<Unacknowledged> window;
        bool paired = false;
        bool closed = false;
        bool failed = false;
        bool accepted_reply = false;
        bool was_addressed = false;
        bool saw_nack = false;
        bool owes_reply = false;
        bool owes_ack = false;
        bool owes_nack = false;
        Time progress_at;
        Time timer = never;
        Duration tick{};
    };

    void arrive(Packet&& packet) override;
    void run() override;

    Connection& add_connection(Port peer);
    Connection& connection_of(const Stream& stream);
    Connection* find(Port peer, std::uint32_t number);
    Stream& give_to_user(Connection& connection);

    void on_request(std::uint16_t psn, Bytes body);
    void on_reply(Connection& connection, std::uint16_t psn, Bytes body);
    void on_ack(Connection& connection, std::uint16_t ack);
    void on_timer(Connection& connection);

    void introduce(Connection& connection, std::uint8_t type);
    void send_waiting(Connection& connection);
    void issue(Connection& connection, std::uint32_t flags, std::vector<std::byte> body);
    void emit(Connection& connection, std::uint32_t flags, std::uint16_t psn, Bytes body = {});
    void restart_timer(Connection& connection);

    std::uint32_t max_datagram_;
    std::uint16_t first_psn_;
    std::uint32_t pid_;
    std::deque<Connection> connections_;
    std::map<Port, std::uint32_t> next_numbers_;
};

}  // namespace ucshim::simulation

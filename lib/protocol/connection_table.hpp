#pragma once

#include <memory>

#include "protocol/connection.hpp"
#include "protocol/id_table.hpp"

namespace ucshim::protocol {

/// Makes and destroys an interface's connections, and finds them: by id for packets, and by peer
/// and connection number for the handshake.
///
/// Connections never call it. After one has handled a packet or a timer, `update` follows up on its
/// new state.
///
/// Invariants: a connection that is over cannot be found by its number; the half-open connections
/// are counted.
class ConnectionTable {
public:
    explicit ConnectionTable(Context& context);
    ConnectionTable(const ConnectionTable&) = delete;
    ConnectionTable& operator=(const ConnectionTable&) = delete;
    ~ConnectionTable();

    std::size_t size() const { return ids_.size(); }
    Connection* find(ConnectionId id) const { return static_cast<Connection*>(ids_.find(id)); }
    /// `visit` may destroy the connection that it is shown.
    void for_each(const auto& visit) const {
        ids_.for_each([&](TableEntry& entry) { visit(static_cast<Connection&>(entry)); });
    }

    /// Connects to an interface, or adopts the connection that its CREQ has already made.
    Connection& connect(const Address& address, Token token, unsigned path_index);
    /// Makes a connection for `pair`.
    Connection& create(unsigned path_index) { return *make(path_index).release(); }
    void pair(Connection& connection, const Address& address, const Credentials& remote);
    /// False if it is dropped.
    bool on_creq(const Header& header, Bytes body, const Arrival& from, Caller caller);
    PeerTable& peers() { return peers_; }
    void update(Connection& connection) {
        if (connection.is_half_open() || connection.is_over() || connection.has_peer_finished())
            [[unlikely]] {
            follow_up(connection);
        }
    }
    void destroy(Connection& connection);

    // The single steps, which uct_ud_iface_* exposes.

    /// Fails when the peer's numbers are used up.
    std::uint32_t take_number(const PeerKey& peer);
    /// Undoes `take_number`, if this is the last number that it gave.
    void give_back_number(const PeerKey& peer, std::uint32_t number) {
        match_.give_back(peer, number);
    }
    Connection* find(const PeerKey& peer, std::uint32_t number) const;
    Connection* find_passive(const PeerKey& peer, std::uint32_t number) const;
    /// Makes a passive connection the user's.
    void adopt(Connection& connection);
    void match(Connection& connection, std::uint32_t number);
    void unmatch(Connection& connection);
    /// Unmatches every connection and forgets every number.
    void unmatch_all();
    IdTable& ids() { return ids_; }

    void check_invariants() const;

private:
    using MatchState = TableEntry::MatchState;
    struct Destroy {
        void operator()(Connection* connection) const { table->destroy(*connection); }
        ConnectionTable* table;
    };

    static ConnMatch::Number match_key(const ConnMatch::Element* element);
    std::unique_ptr<Connection, Destroy> make(unsigned path_index);
    bool accept(const PeerKey& key, const Header& header, const Handshake& creq,
                const Arrival& from, MatchState state);
    void set_match_state(Connection& connection, MatchState state);
    [[gnu::noinline]] void follow_up(Connection& connection);

    Context& context_;
    PeerTable peers_;
    ObjectPool<Connection> pool_;
    IdTable ids_;
    ConnMatch match_;
    std::size_t half_open_count_ = 0;
};

}  // namespace ucshim::protocol

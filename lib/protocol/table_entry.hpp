#pragma once

#include "containers/conn_match.hpp"
#include "protocol/packet.hpp"

namespace ucshim::protocol {

/// The names by which the tables find a connection. Only the tables change them.
class TableEntry : public ConnMatch::Element {
public:
    ConnectionId id() const { return id_; }
    Nonce nonce() const { return nonce_; }
    /// Both sides count their connections to each other, and equal numbers pair up.
    std::uint32_t number() const { return number_; }
    /// UCT's, which the user picks to spread endpoints over a fabric. Each value has its own Peer.
    std::uint8_t path_index() const { return path_index_; }
    /// A peer's CREQ made it, and the peer has not yet acknowledged our CREP.
    bool is_half_open() const { return is_half_open_; }

private:
    friend class ConnectionTable;
    friend class IdTable;

    enum class MatchState : std::uint8_t {
        unmatched,
        expected,    ///< The user asked for it.
        unexpected,  ///< The peer asked for it.
        /// Its CREQ has the number of a connection that exists, so the peer has restarted or the
        /// CREQ is stale. It replaces that connection only once the peer has acknowledged our CREP.
        replacement,
    };

    ConnectionId id_ = ConnectionId::none;
    Nonce nonce_ = Nonce::none;
    std::uint32_t number_ = 0;
    std::uint8_t path_index_ = 0;
    MatchState match_state_ = MatchState::unmatched;
    bool is_half_open_ = false;
    /// Our own count has not reached its number, so a later connect would adopt it.
    bool is_adoptable_ = false;
};

}  // namespace ucshim::protocol

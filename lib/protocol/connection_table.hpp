#pragma once

#include "containers/conn_match.hpp"
#include "protocol/endpoint.hpp"

namespace ucshim::protocol {

/// Finds endpoints by their peer and connection number.
class ConnectionTable {
public:
    ConnectionTable();

    /// Fails when the peer's numbers are used up.
    std::uint32_t next_number(const PeerKey& peer);

    /// Undoes `next_number`, if this is the last number that it gave.
    void give_back_number(const PeerKey& peer, std::uint32_t number) {
        match_.give_back(peer, number);
    }

    /// Makes sure that we never connect with this endpoint's number.
    void retire_number(const Endpoint& endpoint);

    void file(Endpoint& endpoint, Filing filing);
    /// Does nothing unless it is filed.
    void unfile(Endpoint& endpoint);

    /// Unfiles every endpoint and forgets every number.
    void clear();

    /// Ours or a passive one; never a challenger.
    Endpoint* find(const PeerKey& peer, std::uint32_t number) const;
    Endpoint* find_passive(const PeerKey& peer, std::uint32_t number) const;
    Endpoint* find_challenger(const PeerKey& peer, std::uint32_t number, EndpointId remote) const;

private:
    ConnMatch match_;
};

}  // namespace ucshim::protocol

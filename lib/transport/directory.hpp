#pragma once

#include <optional>

#include "transport/interface.hpp"

namespace ucshim::transport {

/// An interface's connection table, in terms of UCT's addresses and handles. It holds the
/// interface's lock while it lives.
class Directory {
public:
    /// Stands for the peer's next number.
    static constexpr std::optional<std::uint32_t> next = std::nullopt;

    Directory(Interface& interface, const uct_device_addr_t* device,
              const uct_iface_addr_t* address, unsigned path_index);

    const protocol::PeerKey& key() const { return key_; }
    std::uint32_t take_number() { return engine_->connections().take_number(key_); }

    void insert(Endpoint& endpoint, std::optional<std::uint32_t> number);
    /// `next` is used up only if an endpoint has it.
    Endpoint* find(std::optional<std::uint32_t> number);
    /// Removes and returns an endpoint that the peer's CREQ made.
    Endpoint* take_passive(std::uint32_t number);
    /// Undoes `insert(endpoint, next)`.
    void roll_back(Endpoint& endpoint);

    // These need no peer, and take the lock themselves.

    static void remove(Endpoint& endpoint);
    /// Removes every endpoint, and forgets every number.
    static void clear(Interface& interface);
    static void assign_new_id(Endpoint& endpoint);
    static void release_id(Endpoint& endpoint);
    /// Packets for `former` go to `successor` from now on.
    static void pass_on_id(Endpoint& former, Endpoint& successor);

private:
    Endpoint* hand_out(protocol::Connection* connection);

    Interface& interface_;
    const Interface::Access engine_;
    protocol::PeerKey key_;
};

}  // namespace ucshim::transport

#pragma once

#include <map>
#include <memory>
#include <string>

#include "protocol/link.hpp"
#include "protocol/packet.hpp"

namespace ucshim::protocol {

/// The largest datagram that gets through, when a hop drops larger ones without a word. A packet
/// that is lost again and again lowers it a step; after a while the full size is tried again.
class PathLimit {
public:
    /// Fits IPv6's least MTU.
    static constexpr std::uint32_t smallest = 1200;
    /// Fits Ethernet's usual MTU.
    static constexpr std::uint32_t ethernet = 1452;

    std::uint32_t at(Time now) const { return now < until_ ? limit_ : UINT32_MAX; }

    void suspect(std::uint32_t lost_size, Time now) {
        if (lost_size > smallest) {
            limit_ = std::min(at(now), lost_size > ethernet ? ethernet : smallest);
            until_ = now + std::chrono::seconds(5);
        }
    }

private:
    std::uint32_t limit_ = UINT32_MAX;
    Time until_;
};

/// Another interface. Its endpoints share this.
struct Peer {
    PeerKey key;
    std::unique_ptr<Path> path;
    Time resolved_at;
    PathLimit limit;
    ProcessName name;
    unsigned endpoints = 0;
    /// How many of their windows the link was told to expect.
    unsigned windows = 0;
    std::uint64_t packets = 0;
    std::uint64_t resends = 0;

    std::string describe() const;
};

class PeerTable {
public:
    explicit PeerTable(Link& link) : link_(link) {}

    /// Finds or resolves the peer, for one more endpoint.
    Result<Peer*> acquire(const PeerKey& key, const Address& address, unsigned path_index,
                          Time now);
    void release(Peer& peer);

private:
    Link& link_;
    std::map<PeerKey, Peer> peers_;
};

}  // namespace ucshim::protocol

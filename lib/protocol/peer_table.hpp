#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <map>
#include <memory>
#include <string>

#include "protocol/link.hpp"
#include "protocol/packet.hpp"
#include "protocol/warnings.hpp"

namespace ucshim::protocol {

/// Finds a hop that drops large datagrams without an ICMP error (RFC 8899, 4.3). A packet that is
/// lost again and again lowers the limit a step; after a while the full size is tried again.
class BlackHoleDetector {
public:
    /// RFC 8899's BASE_PLPMTU, which fits IPv6's least MTU.
    static constexpr std::uint32_t base_datagram = 1200;

    std::uint32_t limit(Time now) const { return now < until_ ? limit_ : UINT32_MAX; }
    /// A packet of this size has been lost `count` times.
    void note_loss(std::uint32_t size, unsigned count, Time now);

private:
    std::uint32_t limit_ = UINT32_MAX;
    Time until_;
};

class PeerTable;

/// Another interface. All connections to it share this.
class Peer {
public:
    Peer(PeerTable& table, const PeerKey& key) : table_(table), key_(key) {}

    const PeerKey& key() const { return key_; }
    Path& path() const { return *path_; }
    BlackHoleDetector& black_hole() { return black_hole_; }
    void set_name(const ProcessName& name) { name_ = name; }
    std::string describe() const;

    Time heard_at() const { return heard_at_; }
    void note_heard(Time now) { heard_at_ = now; }
    void note_packet() { ++packets_; }
    /// Warns if they are more than a fifth of the packets.
    void note_retransmission(Warnings& warnings);
    /// Whether one more connection's window needs room at the link.
    bool reserve_link_window();

private:
    friend PeerTable;
    friend void intrusive_ptr_add_ref(Peer* peer) { ++peer->connections_; }
    friend void intrusive_ptr_release(Peer* peer);

    std::unique_ptr<Path> path_;
    Time heard_at_;
    std::uint64_t packets_ = 0;
    BlackHoleDetector black_hole_;
    std::uint64_t retransmissions_ = 0;
    PeerTable& table_;
    PeerKey key_;
    Time resolved_at_;
    ProcessName name_;
    unsigned connections_ = 0;
    unsigned windows_ = 0;
};

/// The last one takes the peer out of its table.
using PeerRef = boost::intrusive_ptr<Peer>;

class PeerTable {
public:
    explicit PeerTable(Link& link) : link_(link) {}

    /// Finds the peer, or resolves its address.
    Result<PeerRef> acquire(const PeerKey& key, const Address& address, unsigned path_index,
                            Time now);

private:
    friend void intrusive_ptr_release(Peer* peer);

    Link& link_;
    std::map<PeerKey, Peer> peers_;
};

}  // namespace ucshim::protocol

#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <map>
#include <memory>
#include <string>

#include "protocol/path_selector.hpp"

namespace ucshim::protocol {

class PeerTable;

/// Another interface. All connections to it share this.
class Peer {
public:
    Peer(PeerTable& table, Context& context, const PeerKey& key)
        : paths_(context, name_), table_(table), key_(key) {}

    const PeerKey& key() const { return key_; }
    Path& path() const { return paths_.path(); }
    PathSelector& paths() { return paths_; }
    void set_name(const ProcessName& name) { name_ = name; }
    std::string describe() const { return paths_.describe(); }

    Time heard_at() const { return heard_at_; }
    void note_heard(Time now) { heard_at_ = now; }
    void note_packet() { ++packets_; }
    /// Warns if they are more than a fifth of the packets.
    void note_retransmission(Warnings& warnings);
    /// Counts a new connection. True for the peer's first few, for which the caller has the link
    /// make room to receive a window (`Link::expect_window`).
    bool reserve_link_window();

private:
    friend PeerTable;
    friend void intrusive_ptr_add_ref(Peer* peer) { ++peer->connections_; }
    friend void intrusive_ptr_release(Peer* peer);

    ProcessName name_;
    Time heard_at_;
    std::uint64_t packets_ = 0;
    PathSelector paths_;
    std::uint64_t retransmissions_ = 0;
    std::uint64_t packets_before_sample_ = 0;
    PeerTable& table_;
    PeerKey key_;
    unsigned connections_ = 0;
    unsigned windows_ = 0;
};

/// The last one takes the peer out of its table.
using PeerRef = boost::intrusive_ptr<Peer>;

class PeerTable {
public:
    explicit PeerTable(Context& context) : context_(context) {}

    /// Finds the peer, or resolves its address. `origin` is that of its CREQ, or null.
    Result<PeerRef> acquire(const PeerKey& key, const Address& address,
                            const PathRace::Target& target, const Origin* origin = nullptr);
    /// For a challenge or a response. False if it is dropped.
    bool on_path_test(Kind kind, Bytes body, const Origin& origin);

private:
    friend void intrusive_ptr_release(Peer* peer);

    Context& context_;
    std::map<PeerKey, Peer> peers_;
};

}  // namespace ucshim::protocol

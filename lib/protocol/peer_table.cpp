#include "protocol/peer_table.hpp"

namespace ucshim::protocol {
namespace {

// Routes and neighbours change, so a new endpoint resolves afresh, but not each of a crowd.
constexpr Duration path_lifetime = std::chrono::milliseconds(100);

}  // namespace

std::string Peer::describe() const {
    return name.pid == 0 ? path->describe()
                         : fmt::format("{} ({})", path->describe(), name.describe());
}

Result<Peer*> PeerTable::acquire(const PeerKey& key, const Address& address, unsigned path_index,
                                 Time now) {
    auto found = peers_.find(key);
    if (found == peers_.end() || now - found->second.resolved_at > path_lifetime) {
        Result<std::unique_ptr<Path>> path = link_.resolve(address, path_index);
        if (!path) {
            return tl::unexpected(path.error());
        }
        if (found == peers_.end()) {
            found = peers_.emplace(key, Peer{.key = key}).first;
        }
        found->second.path = std::move(*path);
        found->second.resolved_at = now;
    }
    ++found->second.endpoints;
    return &found->second;
}

void PeerTable::release(Peer& peer) {
    if (--peer.endpoints == 0) {
        peers_.erase(PeerKey(peer.key));
    }
}

}  // namespace ucshim::protocol

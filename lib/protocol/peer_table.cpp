#include "protocol/peer_table.hpp"

namespace ucshim::protocol {

using namespace std::chrono_literals;

void BlackHoleDetector::note_loss(std::uint32_t size, unsigned count, Time now) {
    // One more than RFC 8899's MAX_PROBES. Once its subpackets have failed as often, in every
    // second attempt, they are too large as well.
    constexpr unsigned losses_that_suggest_a_black_hole = 4;
    // Far below the RFC's 600 s, since heavy loss alone can raise the suspicion.
    constexpr Duration suspicion_lasts = 5s;
    if (count >= 3 * losses_that_suggest_a_black_hole) {
        size = std::min(size, ethernet_datagram);
    }
    if (count >= losses_that_suggest_a_black_hole && size > base_datagram) {
        limit_ = std::min(limit(now), size > ethernet_datagram ? ethernet_datagram : base_datagram);
        until_ = now + suspicion_lasts;
    }
}

std::string Peer::describe() const {
    return name_.pid == 0 ? path_->describe()
                          : fmt::format("{} ({})", path_->describe(), name_.describe());
}

void Peer::note_retransmission(Warnings& warnings) {
    // Enough for the loss of one whole window at the end of slow start not to count.
    constexpr std::uint64_t sample_size = 500;
    if (++retransmissions_ < sample_size) {
        return;
    }
    retransmissions_ = 0;
    if (const std::uint64_t packets = std::exchange(packets_, 0); 5 * sample_size > packets) {
        warnings.add(Warnings::Kind::heavy_loss,
                     fmt::format("heavy packet loss: {} of the last {} packets to {} were resends; "
                                 "`ucshim ping` tests the path",
                                 sample_size, packets, describe()));
    }
}

bool Peer::reserve_link_window() {
    // A peer has one thread's worth of traffic, however many connections share it.
    constexpr unsigned most_windows = 4;
    windows_ = std::min(windows_ + 1, most_windows + 1);
    return windows_ <= most_windows;
}

void intrusive_ptr_release(Peer* peer) {
    if (--peer->connections_ == 0) {
        peer->table_.peers_.erase(PeerKey(peer->key_));
    }
}

Result<PeerRef> PeerTable::acquire(const PeerKey& key, const Address& address, unsigned path_index,
                                   Time now) {
    // Routes and neighbours change, so a new connection resolves afresh, but not each of a burst.
    constexpr Duration path_lifetime = 100ms;
    PeerRef peer = &peers_.try_emplace(key, *this, key).first->second;
    if (!peer->path_ || now - peer->resolved_at_ > path_lifetime) {
        Result<std::unique_ptr<Path>> path = link_.resolve(address, path_index);
        if (!path) {
            return tl::unexpected(path.error());
        }
        peer->path_ = std::move(*path);
        peer->resolved_at_ = now;
    }
    return peer;
}

}  // namespace ucshim::protocol

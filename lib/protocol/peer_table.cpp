#include "protocol/peer_table.hpp"

namespace ucshim::protocol {

void Peer::note_retransmission(Warnings& warnings) {
    paths_.on_retransmission(packets_);
    // Enough for the loss of one whole window at the end of slow start not to count.
    constexpr std::uint64_t sample_size = 500;
    if (++retransmissions_ < sample_size) {
        return;
    }
    retransmissions_ = 0;
    if (const std::uint64_t packets = packets_ - std::exchange(packets_before_sample_, packets_);
        5 * sample_size > packets) {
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

Result<PeerRef> PeerTable::acquire(const PeerKey& key, const Address& address,
                                   const PathRace::Target& target, const Origin* origin) {
    PeerRef peer = &peers_.try_emplace(key, *this, context_, key).first->second;
    return peer->paths_.on_contact(address, target, origin).map([&] { return peer; });
}

bool PeerTable::on_path_test(Kind kind, Bytes body, const Origin& origin) {
    const auto test = load<PathTest>(body.data());
    const std::optional<Address> address = test.sender();
    if (!address || !context_.traits.has_candidates) {
        return false;
    }
    const Result<PeerKey> key = context_.link.identify(*address, test.path_index);
    if (!key) {
        return false;
    }
    const auto known = peers_.find(*key);
    if (kind == Kind::response) {
        if (known != peers_.end()) {
            known->second.paths_.on_response(test.id);
        }
        return true;
    }
    std::unique_ptr<Path> back = context_.link.path_back(origin, *address);
    if (!back) {
        return false;
    }
    // No larger than the challenge, so that it cannot amplify one with a forged source.
    send_path_test(context_, *back, Kind::response, test.token, test,
                   header_size(Format::wide, kind) + body.size());
    if (known != peers_.end()) {
        known->second.paths_.on_request_from(std::move(back), test.token, test.is_triggered != 0);
    }
    return true;
}

}  // namespace ucshim::protocol

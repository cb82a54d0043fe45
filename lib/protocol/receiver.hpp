#pragma once

// The short way in for a lone message, compiled into the caller: it is delivered before the
// acknowledgement that it carries is applied.

#include "protocol/engine.hpp"

namespace ucshim::protocol {

inline std::size_t Engine::receive_or_hand_over(std::optional<Delivery>& lone) {
    const std::size_t count = link_.receive(arrivals_);
    if (count == 0) {
        return 0;
    }
    const auto hand_over = [&](Delivery&& message, Endpoint&) {
        lone.emplace(std::move(message));
        time_is_stale_ = true;
    };
    if (count != 1 || !inbox_.empty() || !take_predicted(arrivals_.front(), hand_over))
        [[unlikely]] {
        on_arrivals(count, Application::present);
    }
    return count;
}

/// The endpoint that a believable packet is for, if any. Widens the header's numbers.
inline Endpoint* Engine::addressee(Format format, Header& header, std::uint32_t sender) {
    Endpoint* endpoint = endpoints_.find(header.destination);
    if (endpoint == nullptr || endpoint->nonce != header.nonce ||
        (endpoint->phase != Phase::connected && endpoint->phase != Phase::connecting) ||
        endpoint->peer->path->sender != sender) {
        return nullptr;
    }
    const Psn next_unsent =
        endpoint->flight != nullptr ? endpoint->flight->window.next_unsent() : endpoint->next_psn;
    if (format == Format::stock) {
        header.psn = endpoint->received.nearest(header.psn.low());
        header.ack = next_unsent.nearest(header.ack.low());
    }
    return header.ack < next_unsent ? endpoint : nullptr;
}

/// Header prediction, as in TCP: takes the next message of an untroubled connection by the shortest
/// way. False, with nothing changed, for any other arrival. The inbox must not be crowded.
template <class Take>
bool Engine::take_predicted(Arrival& arrival, Take&& take) {
    return traits_.format == Format::stock ? take_predicted_as<Format::stock>(arrival, take)
                                           : take_predicted_as<Format::wide>(arrival, take);
}

template <Format format, class Take>
bool Engine::take_predicted_as(Arrival& arrival, Take&& take) {
    const MutableBytes bytes = arrival.bytes;
    Header header;
    if (bytes.size() > arrival.segment_size || !is_plain_message(format, bytes) ||
        !decode(format, bytes, header) || header.token != config_.token) [[unlikely]] {
        return false;
    }
    Endpoint* const endpoint = addressee(format, header, arrival.sender);
    if (endpoint == nullptr || endpoint->phase != Phase::connected ||
        endpoint->role == Role::closed || header.psn != endpoint->received + 1) [[unlikely]] {
        return false;
    }
    if (Flight* const flight = endpoint->flight;
        flight != nullptr && !(flight->early.empty() && postpone_ack(*flight, header.ack)))
        [[unlikely]] {
        return false;
    }
    take(Delivery{{std::move(arrival.buffer), bytes.subspan(header_size(format, Kind::message)),
                   true},
                  header.content.tag,
                  false},
         *endpoint);
    endpoint->heard_at = now_;
    ++endpoint->received;
    ++counters_.received;
    ++counters_.accepted;
    return true;
}

/// False if it has to be acted on now. Otherwise nothing waits for it, and a reply need not.
inline bool Engine::postpone_ack(Flight& flight, Psn ack) {
    const Endpoint& endpoint = flight.endpoint;
    if (flight.backing_off) [[unlikely]] {
        return false;
    }
    if (ack <= flight.window.acknowledged()) {
        return true;
    }
    if (flight.window.has_backlog() || postponed_ack_.flight != nullptr ||
        !flight.waiters.empty() || !endpoint.empty() || endpoint.unconfirmed) {
        return false;
    }
    if (flight.unasked_packets < flight.window.span()) {
        return false;  // One of them has asked, and so times the round trip.
    }
    postponed_ack_ = {&flight, ack};
    return true;
}

}  // namespace ucshim::protocol

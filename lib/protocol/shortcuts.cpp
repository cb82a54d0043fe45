// The short way of a lone message: out before it is recorded, and in before the acknowledgement
// that it carries is applied. Each step declines anything unusual, which then goes the general way.

#include "protocol/engine.hpp"

namespace ucshim::protocol {

/// Hands the link a lone message before any record is made of it, so that the bookkeeping
/// overlaps its journey. False, with the buffer untouched, if it has to queue.
/// A message without a buffer is at `tiny_place`.
bool Engine::send_ahead(Flight& flight, std::uint8_t handler, BufferRef& buffer, Bytes message) {
    Endpoint& endpoint = flight.endpoint;
    const Content content{Kind::message, handler};
    const auto size = static_cast<std::uint32_t>(message.size());
    const bool may_greet = endpoint.peer_max_datagram == 0 && endpoint.dialect != Dialect::stock;
    if (has_output() || flight.window.has_backlog() || may_greet || !fits_datagram(endpoint, size))
        [[unlikely]] {
        return false;
    }
    const auto must_ask = [&] {
        return is_time_to_ask(flight, endpoint.next_psn,
                              cost(header_size(traits_.format, content.kind) + size));
    };
    if (must_ask()) [[unlikely]] {
        apply_postponed_ack();  // In a narrow window, it may make the difference.
        if (must_ask()) {
            return false;
        }
    }
    packet_pool_.reserve(1);  // Nothing may fail once the message has left.
    Datagram& datagram = batch_.front();
    describe(datagram, endpoint, header_for(endpoint, content, endpoint.next_psn, false), size);
    datagram.slice_count = buffer ? 1 : 0;
    if (buffer) {
        datagram.slices[0] = {message.data(), size, buffer->key()};
    } else {
        datagram.header_size += size;
    }
    datagram.stable = true;
    if (link_.send({&datagram, 1}) == 0) [[unlikely]] {
        return false;
    }

    batcher_.note_sent_alone(tick());
    time_is_stale_ = false;
    Outbound& packet = packet_pool_.make(content, std::move(buffer));
    if (packet.buffer) {
        packet.body.add(datagram.slices[0]);
    } else {
        append(packet.prefix.data(), {message.data(), packet.prefix.size()});
        packet.body.add({packet.prefix.data(), size}, MemoryKey::none);
    }
    flight.awaited = number(flight, packet);
    flight.window.launch(packet);
    note_new_packet(flight, packet, false);
    note_departure(flight, packet);
    await_answer(flight);
    ++counters_.messages;
    ++counters_.datagrams;
    return true;
}

[[gnu::flatten]] bool Engine::send_tiny(Flight& flight, std::uint8_t handler, std::size_t size) {
    static_assert(header_size(Format::wide, Kind::message) + largest_tiny <= max_header_size);
    BufferRef none;
    return send_ahead(flight, handler, none, {tiny_place(), size});
}

/// Header prediction, as in TCP: takes the next message of an untroubled connection by the shortest
/// way. False, with nothing changed, for any other arrival.
bool Engine::take_predicted(Arrival& arrival) {
    const Format format = traits_.format;
    const MutableBytes bytes = arrival.bytes;
    Header header;
    if (bytes.size() > arrival.segment_size || !is_plain_message(format, bytes) ||
        !decode(format, bytes, header) || header.token != config_.token) {
        return false;
    }
    Endpoint* const endpoint = addressee(header, {}, arrival.sender);
    if (endpoint == nullptr || endpoint->phase != Phase::connected ||
        endpoint->role == Role::closed || header.psn != endpoint->received + 1 ||
        inbox_.is_crowded()) [[unlikely]] {
        return false;
    }
    if (Flight* const flight = endpoint->flight;
        flight != nullptr && !(flight->early.empty() && postpone_ack(*flight, header.ack))) {
        return false;
    }
    inbox_.push(
        {{std::move(arrival.buffer), bytes.subspan(header_size(format, Kind::message)), true},
         header.content.tag,
         false},
        endpoint->inbox_mark);
    endpoint->heard_at = now_;
    ++endpoint->received;
    ++counters_.received;
    ++counters_.accepted;
    return true;
}

/// False if it has to be acted on now. Otherwise it only frees packets, and a reply need not wait
/// for that.
bool Engine::postpone_ack(Flight& flight, Psn ack) {
    const Endpoint& endpoint = flight.endpoint;
    if (flight.backing_off) [[unlikely]] {
        return false;
    }
    if (ack <= flight.window.acknowledged()) {
        return true;
    }
    if (ack + 1 != endpoint.next_psn || postponed_ack_.flight != nullptr ||
        !flight.waiters.empty() || !endpoint.empty() || endpoint.unconfirmed) {
        return false;
    }
    if (flight.window.sent().back().asked_for_ack) {
        return false;  // It times the round trip.
    }
    postponed_ack_ = {&flight, ack};
    return true;
}

}  // namespace ucshim::protocol

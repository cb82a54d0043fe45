// The short way of a lone message: out before it is recorded, and in before the acknowledgement
// that it carries is applied. Each step declines anything unusual, which then goes the general way.

#include "protocol/engine.hpp"

namespace ucshim::protocol {

/// Hands the link a lone message before any record is made of it, so that the bookkeeping
/// overlaps its journey. False, with the buffer untouched, if it has to queue.
bool Engine::send_ahead(Flight& flight, std::uint8_t handler, BufferRef& buffer, Bytes message) {
    const Slice body{message.data(), static_cast<std::uint32_t>(message.size()), buffer->key()};
    Datagram* const datagram = begin_ahead(flight, handler, body.size);
    if (datagram == nullptr) [[unlikely]] {
        return false;
    }
    datagram->slices[datagram->slice_count++] = body;
    if (link_.send({datagram, 1}) == 0) [[unlikely]] {
        return false;
    }
    Outbound& packet = packet_pool_.make(Content{Kind::message, handler}, std::move(buffer));
    packet.body.add(body);
    record_ahead(flight, packet);
    return true;
}

/// The same for a message at `Batch::after_lone_header`, which travels with its header and needs no
/// buffer.
[[gnu::flatten]] bool Engine::send_tiny(Flight& flight, std::uint8_t handler, std::size_t size) {
    static_assert(header_size(Format::wide, Kind::message) + largest_tiny <= max_header_size);
    Datagram* const datagram = begin_ahead(flight, handler, size);
    if (datagram == nullptr) [[unlikely]] {
        return false;
    }
    datagram->header_size += size;
    if (link_.send({datagram, 1}) == 0) [[unlikely]] {
        return false;
    }
    Outbound& packet = packet_pool_.make(Content{Kind::message, handler}, nullptr);
    append(packet.prefix.data(), {batch_.after_lone_header(), packet.prefix.size()});
    packet.body.add({packet.prefix.data(), size}, MemoryKey::none);
    record_ahead(flight, packet);
    return true;
}

/// The message's datagram, still without its body. Null if it has to queue.
Datagram* Engine::begin_ahead(Flight& flight, std::uint8_t handler, std::uint32_t size) {
    const Endpoint& endpoint = flight.endpoint;
    const Content content{Kind::message, handler};
    const bool may_greet = endpoint.peer_max_datagram == 0 && endpoint.dialect != Dialect::stock;
    if (has_output() || flight.window.has_backlog() || may_greet || !fits_datagram(endpoint, size))
        [[unlikely]] {
        return nullptr;
    }
    const auto must_ask = [&] {
        return is_time_to_ask(flight, endpoint.next_psn,
                              cost(header_size(traits_.format, content.kind) + size));
    };
    if (must_ask()) [[unlikely]] {
        apply_postponed_ack();  // In a narrow window, it may make the difference.
        if (must_ask()) {
            return nullptr;
        }
    }
    packet_pool_.reserve(1);  // Nothing may fail once the message has left.
    Datagram& datagram =
        batch_.begin_lone(endpoint, header_for(endpoint, content, endpoint.next_psn, false), size);
    datagram.stable = true;
    return &datagram;
}

void Engine::record_ahead(Flight& flight, Outbound& packet) {
    batcher_.note_size(packet.body.size);
    batcher_.note_sent_alone(tick());
    time_is_stale_ = false;
    flight.awaited = number(flight, packet);
    flight.window.launch(packet);
    note_new_packet(flight, packet, false);
    note_departure(flight, packet);
    await_answer(flight);
    ++counters_.messages;
    ++counters_.datagrams;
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
    Endpoint* const endpoint = addressee(header, arrival.sender);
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

/// False if it has to be acted on now. Otherwise nothing waits for it, and a reply need not.
bool Engine::postpone_ack(Flight& flight, Psn ack) {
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

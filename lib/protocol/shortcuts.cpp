// The short way out for a lone message: it leaves before it is recorded. Each step declines
// anything unusual, which then goes the general way.

#include "protocol/engine.hpp"

namespace ucshim::protocol {

/// Hands the link a lone message before any record is made of it, so that the bookkeeping
/// overlaps its journey. False, with the buffer untouched, if it has to queue.
bool Engine::send_ahead(Flight& flight, std::uint8_t handler, BufferRef& buffer, Bytes message) {
    const Slice body{message.data(), static_cast<std::uint32_t>(message.size()), buffer->key()};
    if (!is_way_clear(flight, body.size)) [[unlikely]] {
        return false;
    }
    Datagram& datagram = begin_ahead(flight, handler, body.size);
    datagram.slices[datagram.slice_count++] = body;
    if (link_.send({&datagram, 1}) == 0) [[unlikely]] {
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
    if (open_.endpoint != &flight.endpoint) [[unlikely]] {
        if (!is_way_clear(flight, size)) {
            return false;
        }
    }
    Datagram& datagram = begin_ahead(flight, handler, size);
    datagram.header_size += size;
    if (link_.send({&datagram, 1}) == 0) [[unlikely]] {
        return false;
    }
    Outbound& packet = packet_pool_.make(Content{Kind::message, handler}, nullptr);
    append(packet.prefix.data(), {batch_.after_lone_header(), packet.prefix.size()});
    packet.body.add({packet.prefix.data(), size}, MemoryKey::none);
    record_ahead(flight, packet);
    // The next is likely to answer the reply to this one, so its checks are made while we wait.
    if (flight.endpoint.has_room(max_span_) && is_way_clear(flight, largest_tiny)) [[likely]] {
        open_ = {.endpoint = &flight.endpoint};
    }
    return true;
}

/// Whether a message of this size can leave at once, and with no request for an acknowledgement.
bool Engine::is_way_clear(Flight& flight, std::uint32_t size) {
    const Endpoint& endpoint = flight.endpoint;
    const bool may_greet = endpoint.peer_max_datagram == 0 && endpoint.dialect != Dialect::stock;
    if (has_output() || flight.window.has_backlog() || may_greet || !fits_datagram(endpoint, size))
        [[unlikely]] {
        return false;
    }
    const auto must_ask = [&] {
        return is_time_to_ask(flight, endpoint.next_psn,
                              cost(header_size(traits_.format, Kind::message) + size));
    };
    if (must_ask()) [[unlikely]] {
        apply_postponed_ack();  // In a narrow window, it may make the difference.
        return !must_ask();
    }
    return true;
}

/// The message's datagram, still without its body.
Datagram& Engine::begin_ahead(Flight& flight, std::uint8_t handler, std::uint32_t size) {
    const Endpoint& endpoint = flight.endpoint;
    packet_pool_.reserve(1);  // Nothing may fail once the message has left.
    Datagram& datagram = batch_.begin_lone(
        endpoint, header_for(endpoint, {Kind::message, handler}, endpoint.next_psn, false), size);
    datagram.stable = true;
    return datagram;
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

}  // namespace ucshim::protocol

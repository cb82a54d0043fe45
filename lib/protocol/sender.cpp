// From messages to packets. A message that follows another closely is held, so that it can share
// a datagram with those after it, and that datagram a call to the link. Any other leaves at once.

#include "protocol/engine.hpp"

namespace ucshim::protocol {

/// Returns where the message's record goes. It has a record header even while it is alone, so that
/// it can become a bundle's first.
std::byte* Engine::start_packet(Flight& flight, std::uint8_t handler, std::size_t size) {
    BufferRef buffer = buffers_.take(sizeof(RecordHeader) + size);
    std::byte* const record = buffer->data();
    Gather body;
    body.add({record + sizeof(RecordHeader), size}, buffer->key());
    enqueue_message(flight, handler, std::move(buffer), body, false);
    Outbound& last = flight.window.unsent().back();
    if (last.content.kind == Kind::message && flight.endpoint.peer_max_datagram != 0 &&
        size <= largest_bundled) {
        last.bundle_limit = std::min(max_message_, datagram_limit(flight.endpoint) -
                                                       header_size(traits_.format, Kind::bundle));
    }
    return record;
}

void Engine::send_filled(Endpoint& endpoint, std::uint8_t handler, BufferRef buffer,
                         std::size_t size) {
    const Bytes message = buffer->bytes().first(size);
    if (size <= max_message_ / 4) {
        return send(endpoint, handler, {&message, 1}, size);
    }
    const bool in_burst = is_in_burst();
    Flight& flight = flight_of(endpoint);
    Gather body;
    body.add(message, buffer->key());
    enqueue_message(flight, handler, std::move(buffer), body, false);
    release_or_hold(flight, size, in_burst);
}

void Engine::send_borrowed(Endpoint& endpoint, std::uint8_t handler, Bytes header,
                           std::span<const Slice> slices, void* cookie) {
    const bool in_burst = is_in_burst();
    Flight& flight = flight_of(endpoint);
    BufferRef buffer = buffers_.take(header.size());
    append(buffer->data(), header);
    Gather body;
    body.add(buffer->bytes().first(header.size()), buffer->key());
    for (const Slice& slice : slices) {
        body.add(slice);
    }
    enqueue_message(flight, handler, std::move(buffer), body, true);
    if (cookie != nullptr) {
        flight.waiters.push_back(waiter_pool_.make(endpoint.id, flight.awaited, cookie));
        flight.wants_ack = true;
    }
    release_or_hold(flight, body.size, in_burst);
}

/// The largest datagram that can reach the peer.
std::uint32_t Engine::path_limit(const Endpoint& endpoint) const {
    if (endpoint.peer_max_datagram == 0) {
        return traits_.max_datagram;  // We could not split a message for this peer anyway.
    }
    const Peer& peer = *endpoint.peer;
    return std::min(
        {peer.path->max_datagram, peer.limit.at(now_), std::uint32_t{endpoint.peer_max_datagram}});
}

/// The largest datagram to make now. A narrow window takes smaller ones, where size has a cost.
std::uint32_t Engine::datagram_limit(const Endpoint& endpoint) const {
    const std::uint32_t limit = path_limit(endpoint);
    if (traits_.byte_cost == 0 || endpoint.peer_max_datagram == 0) {
        return limit;
    }
    return std::min(limit, std::max(endpoint.window() / 2, PathLimit::ethernet + 20));
}

/// Turns the packet into a bundle with space for the record, if its limit allows.
bool Engine::widen_bundle(Outbound& packet, std::size_t record_size) {
    const std::size_t used =
        packet.body.size + (packet.content.kind == Kind::bundle ? 0 : sizeof(RecordHeader));
    const std::size_t needed = used + record_size;
    if (needed > packet.bundle_limit) {
        return false;
    }
    if (needed > packet.buffer->capacity()) {
        BufferRef larger = buffers_.take(needed);
        append(larger->data(), packet.buffer->bytes().first(used));
        packet.buffer = std::move(larger);
    }
    packet.content = {Kind::bundle};
    packet.body.count = 0;
    packet.body.size = 0;
    packet.body.add(packet.buffer->bytes().first(used), packet.buffer->key());
    return true;
}

Outbound& Engine::enqueue(Flight& flight, Content content, BufferRef buffer, const Gather& body) {
    Outbound& packet = packet_pool_.make(content, std::move(buffer));
    packet.psn = flight.endpoint.next_psn;
    packet.body = body;
    packet.cost = cost(header_size(traits_.format, content.kind) + body.size);
    ++flight.endpoint.next_psn;
    flight.window.push(packet);
    make_ready(flight);
    return packet;
}

void Engine::enqueue_control(Endpoint& endpoint, Kind kind, Bytes body) {
    Flight& flight = flight_of(endpoint);
    BufferRef buffer = take_control_buffer();
    append(buffer->data(), body);
    Gather gather;
    gather.add(buffer->bytes().first(body.size()), buffer->key());
    enqueue(flight, {kind}, std::move(buffer), gather);
    flight.wants_ack = flight.wants_ack || kind != Kind::request;
}

void Engine::enqueue_message(Flight& flight, std::uint8_t handler, BufferRef buffer,
                             const Gather& body, bool borrowed) {
    const std::uint32_t limit = datagram_limit(flight.endpoint);
    if (header_size(traits_.format, Kind::message) + body.size <= limit) [[likely]] {
        enqueue(flight, {Kind::message, handler}, std::move(buffer), body).borrowed = borrowed;
    } else {
        const Content content{Kind::fragment, handler, static_cast<std::uint16_t>(body.size)};
        const std::uint32_t step = limit - header_size(traits_.format, Kind::fragment);
        // Half a message would corrupt the stream, so nothing may fail once the first is queued.
        packet_pool_.reserve(body.size / step + 1);
        for (std::uint32_t offset = 0; offset < body.size; offset += step) {
            enqueue(flight, content, buffer, body.part(offset, step)).borrowed = borrowed;
        }
    }
    flight.awaited = flight.endpoint.next_psn - 1;
}

}  // namespace ucshim::protocol

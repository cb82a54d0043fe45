// From messages to packets. A burst's messages are held, so that they can share a datagram, and
// those datagrams a call to the link. Any other message leaves at once.

#include "protocol/engine.hpp"

namespace ucshim::protocol {

/// The message has a record header even while it is alone, so that it can become a bundle's first.
[[gnu::flatten]] void Engine::send_record(Flight& flight, std::uint8_t handler, BufferRef buffer,
                                          std::size_t size, bool in_burst) {
    const Bytes message{buffer->data() + sizeof(RecordHeader), size};
    if (!in_burst && size > largest_tiny && send_ahead(flight, handler, buffer, message)) {
        return;
    }
    Outbound& packet = make_packet(flight, {Kind::message, handler}, std::move(buffer), size);
    packet.body.add(message, packet.buffer->key());
    const Endpoint& endpoint = flight.endpoint;
    const bool may_be_joined = endpoint.peer_max_datagram != 0 && size <= largest_bundled &&
                               (endpoint.shares_datagrams || fits_datagram(endpoint, size));
    if (may_be_joined) {
        packet.bundle_limit = bundle_limit(endpoint);
        flight.awaited = number(flight, packet);
    } else {
        enqueue_message(flight, packet);
    }
    release_or_hold(flight, size, in_burst);
}

[[gnu::flatten]] void Engine::send_filled(Endpoint& endpoint, std::uint8_t handler,
                                          BufferRef buffer, std::size_t size) {
    const Bytes message = buffer->bytes().first(size);
    if (size <= max_message_ / 4) {
        return send(endpoint, handler, {&message, 1}, size);
    }
    const bool in_burst = is_in_burst();
    Flight& flight = flight_of(endpoint);
    if (!in_burst && send_ahead(flight, handler, buffer, message)) {
        return;
    }
    Outbound& packet = make_packet(flight, {Kind::message, handler}, std::move(buffer), size);
    packet.body.add(message, packet.buffer->key());
    enqueue_message(flight, packet);
    release_or_hold(flight, size, in_burst);
}

[[gnu::flatten]] void Engine::send_borrowed(Endpoint& endpoint, std::uint8_t handler, Bytes header,
                                            std::span<const Slice> slices, void* cookie) {
    const bool in_burst = is_in_burst();
    Flight& flight = flight_of(endpoint);
    completions_.reserve();  // Nothing may fail once the user's memory is in a packet.
    std::size_t size = header.size();
    for (const Slice& slice : slices) {
        size += slice.size;
    }
    const bool needs_buffer = header.size() > sizeof(Outbound::prefix);
    Outbound& packet = make_packet(flight, {Kind::message, handler},
                                   needs_buffer ? buffers_.take(header.size()) : nullptr, size);
    std::byte* const place = needs_buffer ? packet.buffer->data() : packet.prefix.data();
    packet.body.add({place, append(place, header)},
                    needs_buffer ? packet.buffer->key() : MemoryKey::none);
    for (const Slice& slice : slices) {
        packet.body.add(slice);
    }
    packet.borrowed = true;
    enqueue_message(flight, packet);
    if (cookie != nullptr) {
        completions_.add_to_run(flight.waiters, endpoint.id, flight.awaited, cookie);
        flight.wants_ack = true;
    }
    release_or_hold(flight, size, in_burst);
}

/// The last unsent packet, turned into a bundle with space for the record, if its limit allows.
Outbound* Engine::find_bundle(Flight& flight, std::size_t record_size) {
    Outbound& packet = flight.window.unsent().back();
    const std::size_t used =
        packet.body.size + (packet.content.kind == Kind::bundle ? 0 : sizeof(RecordHeader));
    const std::size_t needed = used + record_size;
    if (needed > packet.bundle_limit || record_size > largest_bundled) {
        return nullptr;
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
    return &packet;
}

void Engine::finish_joining(Flight& flight, Outbound& bundle, std::size_t size, bool in_burst) {
    flight.awaited = bundle.psn;  // The bundle may have been cancelled.
    if (release_or_hold(flight, size, in_burst)) {
        return;
    }
    const std::size_t window_left = flight.endpoint.window() - flight.window.cost() - 1;
    const std::size_t limit = std::min<std::size_t>(bundle.bundle_limit, bundle.buffer->capacity());
    open_ = {&flight.endpoint, &bundle,
             std::min({limit - bundle.body.size, batcher_.bytes_left() - size,
                       traits_.byte_cost == 0 ? limit : window_left / traits_.byte_cost})};
}

bool Engine::release_or_hold(Flight& flight, std::size_t size, bool in_burst) {
    close_way();
    count_message(size);
    make_ready(flight);
    const bool may_wait =
        in_burst && !batcher_.expects_end() && flight.endpoint.has_room(max_span_);
    batcher_.note_size(size);
    if (may_wait && !batcher_.is_full(size)) {
        return false;
    }
    if (may_wait && flight.endpoint.shares_datagrams) {
        transmit_full_sends(flight);
    } else {
        transmit(in_burst ? Burst::continues : Burst::over);
    }
    batcher_.extend_run(now_);
    return true;
}

/// The flight's next packet, for a body of `size` bytes. Nothing can fail once it is made.
Outbound& Engine::make_packet(Flight& flight, Content content, BufferRef buffer, std::size_t size) {
    finish_last_packet(flight);
    packet_pool_.reserve(most_fragments(size));
    return packet_pool_.make(content, std::move(buffer));
}

/// Puts a finished packet at the end of the window.
Psn Engine::number(Flight& flight, Outbound& packet) {
    apply_postponed_ack();  // Or a window that has emptied would never be seen empty.
    close_way();
    packet.psn = flight.endpoint.next_psn;
    packet.cost = cost(packet.size(traits_.format));
    ++flight.endpoint.next_psn;
    flight.window.push(packet);
    return packet.psn;
}

void Engine::enqueue_control(Endpoint& endpoint, Kind kind, Bytes body) {
    Flight& flight = flight_of(endpoint);
    Outbound& packet = make_packet(flight, {kind}, take_control_buffer(), 0);
    std::byte* const place = packet.buffer->data();
    packet.body.add({place, append(place, body)}, packet.buffer->key());
    number(flight, packet);
    make_ready(flight);
    flight.wants_ack = flight.wants_ack || kind != Kind::request;
}

/// For a message that no other will join.
void Engine::enqueue_message(Flight& flight, Outbound& packet) {
    flight.awaited = number(flight, packet);
    if (flight.endpoint.shares_datagrams || !fits_datagram(flight.endpoint, packet.body.size)) {
        lay_out_last_packet(flight);
    }
}

}  // namespace ucshim::protocol

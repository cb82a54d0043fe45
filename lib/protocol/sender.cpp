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
    Gather body;
    body.add(message, buffer->key());
    const Endpoint& endpoint = flight.endpoint;
    const bool may_be_joined = endpoint.peer_max_datagram != 0 && size <= largest_bundled &&
                               (takes_any_fragment(endpoint) || fits_datagram(endpoint, size));
    if (may_be_joined) {
        cut_last_packet(flight);
        Outbound& packet = enqueue(flight, {Kind::message, handler}, std::move(buffer), body);
        packet.bundle_limit = bundle_limit(endpoint);
        flight.awaited = packet.psn;
    } else {
        enqueue_message(flight, handler, std::move(buffer), body, false);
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
    Gather body;
    body.add(message, buffer->key());
    enqueue_message(flight, handler, std::move(buffer), body, false);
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
    const auto gather = [&](Gather& body, std::byte* header_place, MemoryKey key) {
        body.add({header_place, append(header_place, header)}, key);
        for (const Slice& slice : slices) {
            body.add(slice);
        }
    };
    if (header.size() <= sizeof(Outbound::prefix) && fits_datagram(endpoint, size)) {
        cut_last_packet(flight);
        Outbound& packet = packet_pool_.make(Content{Kind::message, handler}, nullptr);
        gather(packet.body, packet.prefix.data(), MemoryKey::none);
        packet.borrowed = true;
        flight.awaited = number(flight, packet);
    } else {
        BufferRef buffer = buffers_.take(header.size());
        Gather body;
        gather(body, buffer->data(), buffer->key());
        enqueue_message(flight, handler, std::move(buffer), body, true);
    }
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
    release_or_hold(flight, size, in_burst);
    if (!is_holding()) {
        return;
    }
    const std::size_t window_left = flight.endpoint.window() - flight.window.cost() - 1;
    const std::size_t limit = std::min<std::size_t>(bundle.bundle_limit, bundle.buffer->capacity());
    open_ = {&flight.endpoint, &bundle,
             std::min({limit - bundle.body.size, batcher_.bytes_left() - size,
                       traits_.byte_cost == 0 ? limit : window_left / traits_.byte_cost})};
}

void Engine::release_or_hold(Flight& flight, std::size_t size, bool in_burst) {
    close_bundle();
    count_message(size);
    make_ready(flight);
    const bool is_tail = batcher_.note_size(size);
    if (!in_burst || is_tail || batcher_.is_full(size) || !has_room(flight.endpoint)) {
        transmit(in_burst ? Burst::continues : Burst::over);
        batcher_.extend_run(now_);
    }
}

/// Puts a finished packet at the end of the window.
Psn Engine::number(Flight& flight, Outbound& packet) {
    apply_postponed_ack();  // Or a window that has emptied would never be seen empty.
    close_bundle();
    packet.psn = flight.endpoint.next_psn;
    packet.cost = cost(header_size(traits_.format, packet.content.kind) + packet.body.size);
    ++flight.endpoint.next_psn;
    flight.window.push(packet);
    return packet.psn;
}

Outbound& Engine::enqueue(Flight& flight, Content content, BufferRef buffer, const Gather& body) {
    Outbound& packet = packet_pool_.make(content, std::move(buffer));
    packet.body = body;
    number(flight, packet);
    make_ready(flight);
    return packet;
}

void Engine::enqueue_control(Endpoint& endpoint, Kind kind, Bytes body) {
    Flight& flight = flight_of(endpoint);
    cut_last_packet(flight);
    BufferRef buffer = take_control_buffer();
    append(buffer->data(), body);
    Gather gather;
    gather.add(buffer->bytes().first(body.size()), buffer->key());
    enqueue(flight, {kind}, std::move(buffer), gather);
    flight.wants_ack = flight.wants_ack || kind != Kind::request;
}

void Engine::enqueue_message(Flight& flight, std::uint8_t handler, BufferRef buffer,
                             const Gather& body, bool borrowed) {
    cut_last_packet(flight);
    if (fits_datagram(flight.endpoint, body.size)) [[likely]] {
        enqueue(flight, {Kind::message, handler}, std::move(buffer), body).borrowed = borrowed;
    } else {
        enqueue_fragments(flight, handler, buffer, body, borrowed);
    }
    flight.awaited = flight.endpoint.next_psn - 1;
}

}  // namespace ucshim::protocol

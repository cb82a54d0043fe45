// From packets to datagrams: resends, then new packets, then an acknowledgement if none of them
// carried it. Datagrams of all endpoints are staged into one batch for the link. What the link
// does not take is put back, as if lost but at no cost to the window.

#include "protocol/engine.hpp"

namespace ucshim::protocol {

[[gnu::flatten]] void Engine::transmit(Burst burst, const Outbound* first_kept) {
    apply_postponed_ack();
    close_way();
    batcher_.note_release();
    List<Flight, Ready> waiting;
    waiting.swap(ready_);
    bool link_has_room = true;
    while (link_has_room && !waiting.empty()) {
        Flight& flight = waiting.front();
        finish_last_packet(flight);
        waiting.pop_front();
        link_has_room = stage(flight, burst, first_kept);
        // In a burst, the request for an acknowledgement waits for the burst's end.
        if (!link_has_room || (flight.wants_ack && flight.window.unsent().empty())) {
            make_ready(flight);
        }
    }
    ready_.splice(ready_.begin(), waiting);
    if (batch_.size() != 0) {
        send_batch();
    }
}

/// In the middle of a burst, a last send that is far from full waits for the messages that follow.
void Engine::transmit_full_sends(Flight& flight) {
    constexpr std::uint32_t least_worth_filling = largest_send / 8;
    finish_last_packet(flight);
    List<Outbound>& unsent = flight.window.unsent();
    const std::uint32_t left = unsent.back().spot.left_in_send();
    auto first_kept = left < least_worth_filling ? unsent.begin() : std::prev(unsent.end());
    while (first_kept != unsent.begin() && !first_kept->spot.begins_send()) {
        --first_kept;
    }
    if (first_kept != unsent.begin()) {
        unsent.back().bundle_limit = 0;  // Or it could grow, and be kept a second time.
        transmit(Burst::continues, &*first_kept);
        make_ready(flight);
        if (batcher_.carry_over(largest_send - left, now_)) {
            return;
        }
    }
    transmit(Burst::continues);
}

/// False if the link is full.
bool Engine::stage(Flight& flight, Burst burst, const Outbound* first_kept) {
    Endpoint& endpoint = flight.endpoint;
    SendWindow& window = flight.window;
    const std::uint32_t limit = endpoint.window();

    for (auto next = window.sent().begin(); window.has_lost(); ++next) {
        if (next == window.sent().end()) {
            return false;  // The link has put some back.
        }
        if (!next->lost) {
            continue;
        }
        // The oldest never waits: nothing else would open the window.
        if (window.cost_in_flight() >= limit && next != window.sent().begin()) {
            break;
        }
        if (!stage_packet(flight, *next, next->content.kind != Kind::request)) {
            return false;
        }
    }

    while (!window.has_lost() && !window.unsent().empty() && window.cost_in_flight() < limit) {
        Outbound& packet = window.unsent().front();
        if (packet.psn - window.acknowledged() > max_span_ || &packet == first_kept) {
            break;
        }
        const bool is_last = &packet == &window.unsent().back();
        const bool ask = is_time_to_ask(flight, packet.psn, packet.cost) ||
                         packet.content.kind == Kind::reply ||
                         (is_last && flight.wants_ack && burst == Burst::over);
        if (!stage_packet(flight, packet, ask && packet.content.kind != Kind::request)) {
            return false;
        }
        flight.wants_ack = flight.wants_ack && !(is_last && ask);
        note_new_packet(flight, packet, ask);
    }

    if (flight.wants_ack && window.unsent().empty() && burst == Burst::over) {
        flight.wants_ack = false;
        flight.owes_probe = flight.owes_probe || !window.empty();
    }
    return !(flight.owes_ack || flight.owes_report || flight.owes_probe) ||
           stage_acknowledgement(flight);
}

/// Whenever a quarter of the window is in flight unasked, and at the window's end.
bool Engine::is_time_to_ask(const Flight& flight, Psn psn, std::uint32_t cost) const {
    const std::uint32_t limit = flight.endpoint.window();
    return flight.window.cost_in_flight() + cost >= limit ||
           flight.unasked_cost + cost >= limit / 4 ||
           psn - flight.window.acknowledged() == max_span_ ||
           flight.unasked_packets >= most_unasked_;
}

void Engine::note_new_packet(Flight& flight, const Outbound& packet, bool asked) {
    flight.unasked_cost = asked ? 0 : flight.unasked_cost + packet.cost;
    flight.unasked_packets = asked ? 0 : flight.unasked_packets + 1;
    flight.window_limited =
        flight.window_limited || flight.window.cost_in_flight() >= flight.endpoint.window() / 4;
}

bool Engine::stage_packet(Flight& flight, Outbound& packet, bool ask_for_ack) {
    Endpoint& endpoint = flight.endpoint;
    const Header header = header_for(endpoint, packet.content, packet.psn, ask_for_ack);
    const std::uint32_t size = packet.size(traits_.format);
    if (size > least_datagram && needs_pieces(endpoint, packet, size)) [[unlikely]] {
        return stage_pieces(flight, header, packet);
    }
    const bool is_first = packet.transmissions == 0 && carries_messages(packet.content.kind);
    if (!(is_first && packet.spot.changes_last_datagram() &&
          fill_last_datagram(flight, packet, header))) {
        const bool would_split_send = packet.spot.begins_send() && !batch_.has_room_for_send();
        if ((batch_.is_full() || would_split_send) && !send_batch()) {
            return false;
        }
        if (is_first) {
            batch_.add_new(flight, packet, header);
        } else {
            batch_.add(flight, &packet, header, packet.body).solicited = true;
        }
    }
    flight.window.launch(packet);
    packet.asked_for_ack = ask_for_ack || packet.content.kind == Kind::request;

    flight.owes_ack = false;
    if (ask_for_ack) {
        flight.unasked_cost = flight.unasked_packets = 0;
    }
    if (endpoint.peer_max_datagram == 0 && is_first) [[unlikely]] {
        greet(flight, ask_for_ack || packet.psn == config_.first_psn);
    }
    return true;
}

/// With padding or with the packet itself, as its spot says. True if the packet has gone in.
bool Engine::fill_last_datagram(const Flight& flight, const Outbound& packet,
                                const Header& header) {
    if (!batch_.ends_just_before(flight, packet)) {
        return false;
    }
    if (packet.spot.shares_datagram()) {
        return batch_.join_last(packet, header, path_limit(flight.endpoint));
    }
    batch_.pad_last(packet.spot.gap_before(), path_limit(flight.endpoint));
    return false;
}

/// Messages cannot show whose they are, so a probe goes along until we know what the peer can do.
void Engine::greet(Flight& flight, bool expects_answer) {
    Endpoint& endpoint = flight.endpoint;
    if (!expects_answer || endpoint.dialect == Dialect::stock) {
        return;
    }
    if (endpoint.dialect == Dialect::ours) {
        flight.owes_probe = true;
    } else if (endpoint.greetings != 0) {
        --endpoint.greetings;
        flight.owes_probe = true;
    }
}

bool Engine::needs_pieces(const Endpoint& endpoint, const Outbound& packet,
                          std::uint32_t size) const {
    // A suspected limit may be wrong, and many pieces fare worse than one packet: try both.
    return size > path_limit(endpoint) &&
           (packet.transmissions % 2 == 0 || size > endpoint.peer->path->max_datagram ||
            size > endpoint.peer_max_datagram);
}

/// An issued packet never changes, so one that has become too large is sent in pieces.
bool Engine::stage_pieces(Flight& flight, const Header& header, Outbound& packet) {
    std::array<std::byte, max_header_size> encoded{};
    encode(traits_.format, header, encoded.data());
    const Bytes prefix = std::span(encoded).first(header_size(traits_.format, header.content.kind));
    const auto total = static_cast<std::uint16_t>(prefix.size() + packet.body.size);
    const BufferRef whole = attempt([&] { return Buffer::on_heap(total); }).value_or(nullptr);
    if (!whole) {
        return false;  // An exception would leave the batch half staged.
    }
    packet.bundle_limit = 0;  // The peer may get some of its pieces.
    packet.body.copy_to(append(whole->data(), prefix));

    // A link may take fewer at a time than there are, so a call goes on where the last one stopped.
    const std::uint32_t step = path_limit(flight.endpoint) -
                               header_size(traits_.format, Kind::piece) - sizeof(PieceOffset);
    const std::uint64_t earlier = counters_.datagrams + batch_.size();
    std::uint32_t offset = packet.pieces_sent;
    for (; offset < total && make_room(); offset += step) {
        const bool is_last = offset + step >= total;
        if (is_last) {
            flight.window.launch(packet);
        }
        std::byte* const place = batch_.scratch();
        Gather body;
        body.add({place, append(place, bytes_of(static_cast<PieceOffset>(offset)))},
                 MemoryKey::none);
        body.add(whole->bytes().subspan(offset, std::min(step, total - offset)), MemoryKey::none);
        batch_.add(flight, is_last ? &packet : nullptr,
                   header_for(flight.endpoint, {Kind::piece, 0, total}, packet.psn, false), body);
    }
    const bool is_done = offset >= total && send_batch();
    const std::uint64_t taken = std::max(counters_.datagrams, earlier) - earlier;
    packet.pieces_sent = is_done ? 0 : packet.pieces_sent + taken * step;
    return is_done;
}

bool Engine::stage_acknowledgement(Flight& flight) {
    const Endpoint& endpoint = flight.endpoint;
    if (!make_room()) {
        return false;
    }
    if (endpoint.remote.id != EndpointId::none) {
        Kind kind = flight.owes_report && flight.saw_gap ? Kind::nack : Kind::ack;
        Gather body;
        if (endpoint.dialect == Dialect::ours) {
            kind = Kind::status;
            body.add(write_status(flight), MemoryKey::none);
        }
        const Header header =
            header_for(endpoint, {kind}, flight.window.next_unsent(), flight.owes_probe);
        batch_.add(flight, nullptr, header, body).solicited =
            flight.owes_probe && flight.interval >= config_.ud.min_poke_time;
        counters_.probes += flight.owes_probe ? 1 : 0;
    }
    flight.owes_ack = flight.owes_report = flight.owes_probe = flight.saw_gap = false;
    return true;
}

Bytes Engine::write_status(Flight& flight) {
    Endpoint& endpoint = flight.endpoint;
    std::array<Range, Status::max_ranges> space;
    const std::size_t room =
        path_limit(endpoint) - header_size(traits_.format, Kind::status) - sizeof(Status);
    const std::span ranges = std::span(space).first(std::min(space.size(), room / sizeof(Range)));
    const std::size_t count = flight.early.list_ranges(ranges);
    endpoint.granted_window = window_to_grant();
    const Status status{
        .flags = static_cast<std::uint16_t>(
            (endpoint.told_busy ? Status::busy : 0) |
            (std::exchange(flight.has_refused, false) || inbox_.is_full() ? Status::full : 0) |
            (std::exchange(flight.saw_duplicate, false) ? Status::duplicate : 0) |
            (count > ranges.size() ? Status::truncated : 0)),
        .max_datagram = static_cast<std::uint16_t>(std::min(traits_.max_datagram, 0xffffU)),
        .window = endpoint.granted_window,
        .stamp = flight.owes_probe ? tick().time_since_epoch().count() : 0,
        .echo = std::exchange(flight.echo, 0)};

    std::byte* const start = batch_.scratch();
    return {start, append(append(start, bytes_of(status)),
                          std::as_bytes(ranges.first(std::min(count, ranges.size()))))};
}

Header Engine::header_for(const Endpoint& endpoint, Content content, Psn psn,
                          bool ask_for_ack) const {
    const bool is_request = content.kind == Kind::request;
    return {.content = content,
            .ack_request = ask_for_ack,
            .destination = is_request ? EndpointId::none : endpoint.remote.id,
            .psn = psn,
            .ack = endpoint.received,
            .nonce = endpoint.remote.nonce,
            .token = endpoint.remote.token};
}

/// False if the link is full.
[[gnu::flatten]] bool Engine::send_batch() {
    const auto [datagrams, loads] = batch_.take();
    const std::size_t taken = link_.send(datagrams);
    counters_.datagrams += taken;

    // The clock is read afterwards, where it delays no message. Each packet gets a time of its
    // own, so that times also give the order.
    tick();
    const Flight* timed = nullptr;
    for (const Batch::Load& load : loads.first(taken)) {
        load.for_each_packet([&](Outbound& packet) {
            now_ += Duration(1);
            note_departure(*load.flight, packet);
            if (std::exchange(timed, load.flight) != load.flight) {
                await_answer(*load.flight);
            }
        });
    }
    for (const Batch::Load& load : loads.subspan(taken)) {
        Flight& flight = *load.flight;
        load.for_each_packet([&](Outbound& packet) { flight.window.mark_lost(packet); });
        flight.owes_report =
            flight.endpoint.phase == Phase::connected && (load.count == 0 || flight.owes_report);
        make_ready(flight);
    }
    // Whoever filled the link goes last next time, or it would starve the rest.
    if (taken != 0 && taken != loads.size()) [[unlikely]] {
        if (Flight& served = *loads[taken - 1].flight; served.ListHook<Ready>::is_linked()) {
            ready_.splice(ready_.end(), ready_, ready_.iterator_to(served));
        }
    }
    link_was_full_ = taken != loads.size();
    return !link_was_full_;
}

void Engine::note_departure(Flight& flight, Outbound& packet) {
    packet.sent_at = now_;
    ++flight.endpoint.peer->packets;
    if (packet.transmissions != 0) [[unlikely]] {
        note_resend(flight, packet);
        packet.refused = false;
    }
    // It saturates in a way that keeps alternating.
    packet.transmissions =
        packet.transmissions == UINT8_MAX ? UINT8_MAX - 1 : packet.transmissions + 1;
}

void Engine::await_answer(Flight& flight) {
    if (!flight.backing_off) [[likely]] {
        restart_timer(flight);
    }
}

}  // namespace ucshim::protocol

// From datagrams to messages. Nothing is believed until the token, id, nonce and sender fit and
// the acknowledgement is of something that we sent. We acknowledge when asked to, and report at
// once any gap or duplicate.

#include "protocol/engine.hpp"

namespace ucshim::protocol {
namespace {

bool is_sequenced(Kind kind) {
    return kind != Kind::ack && kind != Kind::nack && kind != Kind::status && kind != Kind::piece;
}

}  // namespace

[[gnu::flatten]] void Engine::on_arrivals(std::size_t count, Application application) {
    time_is_stale_ = true;
    application_ = application;
    const auto queue = [this](Delivery&& message, Endpoint& from) {
        inbox_.push(std::move(message), from.inbox_mark);
    };
    try {
        for (Arrival& arrival : std::span(arrivals_).first(count)) {
            if (application == Application::away || inbox_.is_crowded() ||
                !take_predicted(arrival, queue)) {
                on_arrival(arrival);
            }
        }
    } catch (const std::exception&) {
        for (Arrival& lost : arrivals_) {
            lost.buffer.reset();
        }
        throw;
    }
}

[[gnu::flatten]] void Engine::on_arrival(Arrival& arrival) {
    close_way();
    apply_postponed_ack();
    MutableBytes rest = arrival.bytes;
    const bool is_alone = rest.size() <= arrival.segment_size;
    for (; rest.size() > arrival.segment_size; rest = rest.subspan(arrival.segment_size)) {
        on_datagram({arrival.buffer, rest.first(arrival.segment_size)}, arrival.sender);
    }
    on_datagram({.buffer = std::move(arrival.buffer),
                 .bytes = rest,
                 .exclusive = is_alone,
                 .has_free_tail = true},
                arrival.sender);
}

void Engine::on_datagram(Payload&& datagram, std::uint32_t sender) {
    ++counters_.received;
    if (traits_.format != Format::wide || !Divider::starts(datagram.bytes)) [[likely]] {
        return on_packet(std::move(datagram), sender);
    }
    // What follows the last packet is padding.
    for (MutableBytes rest = datagram.bytes; Divider::starts(rest);) {
        const MutableBytes packet = Divider::take_packet(rest);
        on_packet({.buffer = datagram.buffer,
                   .bytes = packet,
                   .has_free_tail = datagram.has_free_tail && rest.empty()},
                  sender);
    }
}

[[gnu::flatten]] void Engine::on_packet(Payload&& packet, std::uint32_t sender) {
    Header header;
    if (!decode(traits_.format, packet.bytes, header) || header.token != config_.token) {
        ++counters_.drops;
        return;
    }
    const Kind kind = header.content.kind;
    packet.bytes = packet.bytes.subspan(header_size(traits_.format, kind));
    if (!carries_messages(kind) || header.ack_request) [[unlikely]] {
        refresh_time();
    }
    if (kind == Kind::request && header.destination == EndpointId::none) [[unlikely]] {
        return on_request(header, packet.bytes, sender);
    }

    Endpoint* endpoint = addressee(traits_.format, header, sender);
    if (endpoint == nullptr || !is_timely(*endpoint, header, packet.bytes)) [[unlikely]] {
        ++counters_.drops;
        return;
    }
    endpoint->heard_at = now_;
    if (endpoint->flight != nullptr && endpoint->phase == Phase::connected) {
        on_ack(*endpoint->flight, header.ack);
    }
    if (is_sequenced(kind)) [[likely]] {
        on_sequenced(*endpoint, header, std::move(packet));
    } else {
        on_unsequenced(*endpoint, header, packet.bytes, sender);
    }
}

/// Whether the packet fits the state of the endpoint's handshake, which it may advance.
bool Engine::is_timely(Endpoint& endpoint, const Header& header, Bytes body) {
    const Kind kind = header.content.kind;
    if (kind == Kind::message) [[likely]] {
        // Newer stock may send one ahead of its reply. Kept early, it could be taken for a request.
        return endpoint.phase == Phase::connected || header.psn == endpoint.received + 1;
    }
    if (kind == Kind::request || (kind == Kind::reply && !on_reply(endpoint, header, body)) ||
        endpoint.phase != Phase::connected) {
        return false;
    }
    learn_dialect(endpoint, header);
    finish_if_closed(endpoint);
    return !is_ours(kind) || endpoint.dialect == Dialect::ours;
}

void Engine::on_unsequenced(Endpoint& endpoint, const Header& header, Bytes body,
                            std::uint32_t sender) {
    switch (header.content.kind) {
    case Kind::piece:
        return on_piece(endpoint, header, body, sender);
    case Kind::status:
        on_status(endpoint, header, body);
        break;
    case Kind::nack:
        on_nack(endpoint, header.ack);
        break;
    default:
        break;
    }
    // Stock resends only after a NACK, so a gap that its probe reveals needs one too. It does the
    // same for us, so with a gap each way, answering its NACK would start an endless exchange.
    const bool shows_gap = endpoint.dialect != Dialect::ours && header.psn > endpoint.received + 1;
    if (header.ack_request || (shows_gap && header.content.kind != Kind::nack)) {
        Flight& flight = owe_report(endpoint);
        flight.saw_gap = flight.saw_gap || shows_gap;
    }
}

void Engine::on_piece(Endpoint& endpoint, const Header& header, Bytes body, std::uint32_t sender) {
    Flight& flight = flight_of(endpoint);
    Assembly& pieces = flight.pieces;
    const std::size_t offset = load<PieceOffset>(body.data());
    const Bytes part = body.subspan(sizeof(PieceOffset));
    // Attempts add up, whatever their step, and the packet that we need next keeps its place.
    const bool is_occupied = !pieces.empty() && (flight.pieces_psn == header.psn ||
                                                 flight.pieces_psn == endpoint.received + 1);
    if (offset == 0 && !is_occupied) {
        pieces.start(Payload::on_heap(header.content.total, config_.headroom));
        flight.pieces_psn = header.psn;
    }
    if (header.psn != flight.pieces_psn || header.content.total != pieces.total() ||
        offset > pieces.filled() || offset + part.size() <= pieces.filled()) {
        ++counters_.drops;
    } else if (pieces.add(part.subspan(pieces.filled() - offset))) {
        Payload whole = pieces.take();
        Header inner;
        if (decode(traits_.format, whole.bytes, inner) && carries_messages(inner.content.kind)) {
            on_packet(std::move(whole), sender);
        }
    }
}

void Engine::on_sequenced(Endpoint& endpoint, const Header& header, Payload&& body) {
    if (header.ack_request) {
        owe_ack(endpoint);
    }
    const bool is_behind =
        endpoint.flight != nullptr && endpoint.flight->early.has_due() && !consume_early(endpoint);
    if (is_behind || refuses(endpoint, header.content.kind)) [[unlikely]] {
        ++counters_.drops;
        return;
    }
    if (header.psn != endpoint.received + 1) [[unlikely]] {
        return on_out_of_order(endpoint, header, std::move(body));
    }
    consume(endpoint, header.content, std::move(body));
    if (endpoint.flight != nullptr && !endpoint.flight->early.empty()) [[unlikely]] {
        endpoint.flight->early.pass(endpoint.received);
        consume_early(endpoint);
    }
}

bool Engine::refuses(Endpoint& endpoint, Kind kind) {
    // The peer of a closed pair finds out by getting no answer, as it would from stock.
    if (endpoint.paired && endpoint.role == Role::closed) [[unlikely]] {
        return carries_messages(kind) || kind == Kind::keepalive;
    }
    // Stock would die of being held back, so its backlog is always taken.
    if (!inbox_.is_crowded() || endpoint.dialect != Dialect::ours || !carries_messages(kind)) {
        return false;
    }
    if (!endpoint.told_busy) {
        paused_.push_back(endpoint.id);
        endpoint.told_busy = true;
    }
    owe_report(endpoint).has_refused |= inbox_.is_full();
    return inbox_.is_full();
}

void Engine::on_out_of_order(Endpoint& endpoint, const Header& header, Payload&& body) {
    Flight& flight = owe_report(endpoint);
    auto outcome = EarlyPackets::Outcome::duplicate;
    if (header.psn > endpoint.received) {
        flight.saw_gap = true;
        if (!body.exclusive || 2 * body.bytes.size() < body.buffer->capacity()) {
            body = body.copy_to_heap(config_.headroom);
        }
        outcome = flight.early.keep(endpoint.received, header.psn, header.content, std::move(body));
    }
    counters_.drops += outcome == EarlyPackets::Outcome::kept ? 0 : 1;
    flight.saw_duplicate = flight.saw_duplicate || (outcome == EarlyPackets::Outcome::duplicate &&
                                                    carries_messages(header.content.kind));
}

/// False if one of them finds no memory. The peer knows that we have it and will not resend it, so
/// it stays due, for the next arrival or the timer.
bool Engine::consume_early(Endpoint& endpoint) {
    Flight& flight = owe_report(endpoint);
    const Result<void> outcome = attempt([&] {
        for (; const EarlyPackets::Packet* packet = flight.early.due(); flight.early.pop()) {
            consume(endpoint, packet->content, Payload(packet->payload));
        }
    });
    flight.saw_gap = !flight.early.empty();
    if (!outcome) [[unlikely]] {
        restart_timer(flight);
    }
    return outcome.has_value();
}

/// Takes the next packet in order.
void Engine::consume(Endpoint& endpoint, Content content, Payload&& body) {
    switch (content.kind) {
    case Kind::message:
    case Kind::bundle:
        if (application_ == Application::away) [[unlikely]] {
            body = body.copy_to_heap(config_.headroom);
        }
        deliver(endpoint, {std::move(body), content.tag, content.kind == Kind::bundle});
        break;
    case Kind::fragment:
        assemble(endpoint, content, body);
        break;
    case Kind::keepalive:
        owe_ack(endpoint);
        break;
    case Kind::finish:
        on_finish(endpoint);
        break;
    case Kind::goodbye:
        on_goodbye(endpoint);
        break;
    default:
        break;
    }
    ++endpoint.received;
    endpoint.reply_copies = 0;
    ++counters_.accepted;
}

void Engine::start_assembly(Assembly& message, std::size_t total, const Payload& fragment) {
    if (application_ == Application::away || total > max_message_ || total <= max_message_ / 4) {
        message.start(Payload::on_heap(total, config_.headroom));
    } else if (!message.start_in_place(fragment, total)) {
        BufferRef buffer = assembly_buffers_.take();
        const MutableBytes room = buffer->bytes().subspan(config_.headroom, total);
        message.start({std::move(buffer), room, true});
    }
}

void Engine::assemble(Endpoint& endpoint, Content content, const Payload& fragment) {
    Assembly& message = flight_of(endpoint).message;
    if (message.empty()) {
        start_assembly(message, content.total, fragment);
    }
    inbox_.reserve();  // A whole that is lost here would not be sent again.
    if (message.total() != content.total) {
        message.clear();
        ++counters_.drops;
    } else if (message.add(fragment.bytes)) {
        Delivery whole{message.take(), content.tag, content.tag == bundle_tag};
        if (whole.is_bundle && !is_whole_bundle(whole.payload.bytes)) {
            ++counters_.drops;
            return;
        }
        deliver(endpoint, std::move(whole));
    }
}

void Engine::deliver(Endpoint& endpoint, Delivery&& delivery) {
    if (application_ == Application::present) [[likely]] {
        inbox_.push(std::move(delivery), endpoint.inbox_mark);
    } else {
        inbox_.push_while_away(std::move(delivery), endpoint.inbox_mark);
    }
}

void Engine::owe_ack(Endpoint& endpoint) {
    Flight& flight = flight_of(endpoint);
    flight.owes_ack = true;
    make_ready(flight);
    share_.count(endpoint.share_period, now_);
    if (endpoint.dialect == Dialect::ours) {
        const std::uint64_t due = window_to_grant();
        const std::uint64_t granted = endpoint.granted_window;
        flight.owes_report = flight.owes_report || 8 * due < 7 * granted || 7 * due > 8 * granted;
    }
}

Flight& Engine::owe_report(Endpoint& endpoint) {
    Flight& flight = flight_of(endpoint);
    flight.owes_report = true;
    make_ready(flight);
    return flight;
}

std::uint32_t Engine::window_to_grant() const {
    const std::uint64_t datagram = cost(PathLimit::ethernet);
    return std::clamp<std::uint64_t>(share_.of(link_.receive_capacity()), 2 * datagram,
                                     traits_.largest_grant * datagram);
}

void Engine::resume_paused() noexcept {
    if (inbox_.is_crowded()) {
        return;
    }
    for (const EndpointId id : std::exchange(paused_, {})) {
        if (Endpoint* endpoint = endpoints_.find(id); endpoint && !endpoint->has_failed()) {
            endpoint->told_busy = false;
            attempt([&] { owe_report(*endpoint); });  // Or else its next probe asks.
        }
    }
}

}  // namespace ucshim::protocol

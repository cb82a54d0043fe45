#include "protocol/engine.hpp"

namespace ucshim::protocol {

Connection& Engine::connect(const Address& address, Token token, unsigned path_index) {
    Connection& connection = connections_.connect(address, token, path_index);
    transmit();
    return connection;
}

[[gnu::flatten]] void Engine::send_filled(Connection& connection, std::uint8_t handler,
                                          BufferRef buffer, std::size_t size) {
    // A buffer that is mostly empty is not worth keeping until the ACK.
    if (const Bytes message = buffer->bytes().first(size); size <= max_message() / 4) {
        return send(connection, handler, {&message, 1}, size);
    }
    Sender& sender = connection.sender();
    const bool is_holdable = batcher_.may_hold(sender.last_train());
    submit(sender, sender.make_packet({Kind::message, handler}, std::move(buffer), size, 0),
           is_holdable, false);
}

[[gnu::flatten]] void Engine::send_zero_copy(Connection& connection, std::uint8_t handler,
                                             Bytes header, std::span<const Slice> slices,
                                             void* cookie) {
    Sender& sender = connection.sender();
    const bool is_holdable = batcher_.may_hold(sender.last_train());
    context_.completions.reserve();  // Nothing may fail once the user's memory is in a packet.
    std::size_t payload_size = 0;
    for (const Slice& slice : slices) {
        payload_size += slice.size;
    }
    TxPacket& packet = sender.make_packet({Kind::message, handler}, header.size(), payload_size);
    append(packet.storage(), header);
    for (const Slice& slice : slices) {
        packet.body.add(slice);
    }
    packet.is_zero_copy = true;
    sender.enqueue(packet, false, cookie);
    on_queued(sender, header.size() + payload_size, is_holdable);
}

[[gnu::flatten]] void Engine::submit(Sender& sender, TxPacket& packet, bool is_holdable,
                                     bool may_be_joined) {
    const std::size_t size = packet.body.size;
    if (!is_holdable && !sender.is_ready() && !is_link_full() &&
        sender.send_immediately(packetizer_, packet)) [[likely]] {
        ++context_.counters.messages;
        return batcher_.note_sent_alone();
    }
    sender.enqueue(packet, may_be_joined);
    on_queued(sender, size, is_holdable);
}

void Engine::on_queued(Sender& sender, std::size_t size, bool is_holdable) {
    hold_or_transmit(size, is_holdable && sender.has_room(),
                     is_holdable ? Train::continues : Train::over);
}

[[gnu::flatten]] void Engine::transmit(Train train) {
    batcher_.on_batch_sent();
    List<PacketSource, PacketSource> waiting;
    waiting.swap(context_.ready);
    for (bool link_has_room = true; link_has_room && !waiting.empty();) {
        auto& sender = static_cast<Sender&>(waiting.front());
        waiting.pop_front();
        link_has_room = sender.transmit(packetizer_, train);
    }
    context_.ready.splice(context_.ready.begin(), waiting);
    if (!packetizer_.empty()) {
        packetizer_.send_batch();
    }
}

[[gnu::flatten]] void Engine::on_arrivals(std::size_t count, Caller caller) {
    context_.clock.mark_stale();
    const auto enqueue = [this](Connection& connection, Delivery&& message) {
        connection.receive_queue().enqueue(context_, std::move(message), Caller::application);
    };
    try {
        for (Arrival& arrival : std::span(arrivals_).first(count)) {
            if (caller == Caller::background || deliveries().is_above_high_water() ||
                !route_predicted(arrival, enqueue)) {
                on_arrival(arrival, caller);
            }
        }
    } catch (const std::exception&) {
        for (Arrival& lost : arrivals_) {
            lost.buffer.reset();
        }
        throw;
    }
}

/// Undoes GRO.
[[gnu::flatten]] void Engine::on_arrival(Arrival& arrival, Caller caller) {
    MutableBytes rest = arrival.bytes;
    const bool is_alone = rest.size() <= arrival.segment_size;
    for (; rest.size() > arrival.segment_size; rest = rest.subspan(arrival.segment_size)) {
        on_datagram({arrival.buffer, rest.first(arrival.segment_size)}, arrival, caller);
    }
    on_datagram({.buffer = std::move(arrival.buffer),
                 .bytes = rest,
                 .exclusive = is_alone,
                 .has_free_tail = true},
                arrival, caller);
}

void Engine::on_datagram(Payload&& datagram, const Arrival& from, Caller caller) {
    ++context_.counters.received;
    if (!link_traits().has_gso() || !LengthPrefix::starts(datagram.bytes)) [[likely]] {
        return on_packet(std::move(datagram), from, caller);
    }
    // What follows the last packet is padding.
    for (MutableBytes rest = datagram.bytes; LengthPrefix::starts(rest);) {
        const MutableBytes packet = LengthPrefix::take_packet(rest);
        on_packet({.buffer = datagram.buffer,
                   .bytes = packet,
                   .has_free_tail = datagram.has_free_tail && rest.empty()},
                  from, caller);
    }
}

[[gnu::flatten]] void Engine::on_packet(Payload&& packet, const Arrival& from, Caller caller) {
    const Format format = link_traits().format;
    Header header;
    if (!decode(format, packet.bytes, header) || header.token != token()) [[unlikely]] {
        ++context_.counters.drops;
        return;
    }
    const Kind kind = header.content.kind;
    packet.bytes = packet.bytes.subspan(header_size(format, kind));
    if (!carries_messages(kind) || header.ack_request) [[unlikely]] {
        context_.clock.refresh();
    }
    if (header.destination == ConnectionId::none || is_path_test(kind)) [[unlikely]] {
        const bool is_taken = kind == Kind::creq
                                  ? connections_.on_creq(header, packet.bytes, from, caller)
                                  : is_path_test(kind) && connections_.peers().on_path_test(
                                                              kind, packet.bytes, from.origin);
        context_.counters.drops += is_taken ? 0 : 1;
        return;
    }
    Connection* const connection = find_receiver(format, header, from.sender);
    if (connection == nullptr) [[unlikely]] {
        ++context_.counters.drops;
        return;
    }
    if (from.is_ce_marked && carries_messages(kind)) [[unlikely]] {
        connection->receive_queue().note_ce_mark();
    }
    std::optional<Payload> inner =
        connection->on_packet(header, std::move(packet), caller, from.is_from_stream);
    connections_.update(*connection);
    // Only messages are split, which also bounds this recursion.
    if (inner && decode(format, inner->bytes, header) && carries_messages(header.content.kind))
        [[unlikely]] {
        on_packet(std::move(*inner), from, caller);
    }
}

void Engine::resume_paused() noexcept {
    if (!deliveries().is_above_high_water()) {
        for (const ConnectionId id : std::exchange(context_.paused, {})) {
            if (Connection* connection = connections_.find(id)) {
                connection->resume_peer();
            }
        }
    }
}

Time Engine::next_deadline() const {
    // A full link gives no event. In this time, 100 Gbit/s empties half of a verbs send queue.
    constexpr Duration link_retry = std::chrono::microseconds(50);
    return std::min(has_output() ? last_time() + link_retry : never,
                    context_.timers.next(context_.probe_floor.slack()));
}

void Engine::fire_timers(Time now) {
    const auto follow_up = [this](Connection& connection, bool goes_on) {
        if (goes_on) {
            connections_.update(connection);
        } else {
            connections_.destroy(connection);
        }
    };
    const auto on_timer = [&](Timer& timer) {
        if (timer.purpose() == Timer::Purpose::paths) {
            return static_cast<PathSelector&>(timer).on_timer();
        }
        if (timer.purpose() == Timer::Purpose::bulk_path) {
            return static_cast<BulkPath&>(timer).on_timer();
        }
        if (timer.purpose() == Timer::Purpose::pacing) {
            return static_cast<Sender&>(static_cast<PacingTimer&>(timer)).make_ready();
        }
        Connection& connection = static_cast<Sender&>(static_cast<ProbeTimer&>(timer)).connection();
        try {
            follow_up(connection, connection.on_timer());
        } catch (const std::exception&) {
            if (Sender* sender = connection.active_sender()) {
                sender->restart_timer();
            }
            throw;
        }
    };
    context_.timers.fire(now, on_timer, [&](LingerTimer& timer) {
        auto& connection = static_cast<Connection&>(timer);
        follow_up(connection, connection.on_linger_timer());
    });
}

ucs_status_t Engine::flush(Connection& connection, void* cookie) {
    const ucs_status_t status = connection.flush(cookie);
    if (status == UCS_INPROGRESS) {
        transmit();
    }
    return status;
}

ucs_status_t Engine::flush_all() {
    // A pending request is an operation that the user has already issued.
    bool is_waiting = context_.completions.has_due() || !context_.pending.empty();
    for (Sender& sender : context_.active) {
        is_waiting = is_waiting || !sender.connection().pending().empty();
        if (sender.has_unflushed()) {
            is_waiting = true;
            sender.flush(nullptr);
        }
    }
    transmit();
    return is_waiting ? UCS_INPROGRESS : UCS_OK;
}

ucs_status_t Engine::check(Connection& connection, void* cookie) {
    const ucs_status_t status = connection.check(cookie);
    transmit();
    return status;
}

void Engine::complete(Connection& connection, void* cookie, ucs_status_t status) {
    context_.completions.add_due(connection.id(), cookie, status);
}

void Engine::abort(Connection& connection, std::string_view cause) {
    connection.fail(cause);
    connections_.update(connection);
}

std::optional<Engine::Failure> Engine::take_failure() {
    while (!context_.failures.empty()) {
        auto [id, message] = std::move(context_.failures.back());
        context_.failures.pop_back();
        if (Connection* connection = connections_.find(id)) {
            connection->mark_reported();
            return Failure{connection->owner(),
                           {connection->failure_status(), std::move(message)},
                           connection->has_peer_ended()};
        }
    }
    return std::nullopt;
}

bool Engine::close(Connection& connection) noexcept {
    const Connection::Closed outcome = connection.close();
    if (outcome == Connection::Closed::lingers) {
        transmit();
    } else {
        connections_.destroy(connection);
    }
    return outcome != Connection::Closed::dropped;
}

void Engine::shut_down() noexcept {
    // At 10% loss, one stock peer in a thousand misses them all.
    constexpr int last_acks = 3;
    context_.is_shutting_down = true;
    context_.probe_floor.reset();
    context_.last_progress = context_.clock.read();
    // A peer for whose SHUTDOWN there is no memory still gets its messages.
    const auto for_each = [this](void (Connection::*step)()) {
        connections_.for_each([&](Connection& each) { (void)attempt([&] { (each.*step)(); }); });
    };
    for_each(&Connection::shut_down);
    for (int round = 0; round < last_acks; ++round) {
        for_each(&Connection::repeat_last_ack);
        transmit();
    }
}

Time Engine::shutdown_deadline() {
    Duration wait = has_output() ? Connection::wait_for_control_packets : Duration{};
    for (const Sender& sender : context_.active) {
        wait = std::max(wait, sender.connection().shutdown_wait());
    }
    return wait == Duration{} ? Time{} : context_.last_progress + wait;
}

void Engine::abandon_unacknowledged() {
    for (const Sender& sender : context_.active) {
        sender.connection().warn_of_abandoned(
            "had not acknowledged them when the interface closed");
    }
}

void Engine::check_invariants() const {
    invariant(packetizer_.empty(), "no datagram is left half built");
    connections_.check_invariants();
}

}  // namespace ucshim::protocol

#include "protocol/sender.hpp"

#include "protocol/connection.hpp"

namespace ucshim::protocol {

namespace {

using namespace std::chrono_literals;

/// About what TCP's send buffer takes before it has grown, so that a program which sends and then
/// computes is not held up. Beyond 256, the nth sender of an interface gets 64 MiB / n.
std::uint32_t spare_buffer_for(std::size_t senders) {
    return static_cast<std::uint32_t>(std::min<std::size_t>(256 << 10, (64 << 20) / senders));
}

// All peers share the host's own queue, so a bulk sender keeps it this short, like TCP's small
// queues. That is one scheduler tick, for which the sender may be unable to refill it.
constexpr Duration longest_local_queue = 4ms;
// What even the smallest packet takes, and so says nothing of the rate.
constexpr Duration fast_links_rtt = 50us;

}  // namespace

/// The cost that may leave now, whatever the window, and when there will be more.
struct Sender::Budget {
    std::int64_t cost = INT64_MAX;
    Time retry_at = never;
};

Sender::Sender(Context& context, Connection& connection, const Saved& saved)
    : context_(context),
      connection_(connection),
      queue_(context, saved.next_psn),
      recovery_(context, static_cast<ProbeTimer&>(*this), saved.next_psn, saved.path),
      spare_buffer_(spare_buffer_for(context.senders.alive())),
      flushed_(queue_.flush_target()) {
    context.active.push_back(*this);
    connection.peer()->paths().add_user(*this);
    recovery_.set_carrier(usual_carrier());
}

Sender::Carrier Sender::usual_carrier() const {
    return connection_.peer()->path().is_stream ? Carrier::stream : Carrier::datagrams;
}

/// For the last packet of the queue.
void Sender::choose_carrier(std::uint32_t size) {
    if (size >= context_.traits.least_for_stream && usual_carrier() == Carrier::datagrams) {
        has_bulk_ = true;
        // A handshake is retransmitted without probes, so it would never reveal a stall.
        if (recovery_.carrier() == Carrier::datagrams && connection_.is_confirmed() &&
            connection_.peer()->paths().bulk().use() != nullptr) {
            recovery_.set_carrier(Carrier::bulk_path);
            recovery_.restart_timer();
        }
    }
}

/// A stream takes any packet whole.
void Sender::segment_last() {
    choose_carrier(queue_.packets().back().body.size);
    if (recovery_.carrier() == Carrier::datagrams) {
        queue_.segment_last(datagram_limit());
    }
}

/// The largest datagram to make now. Where size has a cost, two must fit the window.
std::uint32_t Sender::datagram_limit() const {
    constexpr std::uint32_t ipv4_ethernet_datagram = 1472;
    return context_.traits.byte_cost == 0
               ? connection_.mtu()
               : std::min(connection_.mtu(),
                          std::max(recovery_.window() / 2, ipv4_ethernet_datagram));
}

bool Sender::fits_datagram(std::uint32_t message_size) const {
    const std::uint32_t size = header_size(context_.traits.format, Kind::message) + message_size;
    return size <= least_datagram || size <= datagram_limit();
}

std::byte* Sender::try_to_join(std::uint8_t handler, std::size_t size) {
    if (!queue().reserve_in_bundle(size)) {
        return nullptr;
    }
    std::byte* const place = start_record(queue_.bundle_space().data(), handler, size);
    queue_.grow_bundle(place + size);
    flush_covers_all();  // A cancel may have moved the flush target back before this packet.
    make_ready();
    if (has_room()) {
        const std::uint32_t byte_cost = context_.traits.byte_cost;
        const std::size_t in_buffer = byte_cost == 0 ? SIZE_MAX : (buffer_left() - 1) / byte_cost;
        bundle_end_ = place + size;
        bundle_limit_ = bundle_end_ + std::min({queue_.bundle_space().size(), in_buffer,
                                                SendQueue::largest_bundled});
    }
    return place;
}

/// With GSO a bundle outgrows a datagram, so it is cut before it leaves or gets a successor.
void Sender::segment_bundle() {
    if (context_.traits.has_gso()) {
        apply_deferred();
        segment_last();
    }
}

bool Sender::send_immediately(Packetizer& packetizer, TxPacket& packet) {
    if (has_backlog() || (has_bulk_ && (apply_deferred(), has_bulk_)) ||
        recovery_.pacer().is_on() || connection_.is_negotiating() ||
        !fits_datagram(packet.body.size)) [[unlikely]] {
        return false;
    }
    // An unapplied ACK is applied first only if, without it, this packet would request one.
    const std::uint32_t cost = context_.cost(packet.size(context_.traits.format));
    if (recovery_.should_request_ack(cost) && recovery().should_request_ack(cost)) [[unlikely]] {
        return false;
    }
    const Header header = connection_.header(packet.content, queue_.next_psn(), false);
    if (!packetizer.send_alone(connection_.peer()->path(), header, packet)) [[unlikely]] {
        return false;
    }
    queue().push(packet);
    queue_.set_flush_target(packet.psn);
    count_in_flight(packet, false);
    on_sent(packet);
    return true;
}

void Sender::enqueue(TxPacket& packet, bool may_be_joined, void* cookie) {
    SendQueue& queue = this->queue();
    queue.push(packet);
    queue.set_flush_target(packet.psn);
    const bool has_gso = context_.traits.has_gso();
    if (cookie != nullptr) {
        const bool is_alone = lent_ != 0 || !queue.has_waiters();
        lent_ += packet.body.size;
        was_link_offered_loans_ = false;
        if (!has_gso || context_.may_user_sleep || !is_alone || lent_ > spare_buffer_) {
            lent_ = 0;
            must_request_ack_ = true;
        }
    }
    const bool needs_segmenting = has_gso || !fits_datagram(packet.body.size);
    if (may_be_joined && connection_.takes_extensions() &&
        packet.body.size <= SendQueue::largest_bundled && (has_gso || !needs_segmenting)) {
        const std::uint32_t in_one_datagram =
            datagram_limit() - header_size(context_.traits.format, Kind::bundle);
        packet.bundle_limit = std::min(
            context_.max_message, std::max(in_one_datagram, has_gso ? recovery_.window() / 2 : 0));
    } else if (needs_segmenting) {
        segment_last();
    }
    if (cookie != nullptr) {
        queue.add_waiter(connection_.id(), cookie, true);
    }
    make_ready();
}

void Sender::enqueue_control(Kind kind, Bytes body) {
    TxPacket& packet = make_packet({kind}, body.size());
    append(packet.storage(), body);
    queue().push(packet);
    // A CREQ is acknowledged by the CREP.
    must_request_ack_ = must_request_ack_ || kind != Kind::creq;
    make_ready();
}

bool Sender::transmit(Packetizer& packetizer, Train train) {
    ack_in_batch_ = {};
    if (queue().has_open_bundle()) {
        segment_bundle();
    }
    // The copy is made in the call after the one that sent them, so that it delays no packet.
    if (lent_ != 0 && std::exchange(was_link_offered_loans_, true) && train == Train::over)
        [[unlikely]] {
        copy_loans();
    }
    const Packetizer::Route route{*this, connection_.peer()->path(), connection_.mtu()};
    bool link_has_room = transmit_packets(
        packetizer,
        recovery_.carrier() == Carrier::bulk_path
            ? Packetizer::Route{*this, *connection_.peer()->paths().bulk().use(), max_gso_size}
            : route,
        train);
    if (link_has_room && must_request_ack_ && queue_.empty() && train == Train::over) {
        must_request_ack_ = false;
        owes_probe_ = owes_probe_ || !recovery_.empty();
    }
    if (link_has_room && (owes_probe_ || connection_.receive_queue().owes_ack())) {
        link_has_room = transmit_ack(packetizer, route);
    }
    if (has_backlog()) {
        context_.backlogged_at = context_.clock.now();
    }
    // In a train, the request for an ACK waits for the train's end.
    if (!link_has_room || lent_ != 0 || (must_request_ack_ && queue_.empty())) {
        make_ready();
    }
    return link_has_room;
}

Sender::Budget Sender::find_budget(const Path& path) {
    Budget budget;
    const Time now = context_.clock.read();
    if (recovery_.pacer().is_on()) {
        budget.cost = recovery_.pacer().budget(now);
    }
    // Bulk that waits in this host shows in the RTT, which spares most senders the system call.
    // As in TCP, one with nothing in flight may always send, or another's bulk could starve it.
    if (const Duration rtt = recovery_.rtt().estimate();
        rtt > longest_local_queue / 2 && recovery_.in_flight() != 0) {
        const std::int64_t limit = std::max<std::int64_t>(
            recovery_.cost() * longest_local_queue / rtt,
            CongestionController::initial_packets * context_.cost(ethernet_datagram));
        const auto queued = static_cast<std::int64_t>(context_.link.queued_bytes(path));
        if (queued != 0 && limit - queued < budget.cost) {
            // By then the queue is a quarter shorter.
            budget = {limit - queued, now + longest_local_queue / 4};
        }
    }
    return budget;
}

bool Sender::transmit_packets(Packetizer& packetizer, const Packetizer::Route& route, Train train) {
    if (!has_backlog()) {
        return true;
    }
    recovery_.set_mss(context_.cost(datagram_limit()));
    const bool may_be_limited =
        recovery_.pacer().is_on() || recovery_.rtt().estimate() > longest_local_queue / 2;
    Budget budget = may_be_limited ? find_budget(route.path) : Budget();
    bool link_has_room = true;
    const auto send = [&](TxPacket& packet, bool requests_ack) {
        if (budget.cost <= 0) [[unlikely]] {
            recovery_.note_limited();
            context_.timers.set(
                static_cast<PacingTimer&>(*this),
                budget.retry_at != never ? budget.retry_at : recovery_.pacer().next_burst());
            return false;
        }
        budget.cost -= packet.cost;
        // Request an ACK at each pause, so that the RTT tracks the local queue.
        requests_ack = requests_ack || (budget.cost <= 0 && budget.retry_at != never);
        return link_has_room = transmit_packet(packetizer, route, packet, requests_ack);
    };
    if (!recovery_.for_each_retransmission([&](TxPacket& packet) { return send(packet, true); })) {
        return link_has_room;
    }
    while (!queue_.empty() && recovery_.may_send_new()) {
        TxPacket& packet = queue_.packets().front();
        const bool is_last = &packet == &queue_.packets().back();
        const bool requests_ack = recovery_.should_request_ack(packet.cost) ||
                                  is_handshake(packet.content.kind) ||
                                  (is_last && must_request_ack_ && train == Train::over);
        if (!send(packet, requests_ack)) {
            break;
        }
        must_request_ack_ = must_request_ack_ && !(is_last && requests_ack);
    }
    return link_has_room;
}

bool Sender::transmit_packet(Packetizer& packetizer, const Packetizer::Route& route,
                             TxPacket& packet, bool requests_ack) {
    const Header header = connection_.header(packet.content, packet.psn, requests_ack);
    const std::uint32_t size = packet.size(context_.traits.format);
    // A black hole is only suspected, and many subpackets fare worse under loss than one packet. So
    // where the packet might still fit, the two forms take turns.
    if (size > route.mtu && (packet.transmissions % 2 == 0 || size > connection_.known_mtu()))
        [[unlikely]] {
        if (!packetizer.send_split(route, header, packet)) {
            return false;
        }
        count_in_flight(packet, requests_ack);
        on_sent(packet);
        return true;
    }
    if (!packetizer.add(route, header, packet)) {
        return false;
    }
    count_in_flight(packet, requests_ack);
    // A message cannot say that it is from ucshim, so a probe goes along until the peer has
    // answered.
    if (connection_.is_negotiating() && packet.transmissions == 0 &&
        carries_messages(packet.content.kind) &&
        (requests_ack || packet.psn == context_.config.first_psn)) [[unlikely]] {
        owes_probe_ = true;
        connection_.note_negotiation_probe();
    }
    return true;
}

void Sender::count_in_flight(TxPacket& packet, bool requests_ack) {
    if (!packet.is_lost) [[likely]] {
        queue_.pop();
    }
    recovery_.count_in_flight(packet, requests_ack);
    connection_.receive_queue().on_ack_piggybacked();
}

bool Sender::transmit_ack(Packetizer& packetizer, const Packetizer::Route& route) {
    ReceiveQueue& receive_queue = connection_.receive_queue();
    // Until the CREP comes there is no id to send it to.
    if (connection_.remote().id != ConnectionId::none) {
        const bool uses_sack = connection_.peer_kind() == PeerKind::ucshim;
        const Kind kind = uses_sack                   ? Kind::sack
                          : receive_queue.owes_nack() ? Kind::nack
                                                      : Kind::ack;
        const auto write = [&](MutableBytes space) {
            if (!uses_sack) {
                return Bytes();
            }
            const std::size_t room = route.mtu - header_size(context_.traits.format, kind);
            const Time stamp = owes_probe_ ? context_.clock.read() : Time{};
            return receive_queue.write_sack(context_, space.first(std::min(space.size(), room)),
                                            stamp.time_since_epoch().count(), echo_);
        };
        const bool wakes_peer = owes_probe_ && recovery_.pto() >= context_.config.ud.min_poke_time;
        if (!packetizer.add_ack(route,
                                connection_.header({kind}, recovery_.next_psn(), owes_probe_),
                                wakes_peer, write)) {
            return false;
        }
        context_.counters.probes += owes_probe_ ? 1 : 0;
    }
    receive_queue.on_ack_sent();
    ack_in_batch_ = {std::exchange(echo_, 0), std::exchange(owes_probe_, false)};
    return true;
}

void Sender::on_sent(TxPacket& packet) {
    connection_.peer()->note_packet();
    connection_.peer()->paths().on_packet_sent(context_.clock.now());
    if (packet.transmissions != 0) [[unlikely]] {
        note_retransmission(packet);
    }
    recovery_.on_sent(packet);
}

void Sender::note_retransmission(const TxPacket& packet) {
    if (!carries_messages(packet.content.kind) || packet.was_refused) {
        return;
    }
    Peer& peer = *connection_.peer();
    if (context_.traits.format == Format::wide) {
        peer.paths().on_loss(packet.size(Format::wide), packet.transmissions);
    }
    // The send that led here has been accepted, and must not fail for want of memory.
    (void)attempt([&] { peer.note_retransmission(context_.warnings); });
}

void Sender::on_link_full(TxPacket* packet) {
    if (packet != nullptr) {
        recovery_.mark_lost(*packet);
    } else if (connection_.state() == Connection::State::connected) {
        connection_.receive_queue().owe_sack();
        // The link may be just as full at every timeout.
        owes_probe_ = owes_probe_ || ack_in_batch_.is_probe;
        echo_ = std::max(echo_, ack_in_batch_.echo);
    }
    make_ready();
}

[[gnu::flatten]] bool Sender::apply_ack(Psn ack) {
    const std::uint32_t outstanding = recovery_.cost();
    const Time sent_at =
        has_bulk_ && outstanding != 0 ? recovery_.packets().front().sent_at : never;
    if (!recovery_.on_ack(ack)) {
        return false;
    }
    if (sent_at != never) [[unlikely]] {
        note_bulk_acked(outstanding - recovery_.cost(), sent_at);
    }
    queue_.complete(recovery_.acknowledged(), UCS_OK);
    on_progress();
    return true;
}

/// Packets of this cost have been acknowledged, and the oldest of them left at `sent_at`.
void Sender::note_bulk_acked(std::uint32_t cost, Time sent_at) {
    PathSelector& paths = connection_.peer()->paths();
    if (recovery_.carrier() == Carrier::bulk_path) {
        paths.bulk().note_streamed(cost);
    } else if (recovery_.carrier() == Carrier::datagrams) {
        const Time now = context_.clock.refresh();
        const Time since = std::max(sent_at + fast_links_rtt, std::exchange(bulk_acked_at_, now));
        if (paths.bulk().note_delivery(cost, now - since)) {
            paths.open_bulk_path(connection_.remote().token);
        }
    }
    if (recovery_.empty() && queue_.empty()) {
        has_bulk_ = false;
        recovery_.set_carrier(usual_carrier());
    }
}

void Sender::on_sack(const Header& header, const Sack& sack, Bytes ranges) {
    echo_ = header.ack_request ? sack.stamp : echo_;
    const std::uint32_t overflowed = recovery().on_sack(header.ack, sack, ranges);
    PathSelector& paths = connection_.peer()->paths();
    if (recovery_.has_bulk_path_stalled()) [[unlikely]] {
        paths.bulk().give_up();
    } else if (overflowed != 0 && has_bulk_ && paths.bulk().note_overflow(overflowed))
        [[unlikely]] {
        paths.open_bulk_path(connection_.remote().token);
    }
    on_progress();
}

void Sender::on_nack(Psn ack) {
    if (recovery().on_nack(ack)) {
        make_ready();
    }
}

void Sender::on_progress() {
    if (has_backlog()) {
        make_ready();
    }
    context_.pending.schedule(connection_.pending());
}

void Sender::flush(void* cookie) {
    if (cookie != nullptr) {
        queue().add_waiter(connection_.id(), cookie, false);
        lent_ = 0;  // The loans now wait for the flush's ACK.
    }
    if (std::exchange(flushed_, queue().flush_target()) != queue_.flush_target() &&
        connection_.state() == Connection::State::connected &&
        (!queue_.empty() || !recovery_.packets().back().requested_ack)) {
        if (is_interactive_ && queue_.empty() && !context_.may_user_sleep) {
            recovery_.probe_soon();
        } else {
            request_ack();
        }
    }
}

void Sender::request_ack() {
    must_request_ack_ = true;
    make_ready();
}

void Sender::copy_user_memory() {
    bool is_drained = false;
    for (List<TxPacket>* packets : {&recovery().packets(), &queue().packets()}) {
        for (TxPacket& packet : *packets) {
            if (!packet.is_zero_copy) {
                continue;
            }
            if (!std::exchange(is_drained, true)) {
                context_.link.drain();
            }
            BufferRef copy = context_.send_buffers.take(packet.body.size);
            packet.body.copy_to(copy->data());
            packet.buffer = std::move(copy);
            packet.use_storage(packet.body.size);
            packet.is_zero_copy = false;
        }
    }
}

void Sender::copy_loans() {
    lent_ = 0;
    if (!queue_.has_waiters()) {
        return;
    }
    if (attempt([this] { copy_user_memory(); })) {
        queue_.complete(queue_.next_psn(), UCS_OK);
    } else {
        must_request_ack_ = true;
    }
}

void Sender::cancel_waiters(ucs_status_t status) {
    queue().complete(queue_.next_psn(), status);
    queue_.set_flush_target(recovery_.acknowledged());
}

bool Sender::has_messages() {
    const auto is_message = [](const TxPacket& packet) {
        return carries_messages(packet.content.kind);
    };
    return std::ranges::any_of(recovery().packets(), is_message) ||
           std::ranges::any_of(queue().packets(), is_message);
}

bool Sender::on_timeout(Duration limit) {
    if (recovery().empty() && PacingTimer::is_armed()) {
        recovery_.restart_timer();  // All that is left waits for the pacer.
        return true;
    }
    if (PathSelector& paths = connection_.peer()->paths();
        has_bulk_ && recovery_.silence() == Duration{} && !queue_.empty() &&
        recovery_.is_rwnd_full() && paths.bulk().note_full_rwnd(recovery_.window())) {
        paths.open_bulk_path(connection_.remote().token);
    }
    const LossRecovery::Timeout timeout = recovery().on_timeout(limit);
    if (timeout == LossRecovery::Timeout::give_up) {
        return false;
    }
    // A probe could tell nothing new while all that is missing waits for the pacer.
    const bool awaits_pacer = PacingTimer::is_armed() && recovery_.in_flight() == 0;
    owes_probe_ = owes_probe_ || (timeout == LossRecovery::Timeout::probe && !awaits_pacer);
    make_ready();
    return true;
}

void Sender::on_path_changed() {
    recovery().set_carrier(usual_carrier());
    recovery_.on_path_changed();
    if (expects_answer()) {
        recovery_.restart_timer();
        make_ready();
    }
}

void Sender::on_bulk_path_closed() {
    if (recovery().carrier() == Carrier::bulk_path) {
        recovery_.set_carrier(usual_carrier());
        on_progress();
    }
}

/// The connection fails at its timer, which may have backed off far.
void Sender::on_peer_ended() {
    if (expects_answer()) {
        recovery_.restart_timer();
    }
}

void Sender::restart_timer(bool forgets_silence) {
    if (forgets_silence) {
        recovery().forget_silence();
    }
    recovery().restart_timer();
}

void Sender::discard_creq() {
    if (recovery().empty()) {
        count_in_flight(queue_.packets().front(), true);
    }
    recovery_.discard(context_.config.first_psn);
    recovery_.forget_silence();
}

void Sender::on_peer_gone() {
    recovery().resume();
    if (!recovery_.empty() && !has_unflushed() && queue_.empty()) {
        context_.link.drain();
        recovery_.discard(queue_.next_psn() - 1);
    }
}

void Sender::abort(ucs_status_t status) {
    context_.link.drain();
    queue().clear();
    recovery_.clear();
    cancel_waiters(status);
    PacketSource::unlink();
    recovery_.restart_timer();
}

void Sender::check_invariants() const {
    queue_.check_invariants();
    recovery_.check_invariants();
    if (connection_.has_failed()) {
        return invariant(queue_.empty() && recovery_.empty() && !queue_.has_waiters(),
                         "a failed connection has nothing to send or to wait for");
    }
    invariant(
        recovery_.next_psn() == (queue_.empty() ? queue_.next_psn() : queue_.packets().front().psn),
        "the send queue starts where the sent packets end");
    invariant(!recovery_.has_unapplied_ack() || (queue_.empty() && !queue_.has_waiters()),
              "an ACK stays unapplied only while nothing is queued and nobody waits");
    invariant(bundle_end_ == nullptr ||
                  (queue_.has_open_bundle() && !recovery_.is_paused() &&
                   bundle_limit_ <= std::to_address(queue_.bundle_space().end()) &&
                   buffer_left() >
                       context_.traits.byte_cost * (bundle_limit_ - queue_.bundle_space().data())),
              "the open bundle has the room that it is thought to have");
    invariant(is_ready() || PacingTimer::is_armed() || queue_.empty() || !recovery_.may_send_new(),
              "a sender that may send is on the ready list or waits for its pacing timer");
    invariant(!queue_.has_waiters() || queue_.flush_target() > recovery_.acknowledged(),
              "nobody waits for what is acknowledged");
}

}  // namespace ucshim::protocol

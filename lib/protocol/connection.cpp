#include "protocol/connection.hpp"

namespace ucshim::protocol {
namespace {

using namespace std::chrono_literals;

// What may be sent before the peer has advertised a window: about what Linux's default socket
// buffer of 208 KiB holds, once the kernel has charged its overhead.
constexpr std::uint32_t initial_rwnd = 128 << 10;

// A connection may outlive its linger timer, so a linger time of 0 must not make that fire
// endlessly.
constexpr Duration shortest_linger = 100ms;
// How long a closing interface waits without progress. Our own peers say when they shut down, so
// their silence means a pause of the link and is worth the whole timeout. Stock leaves without a
// word, so its silence usually means that it has gone.
constexpr Duration wait_for_stock = 2s;
// A peer that was killed says nothing either, but its host can. It is asked only after a few of its
// scheduler's ticks, in which a live peer would have answered.
constexpr Duration silence_worth_asking = 20ms;
// Far longer than a process waits for a core, or for a page from disk.
constexpr Duration silence_worth_telling = 5s;
// Three of the longest probe timeouts that a peer has by default.
constexpr Duration time_wait = 500ms;

}  // namespace

Connection::Connection(Context& context)
    : context_(context),
      receive_queue_(context.config.first_psn),
      saved_{context.config.first_psn,
             {{CongestionController::initial_packets * context.cost(ethernet_datagram)}}} {
    if (context.traits.format == Format::wide) {
        peer_kind_ = PeerKind::ucshim;
        receive_queue_.enable_sack();
        peer_max_datagram_ = UINT16_MAX;
        saved_.path.rwnd = initial_rwnd;
    }
}

Connection::~Connection() {
    if (has_attachment_) {
        context_.attachments.erase(this);
    }
    receive_queue_.clear(context_);
    if (sender_ != nullptr) {
        context_.senders.destroy(*sender_);
    }
}

Attachment& Connection::attach(std::unique_ptr<Attachment> attachment) {
    Attachment& attached = *(context_.attachments[this] = std::move(attachment));
    has_attachment_ = true;
    return attached;
}

Sender& Connection::start_sender() {
    return *(sender_ = &context_.senders.make(context_, *this, saved_));
}

Connection::Statistics Connection::statistics() const {
    const LossRecovery* const recovery = sender_ != nullptr ? &sender_->stale_recovery() : nullptr;
    const LossRecovery::PathState path = recovery != nullptr ? recovery->path() : saved_.path;
    return {path.rtt.estimate(), path.congestion.cwnd, path.rwnd,
            recovery != nullptr ? recovery->silence() : Duration{}};
}

Header Connection::header(Content content, Psn psn, bool requests_ack) const {
    const bool is_creq = content.kind == Kind::creq;
    return {.content = content,
            .ack_request = requests_ack && !is_creq,
            .destination = is_creq ? ConnectionId::none : remote_.id,
            .psn = psn,
            .ack = receive_queue_.last(),
            .nonce = remote_.nonce,
            .token = remote_.token};
}

std::uint32_t Connection::known_mtu() const {
    if (peer_->path().is_stream) [[unlikely]] {
        return max_gso_size;
    }
    // Without extensions, no message could be cut to fit anyway.
    return takes_extensions()
               ? std::min<std::uint32_t>(peer_->path().max_datagram, peer_max_datagram_)
               : context_.traits.max_datagram;
}

std::uint32_t Connection::mtu() const {
    return std::min(known_mtu(), peer_->paths().black_hole().limit(context_.clock.now()));
}

ucs_status_t Connection::flush(void* cookie) {
    if (state_ == State::reported) {
        return failure_status();
    }
    // A flush must not overtake the requests that are waiting to send.
    if (state_ == State::connecting || state_ == State::failed ||
        !context_.pending.is_first_in_line(*this)) {
        return UCS_ERR_NO_RESOURCE;
    }
    return wait_for_acks(cookie);
}

ucs_status_t Connection::cancel(void* cookie) {
    if (sender_ != nullptr) {
        sender_->copy_user_memory();
        sender_->cancel_waiters(UCS_ERR_CANCELED);
    }
    return wait_for_acks(cookie);
}

ucs_status_t Connection::check(void* cookie) {
    if (state_ == State::reported) {
        return failure_status();
    }
    if (state_ != State::connected) {
        return cookie == nullptr ? UCS_OK : UCS_ERR_NO_RESOURCE;
    }
    if (!sender().has_packets()) {
        send_keepalive();
    }
    if (cookie == nullptr) {
        return UCS_OK;
    }
    sender_->flush_covers_all();
    return wait_for_acks(cookie);
}

ucs_status_t Connection::wait_for_acks(void* cookie) {
    if (sender_ != nullptr && sender_->has_unflushed()) {
        sender_->flush(cookie);
    } else if (!context_.completions.has_due(id())) {
        return UCS_OK;
    } else if (cookie != nullptr) {
        context_.completions.add_due(id(), cookie);  // Behind those that are not yet taken.
    }
    return UCS_INPROGRESS;
}

/// Stock's form of it: a PUT of nothing to address 0.
void Connection::send_keepalive() {
    sender().enqueue_control(Kind::keepalive, bytes_of(std::uint64_t{0}));
}

std::optional<Payload> Connection::on_packet(const Header& header, Payload&& body, Caller caller,
                                             bool is_from_stream) {
    const Kind kind = header.content.kind;
    if (rounds_without_first_ != 0) [[unlikely]] {
        await_first_packet(header, caller);
    }
    if (!advance_handshake(header, body.bytes)) [[unlikely]] {
        ++context_.counters.drops;
        return std::nullopt;
    }
    note_heard();
    if (sender_ != nullptr && state_ == State::connected &&
        sender_->on_ack(header.ack, carries_messages(kind))) {
        is_confirmed_ = true;
        peer_->paths().on_progress(remote_.token, is_from_stream);
    }
    std::optional<Payload> whole;
    if (has_psn(kind)) [[likely]] {
        if (header.ack_request) {
            receive_queue_.owe_ack(context_);
        }
        if (refuses(kind)) [[unlikely]] {
            ++context_.counters.drops;
        } else {
            receive_queue_.on_packet(context_, header.content, header.psn, std::move(body), caller);
        }
    } else if (kind == Kind::subpacket) {
        whole = receive_queue_.on_subpacket(context_, header, body.bytes);
    } else {
        on_unsequenced(header, body.bytes);
    }
    act_on_received();
    return whole;
}

void Connection::on_unsequenced(const Header& header, Bytes body) {
    if (header.content.kind == Kind::sack) {
        const auto sack = load<Sack>(body.data());
        if (const Time echo{Duration(sack.echo)};
            sack.max_datagram < least_datagram || echo > context_.clock.now() || echo < Time{}) {
            ++context_.counters.drops;
        } else {
            sender().on_sack(header, sack, body.subspan(sizeof sack));
            peer_max_datagram_ = sack.max_datagram;
        }
    } else if (header.content.kind == Kind::nack && sender_ != nullptr) {
        sender_->on_nack(header.ack);
    }
    // Stock retransmits only after a NACK, so a gap that its probe reveals needs one too. It does
    // the same for us, so with a gap each way, answering its NACK would start an endless exchange.
    const bool shows_gap = peer_kind_ != PeerKind::ucshim && header.psn > receive_queue_.last() + 1;
    if (header.ack_request || (shows_gap && header.content.kind != Kind::nack)) {
        receive_queue_.owe_sack(shows_gap);
    }
}

bool Connection::refuses(Kind kind) {
    // If the peer of a closed pair goes on sending, it gets no ACK and times out, as with stock.
    if (is_paired_ && role_ == Role::closed) [[unlikely]] {
        return carries_messages(kind) || kind == Kind::keepalive;
    }
    // Stock would time out if it were held back, so its messages are always taken.
    if (!context_.deliveries.is_above_high_water() || peer_kind_ != PeerKind::ucshim ||
        !carries_messages(kind)) [[likely]] {
        return false;
    }
    if (!receive_queue_.is_paused()) {
        context_.paused.push_back(id());
    }
    receive_queue_.pause(context_.deliveries.is_full());
    return context_.deliveries.is_full();
}

void Connection::resume_peer() noexcept {
    if (!has_failed()) {
        receive_queue_.resume();
        act_on_received();
    }
}

/// Does what the ReceiveQueue cannot: closes, and sends ACKs.
void Connection::act_on_received() noexcept {
    if (!receive_queue_.owes_ack()) [[likely]] {
        return;
    }
    const ReceiveQueue::CloseSignals closes = receive_queue_.take_closes();
    if (closes.fin) [[unlikely]] {
        has_peer_finished_ = true;
        if (role_ == Role::passive) {
            start_lingering(Role::closed);
        }
        send_fin_if_closed();
    }
    if (closes.shutdown) [[unlikely]] {
        is_peer_gone_ = true;
        context_.pending.schedule(*this);
        if (sender_ != nullptr) {
            sender_->on_peer_gone();
        }
    }
    (void)attempt([this] { sender().make_ready(); });  // Or else the peer's next probe asks again.
}

bool Connection::on_timer() {
    if (receive_queue_.is_stuck()) [[unlikely]] {
        receive_queue_.accept_due(context_, Caller::background);
        act_on_received();
        sender_->restart_timer();
    } else if (sender_->expects_answer()) {
        on_unanswered();
    } else if (sender_->is_ready()) {
        sender_->restart_timer();
    } else if (is_obsolete()) {
        // If our last ACK is lost, the peer's probe must still find us. A pair's other end has
        // heard from our FIN that we take no more.
        if (has_failed() || is_paired_ || is_in_time_wait_) {
            return false;
        }
        is_in_time_wait_ = true;
        sender_->idle_for(time_wait);
    } else {
        saved_ = sender_->save();
        context_.senders.destroy(*std::exchange(sender_, nullptr));
    }
    return true;
}

void Connection::on_unanswered() {
    const LossRecovery& recovery = sender_->stale_recovery();
    const Settings::Ud& settings = context_.config.ud;
    PathSelector& paths = peer_->paths();
    if (is_peer_gone_) {
        return fail("has closed its interface before taking all our messages");
    }
    if (paths.liveness(remote_.token) == PathRace::Liveness::ended ||
        (context_.is_shutting_down && recovery.silence() > silence_worth_asking &&
         paths.path().is_refused())) {
        has_peer_ended_ = true;
        return fail("has ended: its host refuses us");
    }
    if (paths.liveness(remote_.token) == PathRace::Liveness::stopped &&
        recovery.silence() >= std::min(settings.timeout / 2, silence_worth_telling)) {
        sender_->forget_silence();
        context_.warnings.add(
            Warnings::Kind::peer_stopped,
            fmt::format("{} is stopped: its kernel answers, so we wait for it", paths.describe()));
    }
    // A connection that only the peer uses outlasts a peer that is cut off for a while.
    const bool serves_peer = role_ != Role::owned && !has_peer_finished_;
    if (!sender_->on_timeout(settings.timeout +
                             (serves_peer ? settings.linger_timeout : Duration{}))) {
        return fail(describe_silence());
    }
    paths.on_silence(recovery.silence(), recovery.rtt().estimate(), remote_.token);
}

/// Whether a connection with nothing outstanding is of no more use to either side.
bool Connection::is_obsolete() const {
    // A pair's closed end stays until it knows whether the peer would understand a FIN.
    const bool has_told_pair = is_paired_ && peer_kind_ != PeerKind::unknown;
    return role_ != Role::owned &&
           (is_over() || (role_ == Role::closed && (has_peer_finished_ || has_told_pair)));
}

bool Connection::on_linger_timer() {
    const bool was_heard = was_heard_lately_;
    start_lingering(role_);
    send_fin_if_closed();
    if (was_heard || (sender_ != nullptr && sender_->expects_answer())) {
        return true;
    }
    // Stock reuses its ids and checks nothing, so a keepalive could hit another connection there.
    if (peer_kind_ == PeerKind::ucshim && !is_in_time_wait_ && state_ == State::connected) {
        send_keepalive();
        return true;
    }
    receive_queue_.clear(context_);  // Stock was never told what we hold.
    return role_ != Role::closed;
}

void Connection::start_lingering(Role role) {
    role_ = role;
    was_heard_lately_ = false;
    context_.timers.set(
        static_cast<LingerTimer&>(*this),
        context_.clock.now() + std::max(context_.config.ud.linger_timeout, shortest_linger));
}

Connection::Closed Connection::close() noexcept {
    context_.pending.forget(*this);
    owner_ = nullptr;
    if (sender_ != nullptr) {
        was_closed_unflushed_ = sender_->has_unflushed();
        const bool is_copied = attempt([this] { sender_->copy_user_memory(); }).has_value();
        sender_->cancel_waiters(UCS_ERR_CANCELED);
        if (!is_copied) [[unlikely]] {
            return Closed::dropped;
        }
    }
    if (state_ == State::unconnected || has_failed()) {
        return Closed::finished;
    }
    context_.clock.read();
    start_lingering(Role::closed);
    (void)attempt([this] { sender(); });  // Its timer frees the connection when the time has come.
    send_fin_if_closed();
    return Closed::lingers;
}

/// If this finds no memory, the linger timer tries again.
void Connection::send_fin_if_closed() noexcept {
    if (role_ == Role::closed && state_ == State::connected && peer_kind_ == PeerKind::ucshim &&
        !has_sent_fin_ && is_peer_listening()) [[unlikely]] {
        has_sent_fin_ = attempt([this] { sender().enqueue_control(Kind::fin); }).has_value();
    }
}

/// The other end of a pair is freed as soon as its FIN is acknowledged.
bool Connection::is_peer_listening() const {
    return !is_peer_gone_ && !is_in_time_wait_ && !(is_paired_ && has_peer_finished_);
}

/// False if the user has cancelled what is unacknowledged, or the peer takes no more.
bool Connection::are_messages_wanted() {
    return is_peer_listening() && (sender_->has_unflushed() || was_closed_unflushed_);
}

void Connection::fail(std::string_view cause) {
    Sender& sender = this->sender();
    if (role_ != Role::owned || context_.is_shutting_down) {
        warn_of_abandoned(cause);
    }
    if (role_ == Role::owned) {
        context_.failures.emplace_back(id(), fmt::format("{} {}", peer_->describe(), cause));
    }
    state_ = State::failed;
    receive_queue_.clear(context_);
    sender.abort(failure_status());
}

void Connection::on_peer_restarted() {
    is_peer_gone_ = true;
    fail("has restarted");
}

void Connection::mark_reported() {
    state_ = State::reported;
    context_.pending.schedule(*this);
}

std::string Connection::describe_silence() const {
    const std::string_view remedy =
        context_.traits.format == Format::wide
            ? "check that it is running, and that firewalls pass UDP or TCP to its port "
              "(UCSHIM_UDP_PORT_RANGE picks the ports)"
            : "check that it is running, and that the fabric joins these two ports";
    const LossRecovery& recovery = sender_->stale_recovery();
    return fmt::format(
        "{} for {:.3g} s, through {} resends and probes (UCX_UD_TIMEOUT={:g}s); from {}, we tried "
        "{}; {}",
        was_heard_ ? "answered before, but has acknowledged nothing"
                   : "never answered, though we tried",
        in_seconds(recovery.silence()), recovery.attempts(), in_seconds(context_.config.ud.timeout),
        context_.config.name.describe(), peer_->paths().describe_tried(),
        was_heard_ ? "it has probably ended, or been cut off or stopped" : remedy);
}

void Connection::shut_down() {
    if (state_ != State::connected || !is_peer_listening()) {
        return;
    }
    if (sender_ != nullptr) {
        sender_->request_ack();
    }
    if (peer_kind_ == PeerKind::ucshim) {
        sender().enqueue_control(Kind::shutdown);
        sender_->restart_timer();
    }
}

void Connection::repeat_last_ack() {
    if (state_ == State::connected && (peer_kind_ != PeerKind::ucshim || is_in_time_wait_) &&
        was_heard_ && context_.clock.now() - peer_->heard_at() < context_.config.ud.timeout) {
        receive_queue_.owe_sack();
        act_on_received();
    }
}

Duration Connection::shutdown_wait() {
    if (!sender_->has_packets() || !is_peer_listening() || state_ != State::connected) {
        return {};
    }
    if (!are_messages_wanted() || !sender_->has_messages()) {
        return wait_for_control_packets;
    }
    const Duration timeout = context_.config.ud.timeout;
    return takes_extensions() && was_heard_ ? timeout : std::min(timeout, wait_for_stock);
}

void Connection::warn_of_abandoned(std::string_view cause) {
    if (sender_->has_messages()) {
        context_.warnings.add(
            are_messages_wanted() ? Warnings::Kind::abandoned_messages
                                  : Warnings::Kind::unwanted_messages,
            fmt::format("gave up on messages that were sent but not flushed: {} {}",
                        peer_->describe(), cause));
    }
}

void Connection::check_invariants() const {
    invariant((peer_ == nullptr) == (state_ == State::unconnected), "a connection has a peer");
    invariant(LingerTimer::is_linked() == (role_ != Role::owned),
              "a connection is held by its user or by its linger timer");
    invariant(role_ == Role::owned || Group::empty(), "only the user's connections have requests");
    invariant(state_ != State::connecting || sender_ != nullptr, "a CREQ is being retransmitted");
    receive_queue_.check_invariants();
    if (sender_ != nullptr) {
        sender_->check_invariants();
    }
}

}  // namespace ucshim::protocol

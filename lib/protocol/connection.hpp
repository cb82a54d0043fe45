#pragma once

#include "protocol/peer_table.hpp"
#include "protocol/receive_queue.hpp"
#include "protocol/sender.hpp"
#include "protocol/table_entry.hpp"

namespace ucshim::protocol {

/// Which implementation the peer runs, and so whether it understands our extensions.
enum class PeerKind : std::uint8_t { unknown, stock, ucshim };

/// One end of a reliable, ordered connection: its handshake, its close, and what the peer can do.
/// It has a ReceiveQueue, and a Sender while it is not idle.
///
/// The handshake is stock's. A CREQ makes a passive connection at the peer, which answers with a
/// CREP; a later connect from that side adopts it. When CREQs cross, each acknowledges the other
/// and both sides send a CREP. A *paired* connection has no handshake: the users exchange
/// addresses.
///
/// A connection that its user has closed still delivers what it had accepted, and still receives,
/// as in TCP's half-close. Between two of ours each side sends a FIN, and both are freed once both
/// have, after a short TIME_WAIT. Stock sends nothing, so there the connection lingers. A closing
/// interface sends a SHUTDOWN in sequence; its ACK proves that the peer has our last ACK, so that
/// nobody is left waiting.
///
/// Invariants: it has a peer unless it is unconnected; only the user holds a connection without a
/// linger timer, and only such a one has pending requests.
class Connection : public TableEntry, public Arbiter::Group, public LingerTimer {
public:
    enum class State : std::uint8_t {
        unconnected,  ///< Waits for the user to pair it.
        connecting,
        connected,
        failed,    ///< The user is still to be told.
        reported,  ///< Failed, and the user knows.
    };
    enum class Role : std::uint8_t {
        owned,    ///< The user holds it.
        passive,  ///< Made for a peer's CREQ.
        closed,   ///< The user has let go, but the peer may still need it.
    };

    explicit Connection(Context& context);
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection();

    State state() const { return state_; }
    Role role() const { return role_; }
    bool has_failed() const { return state_ >= State::failed; }
    ucs_status_t failure_status() const {
        return is_peer_gone_ ? UCS_ERR_CONNECTION_RESET : UCS_ERR_ENDPOINT_TIMEOUT;
    }
    /// Null while it is unconnected.
    Peer* peer() const { return peer_.get(); }
    PeerKind peer_kind() const { return peer_kind_; }
    Credentials credentials() const { return {context_.config.token, id(), nonce()}; }
    const Credentials& remote() const { return remote_; }
    /// The user's handle for it, if any.
    void* owner() const { return owner_; }
    void set_owner(void* owner) { owner_ = owner; }
    /// Few connections have one, so the context keeps it.
    Attachment* attachment() const {
        return has_attachment_ ? context_.attachments.find(this)->second.get() : nullptr;
    }
    Attachment& attach(std::unique_ptr<Attachment> attachment);
    Arbiter::Group& pending() { return *this; }
    ReceiveQueue& receive_queue() { return receive_queue_; }
    const ReceiveQueue& receive_queue() const { return receive_queue_; }
    /// Null while it is idle.
    Sender* active_sender() const { return sender_; }
    Sender& sender() { return sender_ != nullptr ? *sender_ : start_sender(); }

    /// For people. The windows are in units of cost, which on `udp` are about bytes.
    struct Statistics {
        Duration rtt;
        std::uint32_t cwnd;
        std::uint32_t rwnd;
        /// For how long an ACK has been overdue.
        Duration silence;
    };
    Statistics statistics() const;

    // Connecting.

    void connect(PeerRef peer, Token token);
    void pair(PeerRef peer, const Credentials& remote);
    /// Becomes the passive end for a CREQ.
    void accept(PeerRef peer, const Header& header, const Handshake& creq);
    /// For a CREQ that bears this connection's number.
    enum class CreqMatch { taken, ignored, from_another_process };
    CreqMatch on_creq(const Header& header, const Handshake& creq, std::uint32_t source,
                      Caller caller);
    void adopt();
    /// Whether the peer has acknowledged anything, and so is alive at its address.
    bool is_confirmed() const { return is_confirmed_; }

    // Sending.

    bool has_room() const { return !is_fenced_ && has_buffer_space(); }
    bool has_buffer_space() const {
        return state_ == State::connected && (sender_ == nullptr || sender_->has_room());
    }
    /// While it is set, the user's sends wait.
    void set_fenced(bool is_fenced) {
        if (is_fenced_ != is_fenced) {
            is_fenced_ = is_fenced;
            context_.pending.schedule(*this);
        }
    }
    /// UCS_OK if one message may be sent now; NO_RESOURCE if later; else why never.
    ucs_status_t admit() const {
        if (has_room() && context_.pending.is_first_in_line(*this)) [[likely]] {
            return UCS_OK;
        }
        return state_ == State::reported ? failure_status() : UCS_ERR_NO_RESOURCE;
    }
    /// Of the next packet to leave for the first time.
    Psn next_psn() const {
        return sender_ != nullptr ? sender_->stale_recovery().next_psn() : saved_.next_psn;
    }
    Header header(Content content, Psn psn, bool requests_ack) const;
    /// Bundles, fragments and subpackets wait for the peer's first SACK, which gives its MTU.
    bool takes_extensions() const { return peer_max_datagram_ != 0; }
    bool is_negotiating() const {
        return !takes_extensions() &&
               (peer_kind_ == PeerKind::ucshim ||
                (peer_kind_ == PeerKind::unknown && negotiation_probes_ != 0));
    }
    /// A probe goes along with a message, to find out what the peer is.
    void note_negotiation_probe() { negotiation_probes_ -= negotiation_probes_ != 0 ? 1 : 0; }
    /// The largest datagram to send. `known_mtu` leaves out what is only suspected.
    std::uint32_t mtu() const;
    std::uint32_t known_mtu() const;

    // What the user waits for; see Engine.

    ucs_status_t flush(void* cookie);
    ucs_status_t cancel(void* cookie);
    ucs_status_t check(void* cookie);
    /// A flush that need not wait its turn.
    ucs_status_t wait_for_acks(void* cookie);

    // Receiving.

    /// Whether a packet with this connection's id is credible. Widens the header's PSNs.
    bool authenticate(Format format, Header& header, std::uint32_t source) const {
        if (nonce() != header.nonce ||
            (state_ != State::connected && state_ != State::connecting) ||
            peer_->path().sender != source) {
            return false;
        }
        const Psn next = next_psn();
        if (format == Format::stock) {
            header.psn = receive_queue_.last().nearest(header.psn.low());
            header.ack = next.nearest(header.ack.low());
        }
        return header.ack < next;
    }
    /// Returns the packet that a subpacket has completed, if any.
    std::optional<Payload> on_packet(const Header& header, Payload&& body, Caller caller,
                                     bool is_from_stream);
    /// The short way for a message that requests no ACK: if it is the next in order, and the ACK in
    /// it can be applied later, gives it to `deliver`. False, with nothing changed, otherwise.
    template <class Deliver>
    bool accept_predicted(const Header& header, Arrival& arrival, std::size_t header_size,
                          Deliver&& deliver) {
        if (state_ != State::connected || role_ == Role::closed || is_half_open() ||
            !receive_queue_.is_predicted(header.psn) ||
            (sender_ != nullptr && !sender_->apply_ack_later(header.ack, !Group::empty())))
            [[unlikely]] {
            return false;
        }
        receive_queue_.accept(context_, {Kind::message, header.content.tag},
                              {std::move(arrival.buffer), arrival.bytes.subspan(header_size), true},
                              Caller::application, deliver);
        note_heard();
        return true;
    }
    /// Lets a peer go on that was asked to pause.
    void resume_peer() noexcept;

    // Timers. Each returns false if the connection is to be destroyed.

    bool on_timer();
    bool on_linger_timer();

    // Closing.

    enum class Closed { lingers, finished, dropped };
    /// `dropped` if there was no memory to copy the user's zero-copy messages.
    Closed close() noexcept;
    void fail(std::string_view cause);
    void on_peer_restarted();
    void mark_reported();
    /// Whether no new connection can be meant by its number any more.
    bool is_over() const { return has_failed() || is_peer_gone_; }
    /// Whether the peer has said that it will answer no further message.
    bool has_peer_left() const { return is_peer_gone_ || (is_paired_ && has_peer_finished_); }
    bool has_peer_ended() const { return has_peer_ended_; }
    bool has_peer_finished() const { return has_peer_finished_; }
    /// Sends the SHUTDOWN, or to a stock peer requests the last ACKs.
    void shut_down();
    /// Stock cannot confirm our last ACK, nor can a peer in TIME_WAIT, so it is repeated.
    void repeat_last_ack();
    /// How long a closing interface should wait without progress for this connection's sake.
    Duration shutdown_wait();
    /// For packets that carry no wanted message: several scheduler slices of a busy peer.
    static constexpr Duration wait_for_control_packets = std::chrono::milliseconds(100);
    /// If any messages are unacknowledged.
    void warn_of_abandoned(std::string_view cause);

    void check_invariants() const;

private:
    [[gnu::noinline]] Sender& start_sender();
    void send_handshake(Kind kind);
    void answer(const Header& header, const Handshake& creq);
    [[gnu::noinline]] bool on_crep(const Header& header, Bytes body);
    void establish(const Header& header, const Handshake& handshake);
    void establish(const Credentials& remote);
    bool lacks_first_packet() const;
    [[gnu::noinline]] void await_first_packet(const Header& header, Caller caller);
    void skip_creq(Caller caller);
    void learn_peer_kind(const Header& header);
    bool advance_handshake(const Header& header, Bytes body);
    void note_heard() {
        was_heard_ = was_heard_lately_ = true;
        peer_->note_heard(context_.clock.now());
    }

    [[gnu::noinline]] void on_unsequenced(const Header& header, Bytes body);
    bool refuses(Kind kind);
    void act_on_received() noexcept;

    void on_unanswered();
    void start_lingering(Role role);
    void send_keepalive();
    void send_fin_if_closed() noexcept;
    bool is_peer_listening() const;
    bool are_messages_wanted();
    bool is_obsolete() const;
    std::string describe_silence() const;

    Context& context_;
    void* owner_ = nullptr;
    PeerRef peer_;
    Sender* sender_ = nullptr;
    ReceiveQueue receive_queue_;
    Credentials remote_;
    Sender::Saved saved_;
    /// Stock gives out the same ids after a restart, so only this tells a new CREQ from a
    /// duplicate.
    std::uint32_t remote_pid_ = 0;
    /// From the peer's SACK; 0 until one has come.
    std::uint16_t peer_max_datagram_ = 0;

    State state_ = State::unconnected;
    Role role_ = Role::owned;
    PeerKind peer_kind_ = PeerKind::unknown;
    /// Probes left for learning whether the peer is ucshim; one of four survives 10% loss all but
    /// certainly. At 0 it is treated as stock, until it shows otherwise.
    std::uint8_t negotiation_probes_ : 4 = 4;
    /// How often stock has shown its second packet to be its oldest; 0 unless the first is missing.
    std::uint8_t rounds_without_first_ : 4 = 0;
    bool is_paired_ : 1 = true;
    bool is_confirmed_ : 1 = false;
    bool was_heard_ : 1 = false;
    bool was_heard_lately_ : 1 = false;  ///< Since the linger timer was set.
    bool was_closed_unflushed_ : 1 = false;
    bool has_sent_fin_ : 1 = false;
    bool has_peer_finished_ : 1 = false;
    bool is_peer_gone_ : 1 = false;
    bool is_in_time_wait_ : 1 = false;
    bool has_peer_ended_ : 1 = false;
    bool is_fenced_ : 1 = false;
    bool has_attachment_ : 1 = false;
};

}  // namespace ucshim::protocol

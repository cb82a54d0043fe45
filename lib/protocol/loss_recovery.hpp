#pragma once

#include <optional>

#include "protocol/context.hpp"
#include "protocol/pacer.hpp"

namespace ucshim::protocol {

/// One connection's packets that are sent and not yet acknowledged, and what their fate says about
/// the path.
///
/// Loss detection is RACK (RFC 8985): a packet is lost once one that was sent later, by more than
/// the reordering window, has arrived. Only packets sent once and probes count as evidence, since
/// a retransmission keeps its PSN. A SACKed packet is freed at once: our receivers never renege.
/// There is no reordering timer: the PTO does its job. The reordering window starts at zero and
/// grows to the reordering that is seen. Once D-SACKs show all retransmissions to have been
/// needless, the congestion window is restored.
///
/// The timer is a probe timeout (PTO; RFC 9002, 6.2), of about two RTTs but at least the
/// ProbeFloor, with exponential backoff. It sends an empty probe, not data: the peer is usually
/// just computing, and its SACK tells exactly what is missing. Handshake packets, which no probe
/// can precede, are retransmitted instead. A stock peer has no SACK: it discards what follows a gap
/// and sends a NACK, which gets go-back-N.
///
/// On a stream, TCP controls congestion and the receiver's buffer, so the window is fixed and
/// nothing is paced. Datagrams overtake what is on the BulkPath, so RACK leaves those packets
/// alone. They count as lost once probes are answered and they still do not arrive, which spares us
/// TCP's retransmission timeout of 200 ms.
///
/// The time without an answer is the sum of the PTOs that expired, not the time on the clock. So a
/// process that was stopped for an hour has waited for one PTO, and blames no peer.
///
/// Invariants: the packets are in PSN order, after `acknowledged` and before `next_psn`, and the
/// first follows `acknowledged` directly; the counts and costs are theirs; the timer is armed; an
/// ACK stays unapplied only while nothing is lost.
class LossRecovery {
public:
    /// What is worth keeping while the connection is idle.
    struct PathState {
        CongestionController::State congestion;
        RttEstimator rtt;
        /// The window that the peer has advertised.
        std::uint32_t rwnd = UINT32_MAX;
        /// The bandwidth-delay product: what is on the wire. That is not in the peer's buffer, so
        /// it adds to `rwnd`.
        std::uint32_t bdp = 0;
        /// RACK.reo_wnd.
        std::chrono::duration<std::uint32_t, std::micro> reordering_window{};
    };

    LossRecovery(Context& context, Timer& timer, Psn next, const PathState& path);
    LossRecovery(const LossRecovery&) = delete;
    LossRecovery& operator=(const LossRecovery&) = delete;
    ~LossRecovery() { clear(); }

    PathState path() const { return {congestion_.state(), rtt_, rwnd_, bdp_, reordering_window_}; }
    const RttEstimator& rtt() const { return rtt_; }
    Pacer& pacer() { return pacer_; }
    std::uint32_t window() const { return window_; }
    bool is_rwnd_full() const {
        return carrier_ == Carrier::datagrams && window_ < congestion_.cwnd() &&
               in_flight_ >= window_;
    }
    std::uint32_t in_flight() const { return in_flight_; }
    /// The last packet acknowledged in order.
    Psn acknowledged() const { return acknowledged_; }
    Psn next_psn() const { return next_psn_; }
    bool empty() const { return packets_.empty(); }
    bool has_lost() const { return lost_count_ != 0; }
    /// Of all packets, in flight or lost.
    std::uint32_t cost() const { return cost_; }
    /// The peer's application is behind, and it wants no new messages.
    bool is_paused() const { return is_paused_; }
    void resume() { is_paused_ = false; }
    const List<TxPacket>& packets() const { return packets_; }
    List<TxPacket>& packets() { return packets_; }

    // Sending.

    /// What packets go by from now on.
    enum class Carrier : std::uint8_t { datagrams, stream, bulk_path };
    Carrier carrier() const { return carrier_; }
    /// What is still on the BulkPath is lost when that is left.
    void set_carrier(Carrier carrier);
    bool has_bulk_path_stalled() const;

    /// The cost of a full datagram, by which the window grows in an RTT.
    void set_mss(std::uint32_t mss) { mss_ = mss; }
    /// Pacing has held a packet back.
    void note_limited() { is_cwnd_limited_ = is_cwnd_limited_ || pacer_.is_on(); }
    bool may_send_new() const {
        return !has_lost() && in_flight_ < window() &&
               next_psn_ - acknowledged_ <= context_.max_span;
    }
    /// Whether the next new packet must request an ACK: whenever a quarter of the window is in
    /// flight without a request, so that ACKs clock the sender, and at the window's end.
    bool should_request_ack(std::uint32_t cost) const {
        const std::uint32_t limit = window();
        return in_flight_ + cost >= limit || cost_since_ack_request_ + cost >= limit / 4 ||
               next_psn_ - acknowledged_ >= context_.max_span ||
               packets_since_ack_request_ >= context_.ack_interval;
    }
    /// Offers `retransmit` each lost packet that the window allows. Stops and returns false if that
    /// returns false.
    bool for_each_retransmission(const auto& retransmit) {
        for (auto next = packets_.begin(); has_lost() && next != packets_.end(); ++next) {
            // The oldest never waits: nothing else would open the window.
            if (next->is_lost && in_flight_ >= window() && next != packets_.begin()) {
                break;
            }
            if (next->is_lost && !retransmit(*next)) {
                return false;
            }
        }
        return true;
    }
    /// The next new packet, or a lost one, is about to go to the link.
    void count_in_flight(TxPacket& packet, bool requests_ack);
    /// The link has taken it.
    void on_sent(TxPacket& packet);
    /// Queues it for retransmission, without reducing cwnd.
    void mark_lost(TxPacket& packet);

    /// Retransmits everything, and starts to learn the path afresh (RFC 9000, 9.4).
    void on_path_changed();

    // Acknowledgements.

    /// True if it acknowledges something new.
    bool on_ack(Psn ack);
    /// Notes an ACK that has arrived, to be applied later, so that the message which carried it can
    /// be answered first. False if it has to be acted on now.
    bool apply_ack_later(Psn ack) {
        if (is_backing_off_) [[unlikely]] {
            return false;
        }
        if (ack <= unapplied_ack_) {
            return true;
        }
        // If a packet has requested this ACK, it has to time the RTT.
        if (has_lost() || packets_since_ack_request_ < span()) {
            return false;
        }
        unapplied_ack_ = ack;
        return true;
    }
    bool has_unapplied_ack() const { return unapplied_ack_ != acknowledged_; }
    /// To be passed to `on_ack`.
    Psn unapplied_ack() const { return unapplied_ack_; }
    /// After the `on_ack` of its header, whose cumulative ACK is `ack`. Returns the cost of the
    /// packets that an overflow at the receiver has dropped.
    std::uint32_t on_sack(Psn ack, const Sack& sack, Bytes ranges);
    /// True if it has marked everything lost.
    bool on_nack(Psn ack);
    /// Treats everything up to `psn` as acknowledged, and learns nothing from that.
    void discard(Psn psn);
    void clear();

    // The timer.

    enum class Timeout { probe, retransmit, give_up };
    /// Gives up after `limit` without an answer.
    Timeout on_timeout(Duration limit);
    void restart_timer();
    /// Unless an answer comes within two RTTs, whatever the ProbeFloor.
    void probe_soon();
    /// While nothing is outstanding.
    void arm_timer(Duration pto);
    void forget_silence() { silence_ = {}; }
    Duration pto() const { return pto_; }
    Duration silence() const { return silence_; }
    /// Probes and retransmissions during the silence.
    std::uint32_t attempts() const { return attempts_; }

    void check_invariants() const;

private:
    /// What one acknowledgement showed to have arrived.
    struct Acked {
        std::uint32_t cost = 0;
        /// Of the last such packet that was sent only once.
        std::optional<Time> sent_at;
        bool requested_ack = false;
        /// Of the first such packet.
        Time first_sent_at = never;
    };

    struct Losses {
        Time last_sent_at;
        std::uint32_t count = 0;
        std::uint32_t cost = 0;
    };

    std::uint32_t span() const { return next_psn_ - acknowledged_ - 1; }
    bool is_handshaking() const { return !empty() && is_handshake(packets_.front().content.kind); }
    Acked remove_up_to(Psn psn);
    Acked remove_ranges(Bytes ranges);
    void remove(TxPacket& packet, Acked& acked);
    void on_acked(const Acked& acked);
    void learn_from(const Acked& acked, Time now);
    void estimate_bdp(std::uint32_t acked, Duration rtt_sample);
    void note_answer_without_progress(Time probe_sent_at);
    Losses detect_loss(Psn limit, bool is_overflow);
    void on_loss(const Losses& losses);
    void reduce_window(CongestionController::Signal signal);
    void on_duplicates(unsigned count);
    void widen_reordering_window(Duration at_least);
    void update_window();

    Context& context_;
    Timer& timer_;
    CongestionController congestion_;
    RttEstimator rtt_;
    Pacer pacer_;
    std::uint32_t rwnd_;
    std::uint32_t bdp_;
    /// For datagrams, the lesser of cwnd and what the receiver allows.
    std::uint32_t window_ = 0;
    std::uint32_t mss_;

    List<TxPacket> packets_;
    Psn acknowledged_;
    /// Equal to `acknowledged_` unless an ACK waits to be applied.
    Psn unapplied_ack_;
    Psn next_psn_;
    std::uint32_t cost_ = 0;
    std::uint32_t in_flight_ = 0;
    std::uint32_t lost_count_ = 0;
    /// Sent since the last request for an ACK, and still unacknowledged.
    std::uint32_t cost_since_ack_request_ = 0;
    std::uint32_t packets_since_ack_request_ = 0;

    /// RACK.xmit_ts: the latest send time of anything that is known to have arrived.
    Time latest_acked_;
    decltype(PathState::reordering_window) reordering_window_;
    /// SACKs have left ranges out, so a late ACK need not mean a late packet.
    bool was_truncated_ = false;
    /// The window before its reductions, and how many of their retransmissions are not yet known to
    /// have been needless (RFC 3708).
    struct {
        CongestionController::State state;
        std::uint32_t retransmissions = 0;
        Time since;
    } undo_{};
    /// Losses of what was sent before this have already reduced the window.
    Time recovery_start_;
    /// Enough has been in flight for a larger window to be of use (RFC 9002, 7.8).
    bool is_cwnd_limited_ = false;
    /// A stock peer is being sent everything again, so its further NACKs are about the old round.
    bool is_going_back_ = false;
    bool is_paused_ = false;
    Carrier carrier_ = Carrier::datagrams;
    /// The probes that have been answered since the last progress, and when the first and the last
    /// of those answers came.
    struct {
        unsigned count = 0;
        Time first;
        Time last;
    } fruitless_probes_;

    bool is_backing_off_ = false;
    /// How often an answer without progress has ended the backoff.
    std::uint8_t backoff_resets_ = 0;
    std::uint32_t attempts_ = 0;
    Duration pto_{};
    Duration silence_{};
};

}  // namespace ucshim::protocol

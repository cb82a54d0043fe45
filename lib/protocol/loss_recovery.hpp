#pragma once

#include <optional>

#include "protocol/congestion_controller.hpp"
#include "protocol/context.hpp"
#include "protocol/rtt_estimator.hpp"

namespace ucshim::protocol {

/// One connection's packets that are sent and not yet acknowledged, and what their fate says about
/// the path.
///
/// Loss detection is RACK (RFC 8985): a packet is lost once one that was sent later, by more than
/// the reordering window, has arrived. Only packets sent once and probes count as evidence, since
/// a retransmission keeps its PSN. A SACKed packet is freed at once: our receivers never renege.
///
/// The timer is a probe timeout (PTO; RFC 9002, 6.2), of two RTTs with exponential backoff. It
/// sends an empty probe, not data: the peer is usually just computing, and its SACK tells exactly
/// what is missing. Handshake packets, which no probe can precede, are retransmitted instead. A
/// stock peer has no SACK: it discards what follows a gap and sends a NACK, which gets go-back-N.
///
/// The time without an answer is the sum of the PTOs that expired, not the time on the clock. So a
/// process that was stopped for an hour has waited for one PTO, and blames no peer.
///
/// Invariants: the packets are in PSN order, after `acknowledged` and before `next_psn`, and the
/// first follows `acknowledged` directly; the counts and costs are theirs; the timer is armed; an
/// ACK is deferred only while nothing is lost.
class LossRecovery {
public:
    /// What is worth keeping while the connection is idle.
    struct PathState {
        CongestionController congestion;
        RttEstimator rtt;
        /// The window that the peer has advertised.
        std::uint32_t rwnd = UINT32_MAX;
        /// RACK's reordering window, in quarters of an RTT.
        std::uint8_t reordering_steps = 0;
    };

    LossRecovery(Context& context, Timer& timer, Psn next, const PathState& path);
    LossRecovery(const LossRecovery&) = delete;
    LossRecovery& operator=(const LossRecovery&) = delete;
    ~LossRecovery() { clear(); }

    const PathState& path() const { return path_; }
    std::uint32_t window() const { return std::min(path_.congestion.cwnd(), path_.rwnd); }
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

    /// The cost of a full datagram, by which the window grows in an RTT.
    void set_mss(std::uint32_t mss) { mss_ = mss; }
    bool may_send_new() const {
        return !has_lost() && in_flight_ < window() &&
               next_psn_ - acknowledged_ <= context_.max_span;
    }
    /// Whether the next new packet must request an ACK: whenever a quarter of the window is in
    /// flight without a request, so that ACKs clock the sender, and at the window's end.
    bool should_request_ack(std::uint32_t cost) const {
        const std::uint32_t limit = window();
        return in_flight_ + cost >= limit || unrequested_cost_ + cost >= limit / 4 ||
               next_psn_ - acknowledged_ == context_.max_span ||
               unrequested_packets_ >= context_.ack_interval;
    }
    /// Offers `retransmit` each lost packet that the window allows. False as soon as that is, or if
    /// the link has handed packets back meanwhile.
    bool for_each_retransmission(const auto& retransmit) {
        for (auto next = packets_.begin(); has_lost(); ++next) {
            if (next == packets_.end()) {
                return false;
            }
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
    void launch(TxPacket& packet, bool requests_ack);
    /// The link has taken it.
    void on_sent(TxPacket& packet);
    /// Queues it for retransmission, at no cost to the window.
    void mark_lost(TxPacket& packet);

    // Acknowledgements.

    /// True if it acknowledges something new.
    bool on_ack(Psn ack);
    /// Notes an ACK for later, so that the message which carried it can be answered first. False if
    /// it has to be acted on now.
    bool defer_ack(Psn ack) {
        if (is_backing_off_) [[unlikely]] {
            return false;
        }
        if (ack <= deferred_ack_) {
            return true;
        }
        // If a packet has requested this ACK, it has to time the RTT.
        if (has_lost() || unrequested_packets_ < span()) {
            return false;
        }
        deferred_ack_ = ack;
        return true;
    }
    bool has_deferred_ack() const { return deferred_ack_ != acknowledged_; }
    /// To be passed to `on_ack`.
    Psn deferred_ack() const { return deferred_ack_; }
    /// After the `on_ack` of its header, whose cumulative ACK is `ack`.
    void on_sack(Psn ack, const Sack& sack, Bytes ranges);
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
    void forget_silence() { silence_ = {}; }
    Duration pto() const { return pto_; }
    Duration silence() const { return silence_; }
    /// Probes and retransmissions during the silence.
    std::uint32_t attempts() const { return attempts_; }

    void check_invariants() const;

private:
    /// What one acknowledgement showed to have arrived.
    struct Delivered {
        std::uint32_t cost = 0;
        /// Of the last such packet that was sent only once.
        std::optional<Time> sent_at;
        bool requested_ack = false;
    };

    std::uint32_t span() const { return next_psn_ - acknowledged_ - 1; }
    Delivered remove_up_to(Psn psn);
    Delivered remove_ranges(Bytes ranges);
    void remove(TxPacket& packet, Delivered& delivered);
    void on_delivered(const Delivered& delivered);
    void detect_loss(Psn limit);
    void on_loss(Time sent_at);
    void arm_timer(Duration pto);

    Context& context_;
    Timer& timer_;
    PathState path_;
    std::uint32_t mss_;

    List<TxPacket> packets_;
    Psn acknowledged_;
    /// Equal to `acknowledged_` unless an ACK is deferred.
    Psn deferred_ack_;
    Psn next_psn_;
    std::uint32_t cost_ = 0;
    std::uint32_t in_flight_ = 0;
    std::uint32_t lost_count_ = 0;
    /// Sent since the last request for an ACK, and still unacknowledged.
    std::uint32_t unrequested_cost_ = 0;
    std::uint32_t unrequested_packets_ = 0;

    /// RACK.xmit_ts: the latest send time of anything that is known to have arrived.
    Time latest_delivered_;
    /// Losses of what was sent before this have already reduced the window.
    Time recovery_start_;
    /// Enough has been in flight for a larger window to be of use (RFC 9002, 7.8).
    bool is_cwnd_limited_ = false;
    /// A stock peer is being sent everything again, so its further NACKs are about the old round.
    bool is_going_back_ = false;
    bool is_paused_ = false;

    bool is_backing_off_ = false;
    /// How often an answer without progress has ended the backoff.
    std::uint8_t backoff_resets_ = 0;
    std::uint32_t attempts_ = 0;
    Duration pto_{};
    Duration silence_{};
};

}  // namespace ucshim::protocol

#include "protocol/loss_recovery.hpp"

namespace ucshim::protocol {
namespace {

using namespace std::chrono_literals;

// As stock's first retransmission. A peer that is starting up is often slow to answer.
constexpr int ticks_before_handshake_retry = 3;
// For a network that has lost nothing so far. TCP, which udp replaces, waits a second.
constexpr int ticks_before_patient_retry = 20;
// At least this many probes precede giving up: even at 50% loss each way, all fail once in 10^15.
constexpr int least_attempts = 120;
// As stock's timer wheel, so that a path which heals is found soon whatever the timeout.
constexpr Duration longest_pto = 5s;
// A peer that answers but takes nothing must not be probed at full speed for ever. At 30% loss,
// this many retransmissions all fail once in 10^12.
constexpr std::uint8_t most_backoff_resets = 24;

// RFC 8985 bounds the reordering window by the RTT, but paths that differ by a queue reorder by
// more. Beyond this, waiting costs more than a needless retransmission does.
constexpr Duration most_reordering_beyond_rtt = 5ms;
// RFC 8985 resets the reordering window after 16 recoveries. Losing an eighth at each leaves about
// a tenth by then.
constexpr unsigned reordering_decay = 8;
// On a path this short, what is in transit counts against the receiver's buffer too. It then cannot
// overflow, even if the receiver stops reading.
constexpr Duration short_path = 100us;
// With the BDP on top, this keeps a stream busy. More would only wait in the sockets' buffers, and
// push the data out of the cache.
constexpr std::uint32_t stream_window = 1 << 20;
// A peer with many streams reads them in turn, and TCP's tail loss probe takes some milliseconds. A
// stream that needs longer for one packet is no faster than datagrams.
constexpr unsigned probes_that_show_a_stall = 3;
constexpr Duration shortest_stall = 8ms;
// A busy receiver may read a stream this much ahead of the datagrams in its socket.
constexpr Duration lead_of_stream = 2ms;

}  // namespace

LossRecovery::LossRecovery(Context& context, Timer& timer, Psn next, const PathState& path)
    : context_(context),
      timer_(timer),
      congestion_(path.congestion, context.cost(ethernet_datagram)),
      rtt_(path.rtt),
      rwnd_(path.rwnd),
      bdp_(path.bdp),
      mss_(context.cost(ethernet_datagram)),
      acknowledged_(next - 1),
      unapplied_ack_(acknowledged_),
      next_psn_(next),
      reordering_window_(path.reordering_window) {
    update_window();
    restart_timer();
}

void LossRecovery::update_window() {
    if (carrier_ != Carrier::datagrams) [[unlikely]] {
        window_ = stream_window + bdp_;
        pacer_ = {};
        return;
    }
    window_ = std::min<std::uint64_t>(congestion_.cwnd(), std::uint64_t{rwnd_} + bdp_);
    pacer_.update(congestion_, rtt_, mss_);
}

void LossRecovery::set_carrier(Carrier carrier) {
    if (std::exchange(carrier_, carrier) == Carrier::bulk_path) {
        for (TxPacket& packet : packets_) {
            if (packet.was_streamed) {
                mark_lost(packet);
            }
        }
    }
    fruitless_probes_ = {};
    update_window();
}

bool LossRecovery::has_bulk_path_stalled() const {
    return fruitless_probes_.count >= probes_that_show_a_stall &&
           fruitless_probes_.last - fruitless_probes_.first >= shortest_stall + 4 * rtt_.estimate();
}

/// Probes that a peer finds all at once count as one, since it has had only one look at the stream.
void LossRecovery::note_answer_without_progress(Time probe_sent_at) {
    auto& [count, first, last] = fruitless_probes_;
    if (empty() || !packets_.front().was_streamed ||
        probe_sent_at < std::max(packets_.front().sent_at, last)) {
        return;
    }
    last = context_.clock.now();
    first = count++ == 0 ? last : first;
}

void LossRecovery::count_in_flight(TxPacket& packet, bool requests_ack) {
    in_flight_ += packet.cost;
    if (packet.is_lost) [[unlikely]] {
        packet.is_lost = false;
        --lost_count_;
    } else {
        packets_.push_back(packet);
        ++next_psn_;
        cost_ += packet.cost;
        cost_since_ack_request_ += packet.cost;
        ++packets_since_ack_request_;
        // From here on packets request ACKs, which a larger window would spare them.
        is_cwnd_limited_ = is_cwnd_limited_ || in_flight_ >= window() / 4;
    }
    if (pacer_.is_on()) [[unlikely]] {
        pacer_.on_sent(packet.cost);
    }
    packet.requested_ack = requests_ack;
    packet.was_streamed = carrier_ == Carrier::bulk_path;
    if (requests_ack) {
        cost_since_ack_request_ = packets_since_ack_request_ = 0;
    }
}

void LossRecovery::on_sent(TxPacket& packet) {
    packet.sent_at = context_.clock.unique();
    // The timer may have expired while a handshake waited for its first turn.
    if (is_handshake(packet.content.kind) && (!is_backing_off_ || packet.transmissions == 0))
        [[unlikely]] {
        restart_timer();
    } else if (!is_backing_off_) [[likely]] {
        timer_.postpone(packet.sent_at + pto_);
    }
    if (packet.transmissions != 0) [[unlikely]] {
        ++context_.counters.retransmits;
        ++attempts_;
        packet.was_refused = false;
    }
    // At its limit the count alternates between odd and even, since Sender goes by its parity.
    packet.transmissions += packet.transmissions == UINT8_MAX ? -1 : 1;
}

void LossRecovery::mark_lost(TxPacket& packet) {
    if (!std::exchange(packet.is_lost, true)) {
        ++lost_count_;
        in_flight_ -= packet.cost;
    }
}

void LossRecovery::on_path_changed() {
    for (TxPacket& packet : packets_) {
        mark_lost(packet);
    }
    congestion_.restart();
    rtt_ = {};
    bdp_ = 0;
    undo_ = {};
    update_window();
}

bool LossRecovery::on_ack(Psn ack) {
    if (is_backing_off_) [[unlikely]] {
        context_.clock.refresh();
    }
    if (ack > acknowledged_) [[likely]] {
        is_going_back_ = false;
        on_acked(remove_up_to(ack));
        return true;
    }
    if (is_backing_off_ && !is_paused_ && backoff_resets_ < most_backoff_resets) {
        // The peer is back, so the next probe need not wait long.
        ++backoff_resets_;
        silence_ += pto_ - std::max(timer_.deadline() - context_.clock.now(), Duration{});
        restart_timer();
    }
    return false;
}

void LossRecovery::on_acked(const Acked& acked) {
    if (!is_backing_off_) [[likely]] {
        context_.probe_floor.on_ack();
    }
    // A prompt reply that acknowledges everything needs no clock: it could change no timer.
    if (!empty() || is_backing_off_ || is_cwnd_limited_ || acked.requested_ack ||
        2 * rtt_.estimate() > ProbeFloor::least || pto_ > ProbeFloor::least) [[unlikely]] {
        const Time now = context_.clock.refresh();
        if (acked.sent_at) {
            learn_from(acked, now);
        }
        restart_timer();
    }
    const Duration lead = carrier_ == Carrier::bulk_path ? lead_of_stream : Duration{};
    latest_acked_ = std::max(latest_acked_, acked.sent_at.value_or(Time{}) - lead);
    // What is acknowledged needs no request, or messages that cross would make them for ever.
    cost_since_ack_request_ = std::min(cost_since_ack_request_, in_flight_);
    packets_since_ack_request_ = std::min(packets_since_ack_request_, span());
    is_cwnd_limited_ = is_cwnd_limited_ && !empty();
    was_truncated_ = was_truncated_ && !empty();
    silence_ = {};
    attempts_ = backoff_resets_ = 0;
    fruitless_probes_.count = 0;
    context_.last_progress = context_.clock.now();
}

void LossRecovery::learn_from(const Acked& acked, Time now) {
    if (acked.first_sent_at < latest_acked_ && !was_truncated_ && carrier_ != Carrier::bulk_path)
        [[unlikely]] {
        // With a quarter to spare, since the next may be a little later still.
        widen_reordering_window((latest_acked_ - acked.first_sent_at) * 5 / 4);
    }
    // An ACK that we did not request came at the peer's leisure, so it is only an upper bound.
    const Duration sample = now - *acked.sent_at;
    if (acked.requested_ack || sample < rtt_.estimate()) {
        rtt_.add_sample(sample);
    }
    if (is_cwnd_limited_) {
        if (rtt_.min() > short_path) {
            estimate_bdp(acked.cost, sample);
        } else {
            bdp_ = 0;
        }
        if (*acked.sent_at > recovery_start_ && congestion_.cwnd() == window_) {
            congestion_.on_acked(acked.cost, mss_, rtt_, now);
        }
    }
    update_window();
}

void LossRecovery::estimate_bdp(std::uint32_t acked, Duration rtt_sample) {
    // By Little's law, the share of the flight that waits in no queue. BBR's gain of 5/4 lets it
    // grow.
    const std::int64_t flight = std::int64_t{in_flight_} + acked;
    const std::int64_t sample =
        flight * 5 / 4 * (rtt_.min() - short_path) / std::max(rtt_sample, rtt_.min());
    // The flight dips between bursts, so the estimate falls by at most an eighth in an RTT.
    bdp_ = std::max(sample, bdp_ - std::int64_t{bdp_} * acked / (8 * flight));
}

std::uint32_t LossRecovery::on_sack(Psn ack, const Sack& sack, Bytes ranges) {
    rwnd_ = std::max(sack.rwnd, 1U);
    if (std::exchange(is_paused_, sack.has(Sack::pause)) != sack.has(Sack::pause)) {
        restart_timer();
    }
    if (is_paused_) {
        forget_silence();
    }
    if (sack.duplicates != 0) {
        on_duplicates(sack.duplicates);
    }
    // A mark on what was sent before the last reduction is about the window before that.
    if (sack.has(Sack::ecn_echo) && latest_acked_ > recovery_start_) {
        undo_.retransmissions = 0;
        reduce_window(CongestionController::Signal::ecn);
    }
    was_truncated_ = was_truncated_ || sack.has(Sack::truncated);
    update_window();
    if (ack != acknowledged_) {
        return 0;  // It was overtaken, and its ranges are out of date.
    }
    if (!empty() && sack.reassembled < packets_.front().size(context_.traits.format)) {
        SubpacketOffset& progress = packets_.front().split_progress;
        progress = std::max(progress, sack.reassembled);
    }
    if (const Acked acked = remove_ranges(ranges); acked.cost != 0) {
        on_acked(acked);
    }
    if (const Time probe_sent_at{Duration(sack.echo)}; sack.echo != 0) {
        rtt_.add_sample(context_.clock.now() - probe_sent_at);
        latest_acked_ = std::max(latest_acked_, probe_sent_at);
    }
    if (sack.has(Sack::refusing)) {
        for (TxPacket& packet : packets_) {
            packet.was_refused = true;
            packet.was_streamed = false;  // It may have been dropped on arrival.
        }
        return 0;
    }
    if (sack.echo != 0) {
        note_answer_without_progress(Time(Duration(sack.echo)));
    }
    // If we had counted on the receiver to keep reading and it did not, the network is not at
    // fault.
    const bool is_overflow = sack.has(Sack::overflow) && window_ > rwnd_;
    const Losses losses =
        detect_loss(sack.has(Sack::truncated) && !ranges.empty()
                        ? ack.nearest(load<SackRange>(ranges.last<sizeof(SackRange)>().data()).last)
                        : next_psn_,
                    is_overflow);
    if (losses.count == 0) {
        return 0;
    }
    context_.probe_floor.reset();
    if (!is_overflow) {
        on_loss(losses);
    } else if (losses.last_sent_at > recovery_start_) {
        recovery_start_ = context_.clock.now();
        bdp_ -= bdp_ / 4;  // Takes back the gain of 5/4.
        update_window();
    }
    return is_overflow ? losses.cost : 0;
}

/// Among the packets before `limit`.
LossRecovery::Losses LossRecovery::detect_loss(Psn limit, bool is_overflow) {
    const Time threshold = latest_acked_ - Duration(reordering_window_);
    Losses losses;
    for (TxPacket& packet : packets_) {
        if (packet.psn >= limit) {
            break;
        }
        if (packet.is_lost || packet.was_streamed) {
            continue;
        }
        if (packet.sent_at < threshold) {
            mark_lost(packet);
            losses = {std::max(packet.sent_at, losses.last_sent_at), losses.count + 1,
                      losses.cost + packet.cost};
            packet.was_refused = packet.was_refused || is_overflow;
        } else if (packet.transmissions == 1) {
            break;  // All that follow were sent later still.
        }
    }
    return losses;
}

bool LossRecovery::on_nack(Psn ack) {
    if (is_going_back_ || empty() || ack != acknowledged_) {
        return false;
    }
    is_going_back_ = true;
    context_.probe_floor.reset();
    for (TxPacket& packet : packets_) {
        mark_lost(packet);
    }
    on_loss({packets_.front().sent_at, span()});
    return true;
}

void LossRecovery::on_loss(const Losses& losses) {
    if (losses.last_sent_at > recovery_start_) {
        // The duplicates of an earlier recovery may still be on their way, for as long as packets
        // can be reordered.
        const Time now = context_.clock.now();
        if (undo_.retransmissions == 0 ||
            now - undo_.since > 2 * rtt_.estimate() + most_reordering_beyond_rtt) {
            undo_ = {congestion_.state(), 0, now};
            reordering_window_ -= reordering_window_ / reordering_decay;
        }
        reduce_window(CongestionController::Signal::loss);
        undo_.retransmissions += losses.count;
    } else if (undo_.retransmissions != 0) {
        undo_.retransmissions += losses.count;
    }
}

void LossRecovery::reduce_window(CongestionController::Signal signal) {
    recovery_start_ = context_.clock.now();
    congestion_.on_congestion(signal, rtt_);
    update_window();
}

void LossRecovery::on_duplicates(unsigned count) {
    if (undo_.retransmissions == 0) {
        return;  // The network has duplicated them.
    }
    // RFC 8985 adds a quarter of the least RTT. Doubling as well learns long reordering in a few
    // rounds, but not beyond the time that the duplicates took to show.
    widen_reordering_window(std::min(context_.clock.now() - undo_.since,
                                     2 * Duration(reordering_window_) + rtt_.min() / 4 + 1us));
    undo_.retransmissions -= std::min(count, undo_.retransmissions);
    if (undo_.retransmissions == 0) {
        congestion_.undo(undo_.state);
    }
}

void LossRecovery::widen_reordering_window(Duration at_least) {
    reordering_window_ =
        std::max(reordering_window_, std::chrono::ceil<decltype(reordering_window_)>(std::min(
                                         at_least, rtt_.estimate() + most_reordering_beyond_rtt)));
}

void LossRecovery::discard(Psn psn) {
    remove_up_to(psn);
    restart_timer();
}

void LossRecovery::clear() {
    packets_.clear_and_dispose(context_.packets.disposer());
    cost_ = in_flight_ = lost_count_ = 0;
    is_paused_ = false;
}

LossRecovery::Acked LossRecovery::remove_up_to(Psn psn) {
    Acked acked;
    while (!empty() && packets_.front().psn <= psn) {
        remove(packets_.front(), acked);
    }
    // Past `psn` only if the peer's ACK lags behind its own earlier SACK ranges.
    unapplied_ack_ = acknowledged_ = (empty() ? next_psn_ : packets_.front().psn) - 1;
    return acked;
}

LossRecovery::Acked LossRecovery::remove_ranges(Bytes ranges) {
    Acked acked;
    // No honest range has the oldest packet, and keeping that one keeps the timer running.
    auto next = empty() ? packets_.end() : std::next(packets_.begin());
    for (; !ranges.empty(); ranges = ranges.subspan(sizeof(SackRange))) {
        const auto range = load<SackRange>(ranges.data());
        const Psn first = acknowledged_.nearest(range.first);
        const Psn last = acknowledged_.nearest(range.last);
        while (next != packets_.end() && next->psn <= last) {
            if (TxPacket& packet = *next++; packet.psn >= first) {
                remove(packet, acked);
            }
        }
    }
    return acked;
}

void LossRecovery::remove(TxPacket& packet, Acked& acked) {
    if (packet.is_lost) [[unlikely]] {
        --lost_count_;
    } else {
        in_flight_ -= packet.cost;
    }
    cost_ -= packet.cost;
    acked.cost += packet.cost;
    if (packet.transmissions == 1) [[likely]] {  // Karn's rule
        acked.first_sent_at = std::min(acked.first_sent_at, packet.sent_at);
        acked.sent_at = packet.sent_at;
        acked.requested_ack = packet.requested_ack;
    }
    context_.packets.destroy(packet);
}

LossRecovery::Timeout LossRecovery::on_timeout(Duration limit) {
    silence_ += pto_ + std::clamp(context_.clock.now() - timer_.deadline(), Duration{},
                                  context_.probe_floor.slack());
    if (silence_ >= limit) {
        return Timeout::give_up;
    }
    if (is_handshaking()) {
        mark_lost(packets_.front());
    } else {
        is_going_back_ = false;
        ++attempts_;
        context_.probe_floor.on_probe();
    }

    // Jitter keeps senders that lost their packets together from trying again together.
    const double jitter = std::uniform_real_distribution(0.875, 1.125)(context_.random);
    // In floating point, since the user's factor may be too large for a Duration.
    const std::chrono::duration<double, Duration::period> longer =
        pto_ * std::max(context_.config.ud.timer_backoff * jitter, 1.0);
    const Duration longest = std::max(std::min(limit / least_attempts, longest_pto), pto_);
    is_backing_off_ = true;
    arm_timer(std::min(longer < longest ? std::chrono::ceil<Duration>(longer) : longest,
                       limit - silence_));
    return is_handshaking() ? Timeout::retransmit : Timeout::probe;
}

void LossRecovery::restart_timer() {
    const Duration tick = context_.timer_tick;
    const Duration rtt = rtt_.estimate();
    const bool is_patient = context_.traits.has_candidates && !context_.probe_floor.has_seen_loss();
    const int ticks = is_patient ? ticks_before_patient_retry : ticks_before_handshake_retry;
    const Duration least = is_handshaking() ? ticks * tick : Duration{};
    is_backing_off_ = false;
    const Duration floor = carrier_ == Carrier::bulk_path
                               ? std::min(context_.probe_floor.get(), shortest_stall / 2)
                               : context_.probe_floor.get();
    arm_timer(std::max({rtt + std::min(rtt, tick), floor, least}));
}

void LossRecovery::probe_soon() {
    if (!is_backing_off_) {
        arm_timer(std::min(pto_, std::max(2 * rtt_.min(), ProbeFloor::least)));
    }
}

void LossRecovery::arm_timer(Duration pto) {
    pto_ = pto;
    context_.timers.set(timer_, context_.clock.now() + pto);
}

void LossRecovery::check_invariants() const {
    std::uint32_t cost = 0;
    std::uint32_t in_flight = 0;
    std::uint32_t lost = 0;
    Psn last = acknowledged_;
    for (const TxPacket& packet : packets_) {
        invariant(std::exchange(last, packet.psn) < packet.psn, "sent packets are in PSN order");
        invariant(packet.is_lost || packet.transmissions != 0, "a packet in flight has been sent");
        cost += packet.cost;
        in_flight += packet.is_lost ? 0 : packet.cost;
        lost += packet.is_lost ? 1 : 0;
        invariant(!packet.was_streamed || packet.is_lost || carrier_ == Carrier::bulk_path,
                  "nothing is awaited from a stream that has been left");
    }
    invariant(last < next_psn_ && unapplied_ack_ < next_psn_, "nothing unsent is acknowledged");
    invariant(empty() || packets_.front().psn == acknowledged_ + 1, "the oldest packet is kept");
    invariant(span() <= static_cast<std::uint32_t>(context_.max_span), "the span is bounded");
    invariant(cost == cost_ && in_flight == in_flight_ && lost == lost_count_,
              "the counts are those of the sent packets");
    invariant(timer_.is_armed(), "a sender's timer is armed");
    invariant(!has_unapplied_ack() || !has_lost(), "no ACK stays unapplied while a packet is lost");
}

}  // namespace ucshim::protocol

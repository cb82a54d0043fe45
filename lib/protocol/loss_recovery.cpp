#include "protocol/loss_recovery.hpp"

namespace ucshim::protocol {
namespace {

using namespace std::chrono_literals;

// Four RTTs of UDP on loopback. Below it, most probes would only find a peer about to answer.
constexpr Duration least_pto = 32us;
// Where probes keep finding nothing lost, peers are busy or waiting for a core, and answering slows
// them. The least PTO then doubles with each so many probes, up to 1 ms, a scheduler's time slice.
constexpr unsigned probes_per_doubling = 16;
constexpr unsigned most_doublings = 5;
// At least this many probes precede giving up: even at 50% loss each way, all fail once in 10^15.
constexpr int least_attempts = 120;
// As stock's timer wheel, so that a path which heals is found soon whatever the timeout.
constexpr Duration longest_pto = 5s;
// A peer that answers but takes nothing must not be probed at full speed for ever. At 30% loss,
// this many retransmissions all fail once in 10^12.
constexpr std::uint8_t most_backoff_resets = 24;

// So that a loss is followed by enough packets to reveal it.
constexpr std::uint32_t least_window_datagrams = 4;
// Two RTTs, beyond which the PTO would find the loss as soon.
constexpr std::uint8_t most_reordering_steps = 8;
// RFC 8985 resets the reordering window after 16 recoveries; this wears it down a step at a time.
constexpr unsigned recoveries_per_step = 8;

}  // namespace

LossRecovery::LossRecovery(Context& context, Timer& timer, Psn next, const PathState& path)
    : context_(context),
      timer_(timer),
      path_(path),
      mss_(context.cost(ethernet_datagram)),
      acknowledged_(next - 1),
      deferred_ack_(acknowledged_),
      next_psn_(next) {
    restart_timer();
}

void LossRecovery::launch(TxPacket& packet, bool requests_ack) {
    in_flight_ += packet.cost;
    if (packet.is_lost) [[unlikely]] {
        packet.is_lost = false;
        --lost_count_;
    } else {
        packets_.push_back(packet);
        ++next_psn_;
        cost_ += packet.cost;
        unrequested_cost_ += packet.cost;
        ++unrequested_packets_;
        is_cwnd_limited_ = is_cwnd_limited_ || in_flight_ >= window() / 4;
    }
    packet.requested_ack = requests_ack;
    if (requests_ack) {
        unrequested_cost_ = unrequested_packets_ = 0;
    }
}

void LossRecovery::on_sent(TxPacket& packet) {
    packet.sent_at = context_.clock.unique();
    if (!is_backing_off_) [[likely]] {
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

bool LossRecovery::on_ack(Psn ack) {
    if (is_backing_off_) [[unlikely]] {
        context_.clock.refresh();
    }
    if (ack > acknowledged_) [[likely]] {
        is_going_back_ = false;
        on_delivered(remove_up_to(ack));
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

void LossRecovery::on_delivered(const Delivered& delivered) {
    // A prompt reply that acknowledges everything needs no clock: it could change no timer.
    if (!empty() || is_backing_off_ || delivered.requested_ack ||
        2 * path_.rtt.estimate() > least_pto) [[unlikely]] {
        const Time now = context_.clock.refresh();
        // An ACK that we did not request came at the peer's leisure, so it is only an upper bound.
        if (delivered.sent_at &&
            (delivered.requested_ack || now - *delivered.sent_at < path_.rtt.estimate())) {
            path_.rtt.add_sample(now - *delivered.sent_at);
        }
        restart_timer();
    }
    if (is_cwnd_limited_ && delivered.sent_at && *delivered.sent_at > recovery_start_ &&
        path_.congestion.cwnd() < path_.rwnd) [[unlikely]] {
        path_.congestion.on_delivered(delivered.cost, mss_);
    }
    // What is acknowledged needs no request, or messages that cross would make them for ever.
    unrequested_cost_ = std::min(unrequested_cost_, in_flight_);
    unrequested_packets_ = std::min(unrequested_packets_, span());
    is_cwnd_limited_ = is_cwnd_limited_ && !empty();
    silence_ = {};
    attempts_ = backoff_resets_ = 0;
    context_.last_progress = context_.clock.now();
}

void LossRecovery::on_sack(Psn ack, const Sack& sack, Bytes ranges) {
    path_.rwnd = std::max(sack.rwnd, 1U);
    if (std::exchange(is_paused_, sack.has(Sack::pause)) != sack.has(Sack::pause)) {
        restart_timer();
    }
    if (is_paused_) {
        forget_silence();
    }
    if (sack.has(Sack::duplicate) && path_.reordering_steps < most_reordering_steps) {
        ++path_.reordering_steps;
    }
    if (ack != acknowledged_) {
        return;  // It was overtaken, and its ranges are out of date.
    }
    if (const Delivered delivered = remove_ranges(ranges); delivered.cost != 0) {
        on_delivered(delivered);
    }
    if (const Time probe_sent_at{Duration(sack.echo)}; sack.echo != 0) {
        path_.rtt.add_sample(context_.clock.now() - probe_sent_at);
        latest_delivered_ = std::max(latest_delivered_, probe_sent_at);
    }
    if (sack.has(Sack::refusing)) {
        for (TxPacket& packet : packets_) {
            packet.was_refused = true;
        }
    } else if (sack.has(Sack::truncated) && !ranges.empty()) {
        detect_loss(ack.nearest(load<SackRange>(ranges.last<sizeof(SackRange)>().data()).last));
    } else {
        detect_loss(next_psn_);
    }
}

/// Among the packets before `limit`.
void LossRecovery::detect_loss(Psn limit) {
    const Time threshold = latest_delivered_ - path_.rtt.estimate() * path_.reordering_steps / 4;
    std::optional<Time> latest_lost;
    for (TxPacket& packet : packets_) {
        if (packet.psn >= limit) {
            break;
        }
        if (packet.is_lost) {
            continue;
        }
        if (packet.sent_at < threshold) {
            mark_lost(packet);
            latest_lost = std::max(packet.sent_at, latest_lost.value_or(packet.sent_at));
        } else if (packet.transmissions == 1) {
            break;  // All that follow were sent later still.
        }
    }
    if (latest_lost) {
        on_loss(*latest_lost);
    }
}

bool LossRecovery::on_nack(Psn ack) {
    if (is_going_back_ || empty() || ack != acknowledged_) {
        return false;
    }
    is_going_back_ = true;
    for (TxPacket& packet : packets_) {
        mark_lost(packet);
    }
    on_loss(packets_.front().sent_at);
    return true;
}

void LossRecovery::on_loss(Time sent_at) {
    context_.fruitless_probes = 0;
    if (sent_at > recovery_start_) {
        recovery_start_ = context_.clock.now();
        if (path_.reordering_steps != 0 && context_.random() % recoveries_per_step == 0) {
            --path_.reordering_steps;
        }
        path_.congestion.on_congestion(least_window_datagrams * context_.cost(ethernet_datagram));
    }
}

void LossRecovery::discard(Psn psn) {
    remove_up_to(psn);
}

void LossRecovery::clear() {
    packets_.clear_and_dispose(context_.packets.disposer());
    cost_ = in_flight_ = lost_count_ = 0;
    is_paused_ = false;
}

LossRecovery::Delivered LossRecovery::remove_up_to(Psn psn) {
    Delivered delivered;
    while (!empty() && packets_.front().psn <= psn) {
        remove(packets_.front(), delivered);
    }
    // Past `psn` only if the peer's ACK lags behind its own earlier SACK ranges.
    deferred_ack_ = acknowledged_ = (empty() ? next_psn_ : packets_.front().psn) - 1;
    return delivered;
}

LossRecovery::Delivered LossRecovery::remove_ranges(Bytes ranges) {
    Delivered delivered;
    // No honest range has the oldest packet, and keeping that one keeps the timer running.
    auto next = empty() ? packets_.end() : std::next(packets_.begin());
    for (; !ranges.empty(); ranges = ranges.subspan(sizeof(SackRange))) {
        const auto range = load<SackRange>(ranges.data());
        const Psn first = acknowledged_.nearest(range.first);
        const Psn last = acknowledged_.nearest(range.last);
        while (next != packets_.end() && next->psn <= last) {
            if (TxPacket& packet = *next++; packet.psn >= first) {
                remove(packet, delivered);
            }
        }
    }
    return delivered;
}

void LossRecovery::remove(TxPacket& packet, Delivered& delivered) {
    if (packet.is_lost) [[unlikely]] {
        --lost_count_;
    } else {
        in_flight_ -= packet.cost;
    }
    cost_ -= packet.cost;
    delivered.cost += packet.cost;
    if (packet.transmissions == 1) [[likely]] {  // Karn's rule
        latest_delivered_ = std::max(latest_delivered_, packet.sent_at);
        delivered.sent_at = packet.sent_at;
        delivered.requested_ack = packet.requested_ack;
    }
    context_.packets.destroy(packet);
}

LossRecovery::Timeout LossRecovery::on_timeout(Duration limit) {
    silence_ += pto_;
    if (silence_ >= limit) {
        return Timeout::give_up;
    }
    const bool is_handshaking = !empty() && is_handshake(packets_.front().content.kind);
    if (is_handshaking) {
        mark_lost(packets_.front());
    } else {
        is_going_back_ = false;
        ++attempts_;
        context_.fruitless_probes =
            std::min(context_.fruitless_probes + 1, most_doublings * probes_per_doubling);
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
    return is_handshaking ? Timeout::retransmit : Timeout::probe;
}

void LossRecovery::restart_timer() {
    const Duration least = least_pto * (1U << (context_.fruitless_probes / probes_per_doubling));
    is_backing_off_ = false;
    arm_timer(std::clamp(context_.config.ud.timer_tick, least_pto,
                         std::max(2 * path_.rtt.estimate(), least)));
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
    }
    invariant(last < next_psn_ && deferred_ack_ < next_psn_, "nothing unsent is acknowledged");
    invariant(empty() || packets_.front().psn == acknowledged_ + 1, "the oldest packet is kept");
    invariant(span() <= static_cast<std::uint32_t>(context_.max_span), "the span is bounded");
    invariant(cost == cost_ && in_flight == in_flight_ && lost == lost_count_,
              "the counts are those of the sent packets");
    invariant(timer_.is_armed(), "a sender's timer is armed");
    invariant(!has_deferred_ack() || !has_lost(), "no ACK is deferred while a packet is lost");
}

}  // namespace ucshim::protocol

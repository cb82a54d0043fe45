#include "protocol/congestion_controller.hpp"

#include <cmath>

namespace ucshim::protocol {
namespace {

// RFC 9438, sections 5.1, 4.6 and 4.3.
constexpr double cubic_c = 0.4;
constexpr double beta = 0.7;
constexpr double reno_alpha = 3 * (1 - beta) / (1 + beta);

constexpr double largest_window = 1U << 30;
// The least window while the RTT shows no queue: enough packets for those after a loss to reveal
// it.
constexpr std::uint32_t least_packets = 4;
// The least window while it shows one allows 64 senders for each packet that the path and its queue
// hold.
constexpr std::uint32_t most_rtts_per_packet = 64;

}  // namespace

void CongestionController::on_acked(std::uint32_t acked, std::uint32_t mss, const RttEstimator& rtt,
                                    Time now) {
    const double window = cwnd();
    if (in_slow_start()) {
        state_.cwnd = static_cast<std::uint32_t>(std::min(window + acked, largest_window));
        return;
    }
    if (epoch_ == Time{}) {
        epoch_ = now;
        w_est_ = window;
        state_.w_max = std::max(state_.w_max, cwnd());
        k_ = static_cast<float>(std::cbrt((state_.w_max - window) / mss / cubic_c));
    }

    // The RTTs' worth of growth that this ACK earns. At a small window W, Reno loses 2/W² of its
    // packets, which is all of them below 1.4. Scaled by (W/10)^1.5 that is 7%/√W, and smaller
    // windows still grow faster than larger ones, so flows converge to equal shares.
    double rtts = acked / window * growth_near_congestion(rtt);
    // Marks cost no packet, and come to all flows at once, so with ECN the scaling starts later.
    if (const double share =
            window / ((was_marked_ ? least_packets : initial_packets) * least_mss_);
        share < 1 && (was_marked_ || rtt.shows_queue())) {
        rtts *= share * std::sqrt(share);
    }
    rtts = std::min(rtts, 1.0);

    // As in Linux, whose flows we have to be fair to, the slope stays the same above the last
    // maximum.
    w_est_ += reno_alpha * mss * rtts;
    const double t = in_seconds(now - epoch_ + rtt.estimate()) - k_;
    const double target =
        std::clamp(state_.w_max + cubic_c * t * t * t * mss, window, 1.5 * window);
    state_.cwnd = static_cast<std::uint32_t>(
        std::min(std::max(w_est_, window + (target - window) * rtts), largest_window));
}

/// From 1 while the queue is at most 40% full, down to a least share at 80%. Those shares were
/// measured: beside one CUBIC flow, each then gets about half of the link.
double CongestionController::growth_near_congestion(const RttEstimator& rtt) const {
    // Less may be the hosts' own batching, and random loss would then halve the rate.
    constexpr Duration least_delay = std::chrono::microseconds(500);
    if (max_queueing_delay_ < std::max(least_delay, rtt.min())) {
        return 1;
    }
    const double fullness = in_seconds(rtt.queueing_delay()) / in_seconds(max_queueing_delay_);
    return std::lerp(1.0, was_marked_ ? 1.0 / 3 : 1.0 / 6,
                     std::clamp((fullness - 0.4) / (0.8 - 0.4), 0.0, 1.0));
}

void CongestionController::on_congestion(Signal signal, const RttEstimator& rtt) {
    // An outlier is forgotten in a few dozen reductions.
    max_queueing_delay_ = std::max(rtt.queueing_delay(), max_queueing_delay_ * 15 / 16);
    was_marked_ = signal == Signal::ecn;
    const std::uint32_t least = was_marked_ || rtt.shows_queue()
                                    ? least_mss_ / most_rtts_per_packet
                                    : std::min(cwnd(), least_packets * least_mss_);
    // Fast convergence (4.7): a flow that is losing ground leaves room for a newcomer.
    state_.w_max =
        cwnd() < state_.w_max ? static_cast<std::uint32_t>(cwnd() * (1 + beta) / 2) : cwnd();
    state_.cwnd = std::max(static_cast<std::uint32_t>(cwnd() * beta), least);
    epoch_ = {};
}

void CongestionController::undo(State earlier) {
    state_ = {std::max(earlier.cwnd, cwnd()), earlier.w_max};
    epoch_ = {};
}

}  // namespace ucshim::protocol

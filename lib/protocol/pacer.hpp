#pragma once

#include <cmath>
#include <cstdint>
#include <utility>

#include "protocol/congestion_controller.hpp"

namespace ucshim::protocol {

/// Spreads a window over an RTT with a token bucket (RFC 9002, 7.7). It is off where a window is
/// over in less time than a timer takes: on a short path, unless the window is under two packets.
class Pacer {
public:
    bool is_on() const { return rate_ != 0; }

    /// After the window or the RTT has changed. `mss` is the cost of a full packet.
    void update(const CongestionController& congestion, const RttEstimator& rtt,
                std::uint32_t mss) {
        // A long RTT may only mean a busy peer, so it counts only once congestion has shown.
        const Duration period = congestion.is_small() ? rtt.estimate() : rtt.min();
        const bool is_tiny = congestion.cwnd() < 2 * mss && congestion.is_small();
        if (period < 2 * burst_time && !is_tiny) [[likely]] {
            rate_ = 0;
            return;
        }
        // The RFC's and Linux's gains, which keep the window, and not the pacer, the limit.
        const float gain = congestion.in_slow_start() ? 2 : 1.25;
        rate_ = gain * static_cast<float>(congestion.cwnd()) / static_cast<float>(period.count());
        const auto in_burst_time = rate_ * static_cast<float>(burst_time.count());
        const auto packet = static_cast<float>(mss);
        burst_ = is_tiny ? std::min(in_burst_time, packet)
                 : congestion.is_small()
                     ? in_burst_time
                     : std::max(in_burst_time, CongestionController::initial_packets * packet);
    }

    /// The cost that may be sent now. A packet may leave while this is above zero.
    std::int64_t budget(Time now) {
        tokens_ = std::min(
            tokens_ + rate_ * static_cast<float>((now - std::exchange(filled_at_, now)).count()),
            burst_);
        return static_cast<std::int64_t>(std::ceil(tokens_));
    }
    void on_sent(std::uint32_t cost) { tokens_ -= static_cast<float>(cost); }
    /// When the bucket will be half full, so that a timer that is a little late loses nothing.
    Time next_burst() const {
        return filled_at_ + Duration(static_cast<Duration::rep>((burst_ / 2 - tokens_) / rate_));
    }

private:
    /// Ten times Linux's timer slack.
    static constexpr Duration burst_time = std::chrono::microseconds(500);

    /// In cost per tick of the clock.
    float rate_ = 0;
    float burst_ = 0;
    float tokens_ = 0;
    Time filled_at_;
};

}  // namespace ucshim::protocol

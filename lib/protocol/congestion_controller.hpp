#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

namespace ucshim::protocol {

/// Slow start and Reno's congestion avoidance (RFC 5681), with CUBIC's decrease (RFC 9438, 4.6).
/// Amounts are in units of cost.
class CongestionController {
public:
    explicit CongestionController(std::uint32_t initial) : cwnd_(initial) {}

    std::uint32_t cwnd() const { return cwnd_; }

    void on_delivered(std::uint32_t delivered, std::uint32_t mss) {
        const std::uint64_t gain =
            cwnd_ < ssthresh_ ? delivered : std::uint64_t{mss} * delivered / cwnd_ + 1;
        cwnd_ = static_cast<std::uint32_t>(std::min<std::uint64_t>(cwnd_ + gain, largest));
    }

    void on_congestion(std::uint32_t least) { cwnd_ = ssthresh_ = std::max(cwnd_ / 10 * 7, least); }

private:
    static constexpr std::uint32_t largest = 1U << 30;

    std::uint32_t cwnd_;
    std::uint32_t ssthresh_ = std::numeric_limits<std::uint32_t>::max();
};

}  // namespace ucshim::protocol

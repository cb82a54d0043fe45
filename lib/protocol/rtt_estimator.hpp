#pragma once

#include <algorithm>
#include <cstdint>

#include "base/time.hpp"

namespace ucshim::protocol {

/// The RTT to a peer that is polling. Unlike TCP's, our ACKs come from user space, so most long
/// samples only mean that the peer was computing. Hence the estimate falls fast, and rises by RFC
/// 6298's gain of 1/8 with samples capped at twice the estimate. Erring low is cheap: an early
/// timeout sends a probe, never data.
class RttEstimator {
public:
    Duration estimate() const { return std::chrono::nanoseconds(nanoseconds_); }

    void add_sample(Duration sample) {
        const std::int64_t was = nanoseconds_;
        const std::int64_t is = std::chrono::nanoseconds(sample).count();
        const std::int64_t next = is < was ? (was + 3 * is) / 4 : was + std::min(is - was, was) / 8;
        nanoseconds_ = static_cast<std::uint32_t>(std::clamp(next, shortest, longest));
    }

private:
    static constexpr std::int64_t shortest = 1'000;
    static constexpr std::int64_t longest = 1'000'000'000;

    /// Until the first sample: above any RTT within a data centre.
    std::uint32_t nanoseconds_ = 1'000'000;
};

}  // namespace ucshim::protocol

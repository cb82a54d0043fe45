#pragma once

#include <algorithm>
#include <cstdint>

#include "base/time.hpp"

namespace ucshim::protocol {

/// The RTT to a peer that is polling. Unlike TCP's, our ACKs come from user space, so most long
/// samples only mean that the peer was computing. Hence the estimate falls fast, by 3/4 of the
/// difference, and rises by RFC 6298's gain of 1/8 with samples capped at twice the estimate.
/// Erring low is cheap: an early timeout sends a probe, never data.
class RttEstimator {
public:
    Duration estimate() const { return Nanoseconds(estimate_); }
    /// The RTT with no queue. Zero until the first sample.
    Duration min() const { return Nanoseconds(min_); }
    Duration queueing_delay() const { return min_ != 0 ? estimate() - min() : Duration{}; }

    /// Whether packets wait in a queue, which tells congestion from random loss, as in TCP Veno.
    bool shows_queue() const {
        // What scheduling and batching add on an idle path.
        constexpr Duration noise = std::chrono::microseconds(50);
        return queueing_delay() > std::max(min() / 2, noise);
    }

    void add_sample(Duration duration) {
        const auto sample = static_cast<std::uint32_t>(
            std::clamp<std::int64_t>(Nanoseconds(duration).count(), shortest, longest));
        if (min_ == 0) [[unlikely]] {
            min_ = estimate_ = sample;
        } else if (sample < estimate_) {
            estimate_ -= (estimate_ - sample) / 4 * 3;
            min_ = std::min(min_, sample);
        } else {
            estimate_ += std::min(sample - estimate_, estimate_) / 8;
        }
    }

private:
    using Nanoseconds = std::chrono::nanoseconds;

    /// Below any round trip through two hosts, and within what 32 bits hold when doubled.
    static constexpr std::int64_t shortest = 1'000;
    static constexpr std::int64_t longest = 1'000'000'000;

    /// Until the first sample: above any RTT within a data centre.
    std::uint32_t estimate_ = 1'000'000;
    std::uint32_t min_ = 0;
};

}  // namespace ucshim::protocol

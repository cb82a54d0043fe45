#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

#include "base/time.hpp"

namespace ucshim::protocol {

/// Slow start, then one datagram more per round trip, and CUBIC's 30% less per round with a loss.
/// Amounts are in the link's units of cost.
class CongestionWindow {
public:
    explicit CongestionWindow(std::uint32_t initial) : size_(initial) {}

    std::uint32_t size() const { return size_; }

    void grow(std::uint32_t delivered, std::uint32_t datagram) {
        const std::uint64_t gain =
            size_ < threshold_ ? delivered : std::uint64_t{datagram} * delivered / size_ + 1;
        size_ = static_cast<std::uint32_t>(std::min<std::uint64_t>(size_ + gain, largest));
    }

    void shrink(std::uint32_t least) { size_ = threshold_ = std::max(size_ / 10 * 7, least); }

private:
    static constexpr std::uint32_t largest = 1U << 30;

    std::uint32_t size_;
    std::uint32_t threshold_ = std::numeric_limits<std::uint32_t>::max();
};

/// The round trip to a peer that is paying attention. Most long samples only mean that its
/// application was computing, so the estimate falls fast and rises slowly. Erring low is cheap:
/// an early timer sends a probe, never data.
class RoundTrip {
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

    std::uint32_t nanoseconds_ = 1'000'000;
};

/// Divides our receive buffer among the peers that are sending in bulk, so that together they
/// cannot overflow it. A peer counts during the period in which it asked for an acknowledgement,
/// and the next. One that has had no need to ask keeps its last grant.
class ReceiveShare {
public:
    /// Marks the period in which a peer was last counted.
    enum class Period : std::uint16_t {};

    void count(Period& last_counted, Time now) {
        if (now - started_ > period_length) {
            previous_senders_ = now - started_ > 8 * period_length ? 0 : senders_;
            senders_ = 0;
            started_ = now;
            ++period_;
        }
        if (std::exchange(last_counted, Period{period_}) != Period{period_}) {
            ++senders_;
        }
    }

    std::uint32_t of(std::size_t capacity) const {
        return static_cast<std::uint32_t>(capacity / std::max({senders_, previous_senders_, 1U}));
    }

private:
    static constexpr Duration period_length = std::chrono::milliseconds(20);

    Time started_;
    std::uint16_t period_ = 1;
    unsigned senders_ = 0;
    unsigned previous_senders_ = 0;
};

}  // namespace ucshim::protocol

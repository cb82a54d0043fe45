#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/time.hpp"

namespace ucshim::protocol {

/// Divides the interface's one receive buffer among the connections that are sending in bulk, so
/// that together they cannot overflow it. Each share is advertised as a receive window (rwnd). A
/// connection counts during the period in which it requested an ACK, and the next. An idle one
/// keeps its last window, so senders that all start at once can still overflow the buffer, for one
/// round trip.
class FlowControl {
public:
    /// Marks the period in which a connection was last counted.
    enum class Period : std::uint16_t {};

    void count_sender(Period& last_counted, Time now) {
        if (now - started_ > period_length) {
            previous_senders_ = now - started_ > periods_remembered * period_length ? 0 : senders_;
            senders_ = 0;
            started_ = now;
            ++period_;
        }
        if (std::exchange(last_counted, Period{period_}) != Period{period_}) {
            ++senders_;
        }
    }

    std::uint32_t share_of(std::size_t capacity) const {
        return static_cast<std::uint32_t>(capacity / std::max({senders_, previous_senders_, 1U}));
    }

    /// Whether the link's count of overflows has moved lately.
    bool has_overflowed(std::uint64_t overflows, Time now) {
        if (std::exchange(overflows_, overflows) != overflows) {
            overflowed_at_ = now;
        }
        return now - overflowed_at_ < period_length;
    }

private:
    /// Several scheduler slices, so that a sender that waits for a core still counts.
    static constexpr Duration period_length = std::chrono::milliseconds(20);
    /// The receiver may have waited for a core too, behind this many other ranks.
    static constexpr int periods_remembered = 8;

    std::uint64_t overflows_ = 0;
    Time overflowed_at_;
    Time started_;
    std::uint16_t period_ = 1;
    unsigned senders_ = 0;
    unsigned previous_senders_ = 0;
};

}  // namespace ucshim::protocol

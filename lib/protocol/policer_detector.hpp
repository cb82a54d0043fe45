#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/time.hpp"

namespace ucshim::protocol {

/// Finds a network that polices UDP to a trickle but lets TCP pass. Small tests get through a
/// policer, so only the traffic can show one: as in BBR, by a fifth of the packets being lost in
/// two intervals in a row, although the window has been reduced.
///
/// Datagram paths are then held down for a while. Loss may have other causes, which hurt a stream
/// more. So a stream that falls silent ends the hold-down, and none begins for as long as it would
/// have lasted. Each hold-down is twice as long as the last.
class PolicerDetector {
public:
    bool is_holding_down(Time now) const { return is_holding_down_ && now < until_; }
    void release() { is_holding_down_ = false; }

    /// `packets` counts all that were ever sent. True if a hold-down begins.
    bool note_retransmission(std::uint64_t packets, Time now) {
        ++retransmissions_;
        if (now - started_ < interval) {
            return false;
        }
        const bool is_lossy = now - std::exchange(started_, now) < 2 * interval &&
                              retransmissions_ >= least_retransmissions &&
                              5 * retransmissions_ >= packets - packets_;
        packets_ = packets;
        retransmissions_ = 0;
        return std::exchange(was_lossy_, is_lossy) && is_lossy && hold_down(now);
    }

    /// For other evidence too. False if it is too soon for another.
    bool hold_down(Time now) {
        if (now < until_) {
            return false;
        }
        hold_down_ = std::clamp(2 * hold_down_, shortest_hold_down, longest_hold_down);
        until_ = now + hold_down_;
        return is_holding_down_ = true;
    }

private:
    /// Far longer than congestion takes to shrink a window.
    static constexpr Duration interval = std::chrono::milliseconds(250);
    /// A first window, so that one lost burst is not enough.
    static constexpr std::uint32_t least_retransmissions = 10;
    /// Finding the policer again then costs 10% of the time, and in the end under 1%.
    static constexpr Duration shortest_hold_down = 20 * interval;
    static constexpr Duration longest_hold_down = 16 * shortest_hold_down;

    Time started_;
    Time until_;
    Duration hold_down_{};
    std::uint64_t packets_ = 0;
    std::uint32_t retransmissions_ = 0;
    bool was_lossy_ = false;
    bool is_holding_down_ = false;
};

}  // namespace ucshim::protocol

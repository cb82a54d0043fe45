#pragma once

#include <algorithm>

#include "base/time.hpp"

namespace ucshim::wire::udp {

/// Keeps most empty polls out of the kernel. Applications poll far more often than datagrams come,
/// and an empty read costs ten readings of the clock. So once the socket has been quiet for a
/// while, reads are spaced by a small share of that while. A datagram then waits, on average, for
/// 3% of the time that has passed since the last traffic, and never for long.
class PollThrottle {
public:
    /// After any traffic, and before a sleep.
    void reset() { free_reads_ = reads_before_throttling; }

    bool allows_read(Time now) {
        if (free_reads_ > 0) {
            if (--free_reads_ == 0) {
                quiet_since_ = next_read_ = now;
            }
            return true;
        }
        if (now < next_read_) {
            return false;
        }
        next_read_ = now + std::min((now - quiet_since_) / quiet_share, longest_pause);
        return true;
    }

private:
    /// About an RTT on loopback, so that a prompt reply never waits.
    static constexpr unsigned reads_before_throttling = 32;
    static constexpr int quiet_share = 16;
    /// Reads then take 3% of the time.
    static constexpr Duration longest_pause = std::chrono::microseconds(10);

    unsigned free_reads_ = reads_before_throttling;
    Time quiet_since_;
    Time next_read_;
};

}  // namespace ucshim::wire::udp

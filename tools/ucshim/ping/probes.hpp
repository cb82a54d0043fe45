#pragma once

#include <map>

#include "ping/session.hpp"

/// Measurements with bare datagrams, which the listener echoes. Nothing is retransmitted, so they
/// show the path as it is.
namespace ucshim::tool {

/// Keeps three digits of each time, so that a test of any length needs little memory.
class Histogram {
public:
    void add(Duration time);
    std::uint64_t count() const { return count_; }
    /// The least time that `fraction` of the samples do not exceed. Needs a sample.
    Duration percentile(double fraction) const;

private:
    std::map<Duration, std::uint64_t> buckets_;
    std::uint64_t count_ = 0;
};

struct PathReport {
    std::uint32_t mtu() const { return largest_datagram + header_overhead; }
    /// Such as "1400 bytes", and that larger packets vanish if they do.
    std::string describe_mtu() const;
    /// Such as "0% out, 1.5% back, of 200 probes".
    std::string describe_loss() const;
    /// Why the path counts as degraded. Empty if it is sound.
    std::string describe_fault() const;

    std::uint32_t header_overhead;
    /// The largest that came back, and the largest that the two ends knew no reason against.
    std::uint32_t largest_datagram;
    std::uint32_t expected_datagram;
    Histogram round_trips;
    /// Of the small, timed probes: those sent, and those that reached the listener.
    std::uint64_t sent;
    std::uint64_t arrived;
};

/// Fails with UCS_ERR_UNREACHABLE if nothing comes back, saying in which direction. The test can go
/// on after that failure, and after no other.
PathReport probe_path(const Session& session);

/// The listener's part in `probe_path`.
void echo_probes(const Session& session);

}  // namespace ucshim::tool

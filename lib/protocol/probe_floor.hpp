#pragma once

#include <algorithm>

#include "base/time.hpp"

namespace ucshim::protocol {

/// The least probe timeout of an interface's connections.
///
/// A probe and its answer cost two datagrams and two wake-ups. On a network that loses nothing they
/// only find peers that are computing or waiting for a core. So the floor rises until about one ACK
/// in 128 needs a probe, and falls back at the first loss.
class ProbeFloor {
public:
    /// Four RTTs of UDP on loopback. Below it, most probes would find a peer about to answer.
    static constexpr Duration least = std::chrono::microseconds(32);

    explicit ProbeFloor(Duration most) : most_(std::max(most, least)) {}

    Duration get() const { return std::min(least * (1U << (score_ / score_per_doubling)), most_); }
    /// How late a probe may be.
    Duration slack() const { return std::min(get() - least, most_ / 4); }
    void on_probe() { score_ += get() < most_ && score_ < most_score ? acks_per_probe : 0; }
    void on_ack() { score_ -= score_ != 0 ? 1 : 0; }
    void reset() {
        score_ = 0;
        has_seen_loss_ = true;
    }
    bool has_seen_loss() const { return has_seen_loss_; }

private:
    static constexpr unsigned acks_per_probe = 128;
    /// Eight probes, so that the two or three which one loss takes cannot raise it.
    static constexpr unsigned score_per_doubling = 8 * acks_per_probe;
    static constexpr unsigned most_score = 16 * score_per_doubling;

    const Duration most_;
    unsigned score_ = 0;
    bool has_seen_loss_ = false;
};

}  // namespace ucshim::protocol

#pragma once

#include <cstddef>
#include <utility>

#include "base/time.hpp"

namespace ucshim::protocol {

/// Finds that the kernel's work for each datagram limits a transfer, as it does where the NIC
/// cannot segment UDP. Nearly every NIC segments TCP, so a stream is then preferred for as long as
/// the transfer lasts.
///
/// Loss hurts a stream more than that gains. So it is not chosen while packets are lost, nor for a
/// while after one has fallen silent.
class SendCostDetector {
public:
    bool prefers_stream(Time now) const { return now < preferred_until_; }

    /// The link has taken `cost` to send a batch. True if a stream has just become preferred.
    bool note_batch(std::size_t bytes, Duration cost, Time now) {
        bytes_ += bytes;
        cost_ += cost;
        if (now - started_ < interval) {
            return false;
        }
        const auto sent = static_cast<double>(std::exchange(bytes_, 0));
        const bool is_bulk = sent >= least_rate * in_seconds(now - std::exchange(started_, now));
        const bool is_costly = sent < stream_rate * in_seconds(std::exchange(cost_, {}));
        const bool is_limited = !std::exchange(has_lost_, false) && is_bulk && is_costly;
        const bool was_preferred = prefers_stream(now);
        const bool is_confirmed = std::exchange(was_limited_, is_limited) && is_limited;
        if (was_preferred ? is_bulk : is_confirmed && now >= barred_until_) {
            preferred_until_ = now + linger;
        }
        return !was_preferred && prefers_stream(now);
    }
    void note_loss() { has_lost_ = true; }
    void note_stream_failed(Time now) {
        preferred_until_ = {};
        barred_until_ = now + bar;
    }

private:
    /// Two in a row outlast a time slice, whose end looks like one costly send.
    static constexpr Duration interval = std::chrono::milliseconds(10);
    /// In bytes a second. Datagrams fill a gigabit link at any cost that has been seen.
    static constexpr double least_rate = 150e6;
    /// For each second spent sending. On veth at MTU 1500, datagrams reach 0.5 GB/s without
    /// offload and 1.7 with it, and a stream 1.8.
    static constexpr double stream_rate = 800e6;
    /// It bridges the pauses of a program that computes between transfers.
    static constexpr Duration linger = std::chrono::milliseconds(500);
    /// A silent stream costs about 0.1 s, which is 1% of this.
    static constexpr Duration bar = std::chrono::seconds(10);

    Time started_;
    Time preferred_until_;
    Time barred_until_;
    Duration cost_{};
    std::size_t bytes_ = 0;
    bool has_lost_ = false;
    bool was_limited_ = false;
};

}  // namespace ucshim::protocol

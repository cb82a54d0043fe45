#pragma once

#include <cstdint>

#include "protocol/rtt_estimator.hpp"

namespace ucshim::protocol {

/// CUBIC (RFC 9438), in units of cost.
///
/// As in TCP-Illinois, the window grows more slowly as the queueing delay nears that of recent
/// congestion. Without that, a TCP flow that shares the queue is always the one to overfill it,
/// since its packets follow our bursts: it kept a fifth of its share.
///
/// It also departs from the RFC below ten packets. Many senders that share a small queue each get
/// less than a packet of it, and TCP then relies on its 200 ms timeout to keep most of them silent.
/// We have no such timeout. Instead the window may fall to a fraction of a packet, which the Pacer
/// turns into a rate, and it grows more slowly the smaller it is. Both apply only while the RTT or
/// ECN shows a queue, so that random loss cannot stall a sender.
class CongestionController {
public:
    /// What outlasts an idle period. The curve starts afresh after one (RFC 9438, 5.8).
    struct State {
        std::uint32_t cwnd;
        /// The window before the last reduction; 0 in slow start.
        std::uint32_t w_max = 0;
    };

    /// RFC 6928's initial window, in packets. Less counts as small.
    static constexpr std::uint32_t initial_packets = 10;

    /// `least_mss` is the cost of an Ethernet-sized packet.
    CongestionController(State state, std::uint32_t least_mss)
        : state_(state), least_mss_(least_mss) {}

    const State& state() const { return state_; }
    std::uint32_t cwnd() const { return state_.cwnd; }
    bool in_slow_start() const { return state_.w_max == 0; }
    bool is_small() const { return cwnd() < initial_packets * least_mss_; }

    /// Only while the window is what limits the sender.
    void on_acked(std::uint32_t acked, std::uint32_t mss, const RttEstimator& rtt, Time now);
    enum class Signal { loss, ecn };
    /// At most once in an RTT.
    void on_congestion(Signal signal, const RttEstimator& rtt);
    /// The reductions since `earlier` were for packets that had only been reordered.
    void undo(State earlier);
    /// For a new path.
    void restart() { *this = {{initial_packets * least_mss_}, least_mss_}; }

private:
    double growth_near_congestion(const RttEstimator& rtt) const;

    State state_;
    std::uint32_t least_mss_;
    bool was_marked_ = false;
    /// Of the present curve; zero if none has begun.
    Time epoch_;
    /// Seconds from the epoch to the curve's plateau.
    float k_ = 0;
    /// What Reno's window would be.
    double w_est_ = 0;
    /// The largest at recent congestion, which is taken for the queue's limit.
    Duration max_queueing_delay_{};
};

}  // namespace ucshim::protocol

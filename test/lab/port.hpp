// One output port of a switch. It has no I/O and no clock: the caller says when each packet comes,
// and is told at once whether and when it reaches the far end. So the lab's switch runs it in real
// time, and a simulator in virtual time.
//
// A packet meets, in this order: random loss, the port's queue, its flow's queue, and the delays.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <random>
#include <unordered_map>

#include "base/time.hpp"

namespace ucshim::lab {

/// The defaults make a perfect link.
struct PortConfig {
    /// 0 is no limit, and then nothing queues.
    double bits_per_second = 0;
    /// A cap on each flow, as clouds have. Each flow then has a queue with the limits below.
    double flow_bits_per_second = 0;
    /// Tail drop: a packet that would make the queue longer is lost.
    std::size_t queue_bytes = SIZE_MAX;
    /// An ECN-capable packet that finds at least this much queued is marked.
    std::size_t mark_bytes = SIZE_MAX;
    /// The probability that a packet is lost, whatever the load.
    double loss = 0;
    /// One way.
    Duration delay{};
    /// Each packet takes up to this much longer, at random. Later ones may overtake it.
    Duration jitter{};
    /// Every nth packet takes `reorder_delay` longer; 0 is none.
    unsigned reorder_every = 0;
    Duration reorder_delay{};
};

struct PacketInfo {
    std::size_t bytes;
    /// Equal for the packets of one flow, such as a hash of their addresses and ports.
    std::uint64_t flow = 0;
    bool is_ecn_capable = false;
};

struct Delivery {
    /// When the packet's last bit reaches the far end.
    Time time;
    /// Whether it must carry ECN's Congestion Experienced.
    bool is_marked = false;
};

/// In packets.
struct PortCounters {
    std::uint64_t offered = 0;
    std::uint64_t lost = 0;     ///< at random
    std::uint64_t dropped = 0;  ///< by a full queue
    std::uint64_t marked = 0;
};

/// A FIFO that drains at a fixed rate. It keeps bytes, not the time at which it will be empty,
/// since at 100 Gbit/s rounding each packet to a nanosecond would change the rate.
class Queue {
public:
    explicit Queue(double bits_per_second) : bytes_per_second_(bits_per_second / 8) {}

    /// What is still to be sent, with the rest of the packet that is on its way out.
    double bytes_at(Time now) const {
        return std::max(0.0, bytes_ - in_seconds(now - updated_) * bytes_per_second_);
    }

    /// Returns when the packet will have left.
    Time push(Time now, std::size_t bytes) {
        bytes_ = bytes_at(now) + static_cast<double>(bytes);
        updated_ = now;
        const std::chrono::duration<double> wait(bytes_ / bytes_per_second_);
        return now + std::chrono::round<Duration>(wait);
    }

private:
    double bytes_per_second_;
    double bytes_ = 0;
    Time updated_;
};

class Port {
public:
    explicit Port(const PortConfig& config, std::uint64_t seed = 0)
        : config_(config), queue_(config.bits_per_second), random_(seed) {}

    /// Empty if the packet is lost. `now` never goes back.
    std::optional<Delivery> offer(Time now, const PacketInfo& packet) {
        ++counters_.offered;
        if (config_.loss > 0 && draw() < config_.loss) {
            ++counters_.lost;
            return std::nullopt;
        }
        Delivery delivery{now};
        if ((config_.bits_per_second > 0 && !pass(queue_, packet, delivery)) ||
            (config_.flow_bits_per_second > 0 && !pass(queue_of(packet.flow), packet, delivery))) {
            ++counters_.dropped;
            return std::nullopt;
        }
        counters_.marked += delivery.is_marked ? 1 : 0;
        delivery.time += next_delay();
        return delivery;
    }

    double queued_bytes(Time now) const { return queue_.bytes_at(now); }
    const PortCounters& counters() const { return counters_; }

private:
    /// Moves `delivery` from the queue's entrance to its exit. False if there is no room.
    bool pass(Queue& queue, const PacketInfo& packet, Delivery& delivery) const {
        const double queued = queue.bytes_at(delivery.time);
        if (queued + static_cast<double>(packet.bytes) > static_cast<double>(config_.queue_bytes)) {
            return false;
        }
        delivery.is_marked |=
            packet.is_ecn_capable && queued >= static_cast<double>(config_.mark_bytes);
        delivery.time = queue.push(delivery.time, packet.bytes);
        return true;
    }

    Queue& queue_of(std::uint64_t flow) {
        return flows_.try_emplace(flow, config_.flow_bits_per_second).first->second;
    }

    Duration next_delay() {
        Duration delay = config_.delay;
        if (config_.jitter > Duration::zero()) {
            delay += std::chrono::duration_cast<Duration>(draw() * config_.jitter);
        }
        if (config_.reorder_every != 0 && ++forwarded_ % config_.reorder_every == 0) {
            delay += config_.reorder_delay;
        }
        return delay;
    }

    /// In [0, 1). The standard distributions differ between libraries, and a seed must not.
    double draw() { return static_cast<double>(random_() >> 11) * 0x1p-53; }

    PortConfig config_;
    Queue queue_;
    std::unordered_map<std::uint64_t, Queue> flows_;
    std::mt19937_64 random_;
    std::uint64_t forwarded_ = 0;
    PortCounters counters_;
};

}  // namespace ucshim::lab

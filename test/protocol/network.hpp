#pragma once

#include <boost/random/taus88.hpp>
#include <functional>
#include <set>
#include <vector>

#include "lab/port.hpp"
#include "protocol/engine.hpp"

/// Runs the shipping engine in virtual time. Everything follows from one seed.
namespace ucshim::simulation {

using namespace std::chrono_literals;
using namespace protocol;

/// A broken invariant. Links may not throw, so the first is kept and raised between events.
void violate(std::string what);
void raise_violation();

template <class... Args>
void require(bool holds, fmt::format_string<Args...> format, Args&&... args) {
    if (!holds) [[unlikely]] {
        violate(fmt::vformat(format_text(format), fmt::make_format_args(args...)));
    }
}

/// Avoids the standard distributions, which differ between libraries, so a seed replays anywhere.
class Dice {
public:
    explicit Dice(std::uint64_t seed);

    std::uint32_t roll() { return generator_(); }
    std::uint32_t below(std::size_t limit) { return std::uint64_t{roll()} * limit >> 32; }
    bool chance(double probability) { return probability > 0 && roll() < probability * 0x1p32; }
    Duration up_to(Duration limit) {
        return Duration(std::int64_t(roll() * 0x1p-32 * double(limit.count())));
    }

    template <class T>
    T pick(std::initializer_list<T> choices) {
        return choices.begin()[below(choices.size())];
    }

private:
    boost::random::taus88 generator_;
};

using Port = std::uint32_t;

/// One of the networks to which every station has an address. They are numbered best first.
using Subnet = std::uint32_t;

/// What a path's packets have in their outer headers.
struct Route {
    Subnet subnet = 0;
    /// Not 0 on a TCP stream.
    std::uint32_t stream = 0;
    /// The addresses that NATs have given the two ends; 0 for a station's own.
    std::uint32_t from_mapping = 0;
    std::uint32_t to_mapping = 0;
    /// The sender's `Station::life`.
    std::uint32_t from_life = 0;

    bool operator==(const Route&) const = default;
};

struct Packet {
    Port from;
    Port to;
    std::vector<std::byte> bytes;
    bool is_ce_marked = false;
    Route route;
};

/// Of the packets in a datagram that an engine has sent. A malformed one is a violation.
std::vector<Header> headers_of(Format format, Packet datagram);

struct Conditions {
    double loss = 0;
    /// The chance that a packet starts a run of up to 16 losses.
    double bursts = 0;
    double duplication = 0;
    /// The chance that a packet takes up to 5 ms longer.
    double stragglers = 0;
    Duration delay = 10us;
    Duration jitter{};
    /// Larger datagrams vanish without a word.
    std::size_t black_hole = SIZE_MAX;
    /// Of the last hop to each station, which queues for at most `queue_time`; 0 is no limit.
    double bytes_per_second = 0;
    Duration queue_time = 1ms;
    /// From this much queueing, that hop marks packets with ECN.
    Duration mark_time = 1h;
    /// As by ICMP.
    bool reports_closed_ports = false;
};

class Network;
class SimulatedLink;

/// Whatever lives at a port.
class Station {
public:
    Station(Network& network, Port port);
    Station(const Station&) = delete;
    Station& operator=(const Station&) = delete;
    virtual ~Station();

    Port port() const { return port_; }
    /// Whether it may have acknowledged messages that its application has not seen.
    virtual bool has_backlog() const { return false; }

    /// Nothing gets in or out.
    bool is_cut_off = false;

    /// What stands between it and one subnet.
    struct Obstacles {
        bool is_unplugged = false;
        bool drops_udp_in = false;
        bool drops_udp_out = false;
        bool drops_tcp = false;
        bool resets_tcp = false;
    };
    std::array<Obstacles, 3> obstacles{};
    /// Not 0 behind a NAT, which lets in only what is sent to this mapping, and no stream.
    std::uint32_t nat_mapping = 0;

    /// Tells it from an earlier station at its port.
    const std::uint32_t life;
    virtual Token token() const { return Token::none; }
    /// Null if it has none.
    virtual SimulatedLink* simulated_link() { return nullptr; }
    /// Makes `run` happen by then.
    void wake_at(Time time);

protected:
    Network& network_;

private:
    friend Network;
    virtual void arrive(Packet&& packet) = 0;
    virtual void run() = 0;

    Port port_;
    Time wake_time_ = never;
    /// The last hop, and the rate for which it was made.
    std::optional<lab::Port> hop_;
    double hop_rate_ = 0;
};

class Network final : public TimeSource {
public:
    explicit Network(std::uint64_t seed) : dice(seed) {}

    Time now() noexcept override { return now_; }
    Station* station(Port port) const {
        return port < stations_.size() ? stations_[port] : nullptr;
    }

    /// Subjects a packet to the filter and the conditions.
    void carry(Packet&& packet);
    /// Whether TCP's packets get between the two. A port without a station is a host all the same.
    bool passes_tcp(Port from, Port to, Subnet subnet) const;
    /// Delivers it regardless.
    void inject(Packet packet, Duration delay = {});

    /// Time passes, and no station runs.
    void skip(Duration duration) { now_ += duration; }
    void run_for(Duration duration);
    /// False if `limit` has passed first.
    bool run_until(const std::function<bool()>& is_done, Duration limit);

    Dice dice;
    Conditions conditions;
    /// Sees each packet as it leaves, and says whether it goes on.
    std::function<bool(const Packet&)> filter;
    /// Checking an engine's invariants takes time for each of its connections and packets. With
    /// more than this many, it is done only every few steps.
    std::uint64_t objects_checked_per_step = UINT32_MAX;
    bool prints_packets = false;
    std::uint64_t packets_carried = 0;
    /// By a full queue.
    std::uint64_t packets_dropped = 0;
    /// Of every packet's time, ends and bytes: equal digests show that behaviour has not changed.
    std::size_t digest = 0;
    std::uint64_t wake_ups = 0;
    std::uint32_t streams_opened = 0;
    /// Bulk streams move nothing, as in TCP's retransmission timeout.
    bool stalls_streams = false;

private:
    friend Station;

    struct InTransit {
        Time time;
        std::uint64_t order;
        Packet packet;

        bool operator<(const InTransit& other) const {
            return std::tie(time, order) > std::tie(other.time, other.order);
        }
    };

    bool step(Time limit);
    bool loses(const Packet& packet);

    Time now_{1h};
    /// A heap, with the earliest on top.
    std::vector<InTransit> in_transit_;
    std::set<std::pair<Time, Port>> alarms_;
    std::uint64_t event_count_ = 0;
    std::vector<Station*> stations_;
    unsigned burst_left_ = 0;
    std::uint32_t lives_ = 0;
};

}  // namespace ucshim::simulation

#include "protocol/network.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>

namespace ucshim::simulation {
namespace {

std::string first_violation;

// Far more than any test needs, so that a livelock ends as a failure.
constexpr std::uint64_t max_events = 20'000'000;

}  // namespace

void violate(std::string what) {
    if (first_violation.empty()) {
        first_violation = std::move(what);
    }
}

void raise_violation() {
    if (!first_violation.empty()) {
        throw std::logic_error(std::exchange(first_violation, {}));
    }
}

Dice::Dice(std::uint64_t seed) {
    std::seed_seq sequence{seed & UINT32_MAX, seed >> 32};
    generator_.seed(sequence);
}

std::vector<Header> headers_of(Format format, Packet datagram) {
    std::vector<Header> headers;
    MutableBytes rest = datagram.bytes;
    do {
        const Bytes packet = format == Format::wide && LengthPrefix::starts(rest)
                                 ? LengthPrefix::take_packet(rest)
                                 : std::exchange(rest, {});
        require(decode(format, packet, headers.emplace_back()), "a malformed packet was sent");
    } while (LengthPrefix::starts(rest));
    return headers;
}

Station::Station(Network& network, Port port)
    : life(++network.lives_), network_(network), port_(port) {
    network.stations_.resize(std::max<std::size_t>(network.stations_.size(), port + 1));
    network.stations_[port] = this;
}

Station::~Station() {
    network_.stations_[port_] = nullptr;
    network_.alarms_.erase({wake_time_, port_});
}

void Station::wake_at(Time time) {
    time = std::max(time, network_.now() + 1us);
    if (time < wake_time_) {
        network_.alarms_.erase({std::exchange(wake_time_, time), port_});
        network_.alarms_.emplace(time, port_);
    }
}

bool Network::passes_tcp(Port from, Port to, Subnet subnet) const {
    return std::ranges::none_of(std::array{station(from), station(to)}, [&](const Station* end) {
        return end != nullptr && (end->is_cut_off || end->obstacles[subnet].is_unplugged ||
                                  end->obstacles[subnet].drops_tcp);
    });
}

bool Network::loses(const Packet& packet) {
    const Route& route = packet.route;
    if (route.stream != 0) {
        return station(packet.to) == nullptr || !passes_tcp(packet.from, packet.to, route.subnet);
    }
    if (burst_left_ == 0 && dice.chance(conditions.bursts)) {
        burst_left_ = 1 + dice.below(16);
    }
    if (burst_left_ != 0 && conditions.bursts != 0) {
        --burst_left_;
        return true;
    }
    const Station* sender = station(packet.from);
    const Station* receiver = station(packet.to);
    if (receiver == nullptr || receiver->is_cut_off || sender->is_cut_off) {
        return true;
    }
    const Station::Obstacles& out = sender->obstacles[route.subnet];
    const Station::Obstacles& in = receiver->obstacles[route.subnet];
    return out.is_unplugged || out.drops_udp_out || in.is_unplugged || in.drops_udp_in ||
           route.to_mapping != receiver->nat_mapping ||
           packet.bytes.size() > conditions.black_hole || dice.chance(conditions.loss);
}

void Network::carry(Packet&& packet) {
    ++packets_carried;
    const std::string_view text(reinterpret_cast<const char*>(packet.bytes.data()),
                                packet.bytes.size());
    boost::hash_combine(digest, std::tuple(now_.time_since_epoch().count(), packet.from, packet.to,
                                           std::hash<std::string_view>()(text)));
    const bool is_lost = (filter && !filter(packet)) || loses(packet);
    if (prints_packets) {
        const auto* start = reinterpret_cast<const std::uint8_t*>(packet.bytes.data());
        fmt::print("{:.6f} {}>{} subnet {} stream {} {:5} bytes {} {:02x}\n",
                   in_seconds(now_ - Time(1h)), packet.from, packet.to, packet.route.subnet,
                   packet.route.stream, packet.bytes.size(), is_lost ? "lost" : "    ",
                   fmt::join(start, start + std::min<std::size_t>(packet.bytes.size(), 32), ""));
    }
    if (is_lost) {
        return;
    }
    Duration delay = conditions.delay;
    if (packet.route.stream != 0) {
        return inject(std::move(packet), delay);
    }
    if (conditions.bytes_per_second != 0) {
        Station& target = *station(packet.to);
        if (std::exchange(target.hop_rate_, conditions.bytes_per_second) !=
            conditions.bytes_per_second) {
            const auto bytes_in = [&](Duration time) {
                return static_cast<std::size_t>(in_seconds(time) * conditions.bytes_per_second);
            };
            target.hop_.emplace(lab::PortConfig{.bits_per_second = 8 * conditions.bytes_per_second,
                                                .queue_bytes = bytes_in(conditions.queue_time),
                                                .mark_bytes = bytes_in(conditions.mark_time)});
        }
        const auto delivery =
            target.hop_->offer(now_, {.bytes = packet.bytes.size(), .is_ecn_capable = true});
        if (!delivery) {
            ++packets_dropped;
            return;
        }
        packet.is_ce_marked = delivery->is_marked;
        delay += delivery->time - now_;
    }
    const auto scatter = [&] {
        return dice.up_to(dice.chance(conditions.stragglers) ? 5ms : conditions.jitter);
    };
    if (dice.chance(conditions.duplication)) {
        inject(packet, delay + scatter());
    }
    inject(std::move(packet), delay + scatter());
}

void Network::inject(Packet packet, Duration delay) {
    in_transit_.push_back({now_ + delay, event_count_++, std::move(packet)});
    std::push_heap(in_transit_.begin(), in_transit_.end());
}

bool Network::step(Time limit) {
    require(event_count_ + wake_ups < max_events, "the network never comes to rest");
    raise_violation();
    const Time arrival = in_transit_.empty() ? never : in_transit_.front().time;
    const Time alarm = alarms_.empty() ? never : alarms_.begin()->first;
    now_ = std::min({arrival, alarm, limit});
    if (now_ == arrival) {
        std::pop_heap(in_transit_.begin(), in_transit_.end());
        Packet packet = std::move(in_transit_.back().packet);
        in_transit_.pop_back();
        if (Station* target = station(packet.to)) {
            target->arrive(std::move(packet));
        }
    } else if (now_ == alarm) {
        Station& target = *station(alarms_.begin()->second);
        alarms_.erase(alarms_.begin());
        target.wake_time_ = never;
        ++wake_ups;
        target.run();
    }
    return now_ == arrival || now_ == alarm;
}

void Network::run_for(Duration duration) {
    for (const Time end = now_ + duration; step(end);) {
    }
}

bool Network::run_until(const std::function<bool()>& is_done, Duration limit) {
    for (const Time end = now_ + limit; !is_done() && step(end);) {
    }
    raise_violation();
    return is_done();
}

}  // namespace ucshim::simulation

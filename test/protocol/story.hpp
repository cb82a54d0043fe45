#pragma once

#include <catch2/catch.hpp>

#include "protocol/process.hpp"
#include "protocol/stock_peer.hpp"

namespace ucshim::simulation {

using State = Process::State;
using Method = Process::Method;

inline Format each_format() {
    return GENERATE(Format::wide, Format::stock);
}

/// A network and the processes on it. Any broken invariant fails the test.
class Story {
public:
    explicit Story(Format format, std::uint64_t seed = 1)
        : network(seed), hardware{format, format == Format::wide ? 1472U : 4096U} {
        network.objects_checked_per_step = 16;
    }

    /// Starts a process with the present `hardware` and `configure`, in place of any at its port.
    Process& start(Port port) {
        Config config = make_config(hardware.format, network.dice);
        configure(config);
        return place<Process>(port, hardware, config);
    }
    StockPeer& start_stock(Port port) { return place<StockPeer>(port, hardware.max_datagram); }
    void kill(Port port) { nodes_.erase(port); }

    /// A connection that has carried enough to know its round trip, and is now quiet.
    Stream& connect(Process& from, Node& to) {
        Stream& stream = from.connect_to(to);
        for (int round = 0; round < 8; ++round) {
            from.send(stream, 8);
            REQUIRE(ends(from.flush(stream)) == UCS_OK);
        }
        network.run_for(20ms);
        return stream;
    }

    bool completes(const Stream& stream, Duration limit = 10s) {
        return network.run_until([&] { return stream.is_complete(); }, limit);
    }
    bool fails(const Stream& stream, Duration limit = 31s) {
        return network.run_until([&] { return stream.failure.has_value(); }, limit);
    }
    /// UCS_INPROGRESS if it does not end in time.
    ucs_status_t ends(const Process::Request& request, Duration limit = 10s) {
        network.run_until([&] { return request.status.has_value(); }, limit);
        return request.status.value_or(UCS_INPROGRESS);
    }

    /// Of the datagram's first packet.
    Header header_of(const Packet& packet) const {
        return headers_of(hardware.format, packet).front();
    }
    bool is_data(const Packet& packet) const {
        return carries_messages(header_of(packet).content.kind);
    }

    /// Takes the next `count` such packets off the network, and keeps them in `held`.
    void hold(std::size_t count, std::function<bool(const Packet&)> is_wanted) {
        held.clear();
        network.filter = [this, count, is_wanted = std::move(is_wanted)](const Packet& packet) {
            const bool takes = held.size() < count && is_wanted(packet);
            if (takes) {
                held.push_back(packet);
            }
            return !takes;
        };
    }
    void hold_data(std::size_t count) {
        hold(count, [this](const Packet& packet) { return is_data(packet); });
    }

    /// Whether the process counts the packet as dropped, takes nothing from it and stays silent.
    bool ignores(Process& process, Packet packet) {
        network.run_for(20ms);
        const Counters before = process.engine().counters();
        const std::size_t endpoints = process.engine().connections().size();
        packet.to = process.port();
        network.inject(std::move(packet));
        network.run_for(1ms);
        const Counters& after = process.engine().counters();
        return after.drops == before.drops + 1 && after.accepted == before.accepted &&
               after.datagrams == before.datagrams &&
               process.engine().connections().size() == endpoints;
    }

    Network network;
    Ledger ledger{network};
    Hardware hardware;
    std::function<void(Config&)> configure = [](Config&) {};
    std::vector<Packet> held;

private:
    template <class Kind, class... Args>
    Kind& place(Port port, const Args&... args) {
        kill(port);
        return static_cast<Kind&>(
            *(nodes_[port] = std::make_unique<Kind>(network, ledger, port, args...)));
    }

    std::map<Port, std::unique_ptr<Node>> nodes_;
};

/// The usual cast.
struct Duet : Story {
    using Story::Story;

    Process& a = start(1);
    Process& b = start(2);
};

}  // namespace ucshim::simulation

#pragma once

#include <poll.h>

#include <catch2/catch.hpp>
#include <vector>

#include "kernel_spy.hpp"
#include "support/network_namespace.hpp"
#include "wire/udp/path.hpp"
#include "wire/udp/provider.hpp"

/// Wires in network namespaces, and datagrams to send between them.
namespace ucshim::wire::udp_fixture {

using Catch::Contains;
using test::NetworkNamespace;
namespace spy = test::kernel_spy;
using Payload = std::vector<std::byte>;
using Sizes = std::vector<std::size_t>;

inline constexpr std::size_t headroom = 100;
inline constexpr protocol::Token token{42};
inline constexpr int patience_ms = 20'000;

inline Result<std::unique_ptr<Wire>> try_open(const NetworkNamespace& host, const char* device,
                                              const Settings& settings = Settings::defaults(),
                                              const protocol::LinkOptions& options = {headroom,
                                                                                      token}) {
    static const auto domain = value_or_fail(udp::provider().open_domain("udp"));
    return host.inside([&] { return domain->open_wire(device, settings, options); });
}

inline std::unique_ptr<Wire> open(const NetworkNamespace& host, const char* device,
                                  const Settings& settings = Settings::defaults()) {
    return value_or_fail(try_open(host, device, settings));
}

inline std::unique_ptr<protocol::Path> path(Wire& from, const Wire& to) {
    return value_or_fail(from.resolve(to.address(), 0));
}

inline int socket_of(const protocol::Path& path) {
    return static_cast<const udp::DatagramPath&>(path).socket.descriptor();
}

/// "yes", or why not.
inline std::string reaches(const Wire& from, const Wire& to) {
    const auto& device = to.address().device;
    const Result<void> result = from.check_reachable({device.data(), device.size()});
    return result ? "yes" : result.error().message;
}

/// Datagrams of distinct bytes, each a header and up to four slices.
struct Burst {
    Burst() = default;
    Burst(protocol::Path& to, const Sizes& sizes) {
        for (const std::size_t size : sizes) {
            add(to, size);
        }
    }

    void add(protocol::Path& to, std::size_t size) {
        Payload& payload = payloads.emplace_back(size);
        for (std::size_t index = 0; index < size; ++index) {
            payload[index] = std::byte((payloads.size() * 31 + index) % 251);
        }
        protocol::Datagram datagram{.path = &to,
                                    .header_size = std::uint8_t(std::min<std::size_t>(size, 24)),
                                    .size = std::uint32_t(size)};
        append(datagram.header.data(), Bytes(payload).first(datagram.header_size));
        for (Bytes rest = Bytes(payload).subspan(datagram.header_size); !rest.empty();) {
            const std::size_t part = std::min(rest.size(), size / protocol::max_slices + 1);
            datagram.slices[datagram.slice_count++] = {rest.data(), std::uint32_t(part)};
            rest = rest.subspan(part);
        }
        datagrams.push_back(datagram);
    }

    bool send(Wire& wire) const { return wire.send(datagrams) == datagrams.size(); }

    std::vector<Payload> payloads;
    std::vector<protocol::Datagram> datagrams;
};

inline bool is_readable(const Wire& wire, int timeout_ms) {
    pollfd event{.fd = wire.event_descriptor(), .events = POLLIN};
    return poll(&event, 1, timeout_ms) == 1;
}

/// Waits for `count` datagrams. Every arrival is kept, so a buffer lent twice would show.
struct Received {
    Received(Wire& wire, std::size_t count) {
        while (payloads().size() < count) {
            wire.arm();
            std::array<protocol::Arrival, 5> batch;
            const std::size_t received = wire.receive(batch);
            std::move(batch.begin(), batch.begin() + received, std::back_inserter(arrivals));
            if (received == 0 && !is_readable(wire, patience_ms)) {
                return;
            }
        }
    }

    std::vector<Payload> payloads() const {
        std::vector<Payload> all;
        for (const protocol::Arrival& arrival : arrivals) {
            for (Bytes rest = arrival.bytes; !rest.empty();) {
                const Bytes one = rest.first(std::min<size_t>(rest.size(), arrival.segment_size));
                all.emplace_back(one.begin(), one.end());
                rest = rest.subspan(one.size());
            }
        }
        return all;
    }

    std::vector<protocol::Arrival> arrivals;
};

inline bool carries(Wire& from, protocol::Path& way, Wire& to, const Sizes& sizes) {
    const Burst burst(way, sizes);
    return burst.send(from) && Received(to, sizes.size()).payloads() == burst.payloads;
}

/// Two hosts on one subnet, on devices named "net".
struct Subnet {
    explicit Subnet(bool is_v6 = false, unsigned near_mtu = 1500, unsigned far_mtu = 1500)
        : far_ip(is_v6 ? "2001:db8::2" : "192.0.2.2") {
        near.connect(far, "net");
        const char* suffix = is_v6 ? "/64 nodad" : "/24";
        const auto set_up = [&](const NetworkNamespace& host, std::string ip, unsigned mtu) {
            host.run(fmt::format("ip link set net mtu {}; ip address add dev net {}{}", mtu, ip,
                                 suffix));
        };
        set_up(near, is_v6 ? "2001:db8::1" : "192.0.2.1", near_mtu);
        set_up(far, far_ip, far_mtu);
    }

    std::string far_ip;
    NetworkNamespace near;
    NetworkNamespace far;
};

/// Like a container bridge: up, with an address, and leading nowhere.
inline void add_bridge(const NetworkNamespace& host, const NetworkNamespace& container,
                       const char* ip) {
    host.connect(container, "docker0");
    host.run(fmt::format("ip address add {}/24 dev docker0", ip));
}

}  // namespace ucshim::wire::udp_fixture

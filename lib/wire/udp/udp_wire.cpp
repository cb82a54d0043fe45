#include "wire/udp/udp_wire.hpp"

#include <algorithm>
#include <limits>

#include "base/log.hpp"
#include "wire/udp/path.hpp"

namespace ucshim::wire::udp {
namespace {

using namespace std::chrono_literals;

protocol::LinkTraits traits_of(const DeviceAddress& local) {
    return {.format = protocol::Format::wide,
            .max_datagram = max_payload(local.mtu, local.ip),
            .datagram_cost = 512,
            .byte_cost = 1,
            .train_gap = 10us,
            .batch_bytes = 60 << 10,
            .batch_messages = 512,
            .copy_limit = 17 << 10,
            .batch_growth = 5};
}

/// An interface with only a link-local address usually leads to a management controller, or
/// nowhere. So it claims less than any real link, but still beats tcp for messages on a lone cable.
constexpr Performance link_local_performance{
    .latency_seconds = 70e-6, .overhead_seconds = 4e-6, .bytes_per_second = 1e6, .paths = 1};

/// Stock's tcp claims 5.2 us plus the time of the shortest frame, an overhead of 50 us, and
/// the line rate less its headers: of 100 Mbit/s if the speed is unknown, and in newer versions
/// at most 2,200 MiB/s. Each figure here is better than that, and the latency and overhead are
/// several times those of shared memory and RDMA.
Performance performance_of(const Router& router, const Socket& socket) {
    constexpr double shortest_frame_bytes = 72;
    constexpr double ethernet_framing_bytes = 38;
    constexpr double most_bytes_per_second = 2400U << 20U;
    constexpr unsigned loopback_megabits = 100'000;
    constexpr unsigned unknown_megabits = 1'000;

    const DeviceAddress::Ip& ip = router.local().ip.front();
    if (ip.address.is_v4_link_local()) {
        return link_local_performance;
    }
    const netlink::Link& link = router.link();
    const unsigned megabits = socket.megabits_per_second(link.name).value_or(
        link.is_loopback ? loopback_megabits : unknown_megabits);
    const double line_rate = megabits * 1e6 / 8;
    const double efficiency = max_payload(link.mtu, ip.address) /
                              (link.mtu + (link.is_ethernet ? ethernet_framing_bytes : 0));
    return {.latency_seconds = 5e-6 + shortest_frame_bytes / line_rate,
            .latency_seconds_per_endpoint = 0,
            .overhead_seconds = 4e-6,
            .bytes_per_second = std::min(line_rate * efficiency, most_bytes_per_second),
            // As for tcp: the interface with the gateway is usually for management.
            .priority = static_cast<std::uint8_t>(ip.has_gateway ? 0 : 1),
            .paths = 1};
}

struct Peer {
    explicit Peer(const protocol::Address& address)
        : device(DeviceAddress::unpack({address.device.data(), address.device.size()})),
          port(address.queue) {
        if (address.queue == 0 || address.queue > std::numeric_limits<std::uint16_t>::max()) {
            fail(UCS_ERR_INVALID_ADDR, "{} is not a UDP port", address.queue);
        }
    }

    DeviceAddress device;
    std::uint16_t port;
};

}  // namespace

UdpWire::UdpWire(const NetworkDevice& device, const Settings::Udp& settings,
                 const protocol::LinkOptions& options)
    : sockets_(Socket::bind_all(device.ips, settings)),
      router_(device.link, sockets_),
      traits_(traits_of(router_.local())),
      address_{.queue = sockets_[0].port(), .device = router_.local().pack()},
      performance_(performance_of(router_, sockets_[0])),
      poller_(sockets_, options.headroom),
      sender_(router_) {
    log::debug("udp on {} is at {}, port {}, with MTU {} and a receive buffer of {} bytes",
               device.link.name, router_.local().to_string(), address_.queue, device.link.mtu,
               sockets_[0].receive_buffer());
}

Result<void> UdpWire::check_reachable(Bytes device_address) const noexcept {
    return attempt([&] { router_.check_reachable(DeviceAddress::unpack(device_address)); });
}

Result<protocol::PeerKey> UdpWire::identify(const protocol::Address& address,
                                            unsigned path_index) const noexcept {
    return attempt([&] {
        const Peer peer(address);
        protocol::PeerKey key{};
        std::byte* end = key.data();
        for (const Bytes field :
             {bytes_of(peer.device.ip.front().address), bytes_of(peer.device.stack),
              bytes_of(peer.port), bytes_of(path_index)}) {
            end = append(end, field);
        }
        return key;
    });
}

Result<std::unique_ptr<protocol::Path>> UdpWire::resolve(const protocol::Address& address,
                                                         unsigned) noexcept {
    return attempt([&]() -> std::unique_ptr<protocol::Path> {
        const Peer peer(address);
        const Candidate best = router_.choose(peer.device);
        auto path = std::make_unique<Path>(sockets_[best.source], peer.device, best, peer.port);
        path->max_datagram = router_.max_datagram(peer.device, best);
        return path;
    });
}

}  // namespace ucshim::wire::udp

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
            .burst_gap = 10us,
            .batch_bytes = 60 << 10,
            .batch_messages = 512,
            .copy_limit = 17 << 10,
            .batch_growth = 5};
}

/// The host's tcp claims 5.2 us plus the time of the shortest frame, an overhead of 50 us, and
/// the line rate less its headers: of 100 Mbit/s if the speed is unknown, and in newer versions
/// at most 2,200 MiB/s. Each figure here is better than that, and the latency and overhead are
/// several times those of shared memory and RDMA.
Performance performance_of(const Router& router, const Socket& socket) {
    constexpr double shortest_frame_bytes = 72;
    constexpr double ethernet_framing_bytes = 38;
    constexpr double most_bytes_per_second = 2400U << 20U;
    constexpr unsigned loopback_megabits = 100'000;
    constexpr unsigned unknown_megabits = 1'000;

    const netlink::Link& link = router.link();
    const unsigned megabits = socket.megabits_per_second(link.name).value_or(
        link.is_loopback ? loopback_megabits : unknown_megabits);
    const double line_rate = megabits * 1e6 / 8;
    const double efficiency = max_payload(link.mtu, router.local().ip) /
                              (link.mtu + (link.is_ethernet ? ethernet_framing_bytes : 0));
    return {.latency_seconds = 5e-6 + shortest_frame_bytes / line_rate,
            .latency_seconds_per_endpoint = 0,
            .overhead_seconds = 4e-6,
            .bytes_per_second = std::min(line_rate * efficiency, most_bytes_per_second),
            // As for tcp: the interface with the gateway is usually for management.
            .priority = static_cast<std::uint8_t>(router.local().has_gateway ? 0 : 1),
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

UdpWire::UdpWire(std::string_view device, const Settings& settings,
                 const protocol::LinkOptions& options)
    : router_(device),
      socket_(router_.local().ip, settings.udp),
      traits_(traits_of(router_.local())),
      address_{.queue = socket_.port(), .device = router_.local().pack()},
      performance_(performance_of(router_, socket_)),
      receiver_(socket_, options.headroom),
      sender_(socket_, router_) {
    log::debug("udp on {} is at {}, with MTU {} and a receive buffer of {} bytes", device,
               to_string(router_.local().ip, socket_.port()), router_.link().mtu,
               socket_.receive_buffer());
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
        for (const Bytes field : {bytes_of(peer.device.ip), bytes_of(peer.device.stack),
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
        return std::make_unique<Path>(peer.device, peer.port, router_.max_datagram(peer.device));
    });
}

}  // namespace ucshim::wire::udp

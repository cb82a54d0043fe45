#include "wire/udp/udp_wire.hpp"

#include <xxhash.h>

#include <algorithm>
#include <limits>

#include "base/log.hpp"
#include "wire/udp/path.hpp"

namespace ucshim::wire::udp {
namespace {

using namespace std::chrono_literals;

protocol::LinkTraits traits_of(const DeviceAddress& local, const NetworkDevice& device) {
    const std::uint32_t max_datagram = max_payload(local.mtu, local.ip);
    return {.format = protocol::Format::wide,
            .max_datagram = max_datagram,
            .datagram_cost = 512,
            .byte_cost = 1,
            .train_gap = 10us,
            .batch_bytes = 60 << 10,
            .batch_messages = 512,
            .copy_limit = 17 << 10,
            .batch_growth = 5,
            .has_candidates = true,
            .least_for_stream = offloads_udp_segmentation(device) ? 16 << 10 : max_datagram};
}

/// An interface with only a link-local address usually leads to a management controller, or
/// nowhere. So it claims less than any real link, but still beats tcp for messages on a lone cable.
constexpr Performance link_local_performance{
    .latency_seconds = 70e-6, .overhead_seconds = 4e-6, .bytes_per_second = 1e6, .paths = 1};

/// Stock's tcp claims 5.2 us plus the time of the shortest frame, an overhead of 50 us, and
/// the line rate less its headers: of 100 Mbit/s if the speed is unknown, and in newer versions
/// at most 2,200 MiB/s. Each figure here is better than that, and the latency and overhead are
/// several times those of shared memory and RDMA.
Performance performance_of(const Router& router, const NetworkDevice& device) {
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
    const unsigned megabits = device.megabits_per_second.value_or(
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

/// Without repeats, and with the device's own first.
std::vector<int> families_of(std::span<const IpAddress> own, std::span<const IpAddress> others) {
    std::vector<int> families;
    for (const std::span<const IpAddress> ips : {own, others}) {
        for (const IpAddress& ip : ips) {
            if (std::ranges::count(families, ip.family()) == 0) {
                families.push_back(ip.family());
            }
        }
    }
    return families;
}

std::vector<int> families_of(const Port& port) {
    std::vector<int> families;
    std::ranges::transform(port.sockets, std::back_inserter(families), &Socket::family);
    return families;
}

/// The oldest UCP has room for an IPv4 address alone.
std::span<const IpAddress> ips_that_fit(const NetworkDevice& device, std::size_t room) {
    const auto fits = [room](std::span<const IpAddress> ips) {
        DeviceAddress address{};
        for (const IpAddress& ip : ips) {
            address.ip.push_back({ip});
        }
        return address.pack().size() <= room;
    };
    if (fits(device.ips)) {
        return device.ips;
    }
    for (const IpAddress& ip : device.ips) {
        if (fits({&ip, 1})) {
            return {&ip, 1};
        }
    }
    fail(UCS_ERR_UNSUPPORTED, "udp cannot use {}: this UCX has no room for an IPv6 address of ours",
         device.link.name);
}

}  // namespace

UdpWire::UdpWire(const NetworkDevice& device, std::span<const IpAddress> others,
                 const Settings::Udp& settings, const protocol::LinkOptions& options)
    : buffers_(options.headroom),
      port_(Port::open(families_of(ips_that_fit(device, options.address_room), others), settings)),
      streams_(std::move(port_.listeners), poll_set_, options.token, buffers_),
      router_(device.link, ips_that_fit(device, options.address_room), families_of(port_)),
      traits_(traits_of(router_.local(), device)),
      performance_(performance_of(router_, device)),
      poller_(port_.sockets, poll_set_, buffers_),
      sender_(router_) {
    DeviceAddress own = router_.local();
    own.takes_streams = streams_.is_listening();
    const std::vector<int> families = families_of(port_);
    for (const IpAddress& ip : others) {
        if (own.alternatives.size() < own.alternatives.capacity() &&
            std::ranges::count(families, ip.family()) != 0) {
            own.alternatives.push_back(ip);
        }
    }
    address_ = {port_.number(), own.pack(options.address_room)};
    log::debug("udp on {} is at {}, port {}, with MTU {} and a receive buffer of {} bytes",
               device.link.name, own.to_string(), address_.queue, device.link.mtu,
               port_.sockets[0].receive_buffer());
}

bool UdpWire::is_local(Bytes device_address) const noexcept {
    return attempt(
               [&] { return DeviceAddress::unpack(device_address).stack == router_.local().stack; })
        .value_or(false);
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
        return datagram_path(peer.device, router_.candidates(peer.device).front(), peer.port);
    });
}

std::vector<std::unique_ptr<protocol::Path>> UdpWire::candidates(const protocol::Address& address,
                                                                 protocol::Token token) noexcept {
    std::vector<std::unique_ptr<protocol::Path>> paths;
    // Without a route there are none.
    (void)attempt([&] {
        const Peer peer(address);
        const std::vector<Candidate> all = router_.candidates(peer.device);
        for (const Candidate& each : all) {
            paths.push_back(datagram_path(peer.device, each, peer.port));
        }
        for (const Candidate& each : peer.device.takes_streams ? all : std::vector<Candidate>()) {
            paths.push_back(finish(std::make_unique<StreamPath>(streams_, each, peer.port, token),
                                   peer.device));
        }
    });
    return paths;
}

std::unique_ptr<protocol::Path> UdpWire::path_back(const protocol::Origin& origin,
                                                   const protocol::Address& address) noexcept {
    auto path = attempt([&]() -> std::unique_ptr<protocol::Path> {
        const Peer peer(address);
        if (const auto from = load<SocketAddress>(origin.data()); from.any.sa_family != AF_UNSPEC) {
            return datagram_path(peer.device, router_.reflexive(peer.device, from.ip()),
                                 from.port());
        }
        std::shared_ptr<PacketStream> stream = streams_.find(load<StreamOrigin>(origin.data()).id);
        if (!stream) {
            return nullptr;
        }
        const Candidate back = router_.reflexive(peer.device, stream->peer().ip());
        return finish(std::make_unique<StreamPath>(std::move(stream), back), peer.device);
    });
    return std::move(path).value_or(nullptr);
}

std::unique_ptr<protocol::Path> UdpWire::datagram_path(const DeviceAddress& peer,
                                                       const Candidate& candidate,
                                                       std::uint16_t port) {
    Socket& socket =
        *std::ranges::find(port_.sockets, candidate.destination.family(), &Socket::family);
    return finish(std::make_unique<DatagramPath>(socket, candidate, port), peer);
}

std::unique_ptr<protocol::Path> UdpWire::finish(std::unique_ptr<Path> path,
                                                const DeviceAddress& peer) const {
    path->max_datagram =
        path->is_stream ? protocol::max_gso_size : router_.max_datagram(path->candidate);
    if (peer.stack != router_.local().stack) {
        const Bytes ip = path->candidate.destination.bytes();
        path->host = XXH64(ip.data(), ip.size(), XXH64(&peer.stack, sizeof peer.stack, 0)) | 1U;
    }
    return path;
}

std::unique_ptr<protocol::Path> UdpWire::stream_beside(const protocol::Path& path,
                                                       const protocol::Address& address,
                                                       protocol::Token token) noexcept {
    auto beside = attempt([&]() -> std::unique_ptr<protocol::Path> {
        const Peer peer(address);
        if (!peer.device.takes_streams) {
            return nullptr;
        }
        const Candidate& candidate = static_cast<const Path&>(path).candidate;
        std::shared_ptr<PacketStream> stream = streams_.open_for_packets(
            candidate.source, {candidate.destination, peer.port},
            {.purpose = Hello::Purpose::bulk_packets, .token = token}, false);
        return finish(std::make_unique<StreamPath>(std::move(stream), candidate), peer.device);
    });
    return std::move(beside).value_or(nullptr);
}

std::unique_ptr<protocol::ByteStream> UdpWire::open_stream(const protocol::Path& path,
                                                           const protocol::Address& address,
                                                           protocol::Token token) noexcept {
    auto stream = attempt([&]() -> std::unique_ptr<protocol::ByteStream> {
        const Peer peer(address);
        const Candidate& candidate = static_cast<const Path&>(path).candidate;
        return peer.device.takes_streams
                   ? streams_.open_for_bytes(candidate.source, {candidate.destination, peer.port},
                                             token)
                   : nullptr;
    });
    return std::move(stream).value_or(nullptr);
}

/// Whichever is read first gets at most half of the arrivals, so that it cannot starve the other.
std::size_t UdpWire::receive_from_both(std::span<protocol::Arrival> arrivals, Time now) {
    if (streams_.poll()) {
        note_stream_event();
    }
    const std::span half = arrivals.first((arrivals.size() + 1) / 2);
    if (!streams_.may_overtake()) {
        const std::size_t count = streams_.receive(half);
        // A lone message need not wait for the sockets, as long as they are read the next time.
        has_skipped_sockets_ = count == arrivals.size() || (count == 1 && !has_skipped_sockets_);
        return count + (has_skipped_sockets_ ? 0 : poller_.receive(arrivals.subspan(count), now));
    }
    // The sockets are emptied first, since a frame that overtook a datagram would make it look
    // lost.
    poller_.note_traffic();
    std::size_t count = 0;
    for (std::size_t added = 1; added != 0 && count < half.size(); count += added) {
        added = poller_.receive(half.subspan(count), now);
    }
    return count + streams_.receive(arrivals.subspan(count));
}

void UdpWire::close_in_child() noexcept {
    std::ranges::for_each(port_.sockets, &Socket::close_in_child);
    streams_.close_in_child();
}

}  // namespace ucshim::wire::udp

#include "wire/udp/router.hpp"

#include <algorithm>

#include "wire/udp/devices.hpp"

namespace ucshim::wire::udp {
namespace {

/// Finds default routes that name no gateway too, as tunnels' do. These addresses are reserved, so
/// that nothing else matches them.
bool has_default_route(const netlink::Socket& netlink, int link, bool is_v4) {
    constexpr std::array<std::uint8_t, 4> future_use{240, 0, 0, 1};
    constexpr std::array<std::uint8_t, 16> discard_only{1};
    const IpAddress anywhere(is_v4 ? bytes_of(future_use) : bytes_of(discard_only));
    const auto route = netlink.route({.destination = anywhere, .link = link});
    return route && !route->is_local;
}

}  // namespace

Router::Router(std::string_view device) {
    const NetworkDevice found = find_usable_device(netlink_, device);
    link_ = found.link;
    local_ = {.ip = *found.ip,
              .mtu = link_.mtu,
              .stack = current_stack(),
              .has_gateway = netlink_.has_gateway(link_.index, found.ip->family()) ||
                             has_default_route(netlink_, link_.index, found.ip->is_v4())};
}

void Router::check_reachable(const DeviceAddress& peer) const {
    if (route_to(peer).is_local) {
        return;
    }
    const auto route = netlink_.route({peer.ip, local_.ip, link_.index});
    if (!route) {
        refuse(peer, "no route to it leaves through this interface");
    }
    // A default route matches even another host's private bridge.
    if (route->has_gateway && !peer.has_gateway) {
        refuse(peer, "it is on another subnet, and its interface has no gateway");
    }
}

std::uint32_t Router::max_datagram(const DeviceAddress& peer) const {
    const netlink::Route route = route_to(peer);
    unsigned mtu = std::min({local_.mtu, peer.mtu, route.mtu.value_or(peer.mtu)});
    if (!route.is_local) {
        mtu = std::min(mtu, netlink_.link(route.link).mtu);
    }
    return max_payload(std::max(mtu, min_mtu), peer.ip);
}

netlink::Route Router::route_to(const DeviceAddress& peer) const {
    if (peer.ip.family() != local_.ip.family()) {
        refuse(peer, "one is IPv4 and the other IPv6");
    }
    const bool shares_stack = peer.stack == local_.stack;
    if (!shares_stack && (local_.ip.is_loopback() || peer.ip.is_loopback())) {
        refuse(peer, "loopback does not lead to another host or network namespace");
    }
    const auto route = netlink_.route({peer.ip, local_.ip});
    if (!route) {
        refuse(peer, "there is no route");
    }
    if (route->is_local && !shares_stack) {
        refuse(peer, "the peer is on another host, but its address is also one of ours");
    }
    return *route;
}

void Router::refuse(const DeviceAddress& peer, std::string_view reason) const {
    fail(UCS_ERR_UNREACHABLE, "{} on {} cannot reach {}: {}", local_.ip.to_string(), link_.name,
         peer.ip.to_string(), reason);
}

}  // namespace ucshim::wire::udp

#include "wire/udp/router.hpp"

#include <algorithm>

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

Router::Router(netlink::Link link, std::span<const Socket> sockets)
    : link_(std::move(link)), local_{.mtu = link_.mtu, .stack = current_stack(routes_.uncached())} {
    const netlink::Socket& kernel = routes_.uncached();
    for (const Socket& socket : sockets) {
        const IpAddress& ip = socket.ip();
        local_.ip.push_back({ip, kernel.has_gateway(link_.index, ip.family()) ||
                                     has_default_route(kernel, link_.index, ip.is_v4())});
    }
}

void Router::check_reachable(const DeviceAddress& peer) const {
    if (const Verdict best = best_verdict(peer); best.fitness != Fitness::good) {
        refuse(peer, best.reason);
    }
}

Candidate Router::choose(const DeviceAddress& peer) const {
    const Verdict best = best_verdict(peer);
    if (best.fitness == Fitness::no_route) {
        refuse(peer, best.reason);
    }
    return best.candidate;
}

std::uint32_t Router::max_datagram(const DeviceAddress& peer, const Candidate& candidate) const {
    const netlink::RouteCache::View kernel = routes_.view();
    const IpAddress& destination = candidate.destination.address;
    const auto route = kernel.route({destination, local_.ip[candidate.source].address});
    if (!route) {
        refuse(peer, "there is no route");
    }
    unsigned mtu = std::min({local_.mtu, peer.mtu, route->mtu.value_or(peer.mtu)});
    if (!route->is_local) {
        mtu = std::min(mtu, kernel.link(route->link).mtu);
    }
    return max_payload(std::max(mtu, min_mtu), destination);
}

/// Among candidates that are equally fit, a link-local one comes last, and then our order decides.
Router::Verdict Router::best_verdict(const DeviceAddress& peer) const {
    const netlink::RouteCache::View kernel = routes_.view();
    PerFamily<Verdict> verdicts;
    for (std::size_t source = 0; source < local_.ip.size(); ++source) {
        for (const DeviceAddress::Ip& destination : peer.ip) {
            if (destination.address.family() == local_.ip[source].address.family()) {
                verdicts.push_back(judge(kernel, peer, {source, destination}));
            }
        }
    }
    if (verdicts.empty()) {
        refuse(peer, "one uses only IPv4 and the other only IPv6 (UCX_TCP_AF_PRIO)");
    }
    return std::ranges::min(verdicts, {}, [](const Verdict& verdict) {
        return std::pair(verdict.fitness, verdict.candidate.destination.address.is_v4_link_local());
    });
}

Router::Verdict Router::judge(const netlink::RouteCache::View& kernel, const DeviceAddress& peer,
                              const Candidate& candidate) const {
    const IpAddress& from = local_.ip[candidate.source].address;
    const IpAddress& to = candidate.destination.address;
    const bool shares_stack = peer.stack == local_.stack;
    if (!shares_stack && (from.is_loopback() || to.is_loopback())) {
        return {candidate, Fitness::no_route,
                "loopback does not lead to another host or network namespace"};
    }
    const auto route = kernel.route({to, from});
    if (!route) {
        return {candidate, Fitness::no_route, "there is no route"};
    }
    if (route->is_local) {
        return shares_stack
                   ? Verdict{candidate, Fitness::good}
                   : Verdict{candidate, Fitness::no_route,
                             "the peer is on another host, but its address is also one of ours"};
    }
    const auto own_route = kernel.route({to, from, link_.index});
    if (!own_route) {
        return {candidate, Fitness::wrong_device, "no route to it leaves through this interface"};
    }
    // A default route matches even another host's private bridge.
    if (own_route->has_gateway && !candidate.destination.has_gateway) {
        return {candidate, Fitness::wrong_device,
                "it is on another subnet, and its interface has no gateway"};
    }
    if (own_route->has_gateway && (from.is_v4_link_local() || to.is_v4_link_local())) {
        return {candidate, Fitness::wrong_device, "no router forwards a link-local address"};
    }
    return {candidate, Fitness::good};
}

void Router::refuse(const DeviceAddress& peer, std::string_view reason) const {
    fail(UCS_ERR_UNREACHABLE, "{} on {} cannot reach {}: {}", local_.to_string(), link_.name,
         peer.to_string(), reason);
}

}  // namespace ucshim::wire::udp

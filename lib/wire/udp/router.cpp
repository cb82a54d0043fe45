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

Router::Router(netlink::Link link, std::span<const IpAddress> ips, std::vector<int> families)
    : link_(std::move(link)),
      families_(std::move(families)),
      local_{.mtu = link_.mtu, .stack = current_stack(routes_.uncached())} {
    const netlink::Socket& kernel = routes_.uncached();
    for (const IpAddress& ip : ips) {
        if (std::ranges::count(families_, ip.family()) != 0) {
            local_.ip.push_back({ip, kernel.has_gateway(link_.index, ip.family()) ||
                                         has_default_route(kernel, link_.index, ip.is_v4())});
        }
    }
}

void Router::check_reachable(const DeviceAddress& peer) const {
    const PerFamily<Pair> pairs = judge_pairs(routes_.view(), peer);
    if (pairs.empty() || pairs.front().verdict.fitness != Fitness::good) {
        refuse(peer, pairs);
    }
}

std::vector<Candidate> Router::candidates(const DeviceAddress& peer) const {
    const Kernel kernel = routes_.view();
    const PerFamily<Pair> pairs = judge_pairs(kernel, peer);
    std::vector<Candidate> found;
    for (const Pair& pair : pairs) {
        if (pair.verdict.fitness != Fitness::no_route) {
            found.push_back(from_own_address(kernel, peer, pair.source, pair.destination));
        }
    }
    const auto add = [&](const IpAddress& to) {
        const auto is_known = [&](const Candidate& each) {
            return each.destination == to && !each.source;
        };
        if (std::ranges::count(families_, to.family()) != 0 &&
            std::ranges::none_of(found, is_known) &&
            judge_route(kernel, peer, {to}).fitness == Fitness::good) {
            found.push_back({std::nullopt, to, std::min(local_.mtu, peer.mtu)});
        }
    };
    std::ranges::for_each(peer.ip, add, &DeviceAddress::Ip::address);
    std::ranges::for_each(peer.alternatives, add);
    if (found.empty()) {
        refuse(peer, pairs);
    }
    return found;
}

/// From this device if it has a route there, as the peer then expects.
Candidate Router::reflexive(const DeviceAddress& peer, const IpAddress& origin) const {
    const Kernel kernel = routes_.view();
    Candidate back{std::nullopt, origin, std::min(local_.mtu, peer.mtu)};
    for (const DeviceAddress::Ip& own : local_.ip) {
        if (own.address.family() == origin.family() &&
            kernel.route({origin, own.address}).value_or(netlink::Route{}).link == link_.index) {
            back = from_own_address(kernel, peer, own.address, origin);
        }
    }
    back.is_reflexive = true;
    return back;
}

Candidate Router::from_own_address(const Kernel& kernel, const DeviceAddress& peer,
                                   const IpAddress& from, const IpAddress& to) const {
    const std::optional<netlink::Route> unbound = kernel.route({to});
    const std::optional<netlink::Route> bound = kernel.route({to, from});
    const bool is_default =
        unbound && bound && unbound->source == from && unbound->link == bound->link;
    return {is_default ? std::nullopt : std::optional(from), to, std::min(local_.mtu, peer.mtu)};
}

std::uint32_t Router::max_datagram(const Candidate& candidate) const {
    const Kernel kernel = routes_.view();
    unsigned mtu = candidate.mtu;
    if (const auto route = kernel.route({candidate.destination, candidate.source})) {
        mtu = std::min(
            {mtu, route->mtu.value_or(mtu), route->is_local ? mtu : kernel.link(route->link).mtu});
    }
    return std::min(max_payload(std::max(mtu, min_mtu), candidate.destination),
                    max_payload(local_.mtu, local_.ip));
}

/// Among pairs that are equally fit, a link-local one comes last, and then our order decides.
PerFamily<Router::Pair> Router::judge_pairs(const Kernel& kernel, const DeviceAddress& peer) const {
    PerFamily<Pair> pairs;
    for (const DeviceAddress::Ip& from : local_.ip) {
        for (const DeviceAddress::Ip& to : peer.ip) {
            if (to.address.family() == from.address.family()) {
                pairs.push_back({from.address, to.address, judge(kernel, peer, from.address, to)});
            }
        }
    }
    const auto rank = [](const Pair& pair) {
        return std::pair(pair.verdict.fitness, pair.destination.is_v4_link_local());
    };
    if (pairs.size() > 1 && rank(pairs.back()) < rank(pairs.front())) {
        std::swap(pairs.front(), pairs.back());
    }
    return pairs;
}

/// Whether it leads to the peer at all, by whichever device.
Router::Verdict Router::judge_route(const Kernel& kernel, const DeviceAddress& peer,
                                    const netlink::RouteQuery& query) const {
    const bool shares_stack = peer.stack == local_.stack;
    if (!shares_stack &&
        (query.destination.is_loopback() || (query.source && query.source->is_loopback()))) {
        return {Fitness::no_route, "loopback does not lead to another host or network namespace"};
    }
    const auto route = kernel.route(query);
    if (!route) {
        return {Fitness::no_route, "there is no route"};
    }
    if (route->is_local && !shares_stack) {
        return {Fitness::no_route,
                "the peer is on another host, but its address is also one of ours"};
    }
    return {Fitness::good};
}

Router::Verdict Router::judge(const Kernel& kernel, const DeviceAddress& peer,
                              const IpAddress& from, const DeviceAddress::Ip& to) const {
    if (const Verdict verdict = judge_route(kernel, peer, {to.address, from});
        verdict.fitness != Fitness::good ||
        kernel.route({to.address, from}).value_or(netlink::Route{}).is_local) {
        return verdict;
    }
    const auto own_route = kernel.route({to.address, from, link_.index});
    if (!own_route) {
        return {Fitness::wrong_device, "no route to it leaves through this interface"};
    }
    // A default route matches even another host's private bridge.
    if (own_route->has_gateway && !to.has_gateway) {
        return {Fitness::wrong_device, "it is on another subnet, and its interface has no gateway"};
    }
    if (own_route->has_gateway && (from.is_v4_link_local() || to.address.is_v4_link_local())) {
        return {Fitness::wrong_device, "no router forwards a link-local address"};
    }
    return {Fitness::good};
}

void Router::refuse(const DeviceAddress& peer, const PerFamily<Pair>& pairs) const {
    fail(UCS_ERR_UNREACHABLE, "{} on {} cannot reach {}: {}", local_.to_string(), link_.name,
         peer.to_string(),
         pairs.empty() ? "one uses only IPv4 and the other only IPv6 (UCX_TCP_AF_PRIO)"
                       : pairs.front().verdict.reason);
}

}  // namespace ucshim::wire::udp

#pragma once

#include <vector>

#include "wire/netlink/route_cache.hpp"
#include "wire/udp/address.hpp"

namespace ucshim::wire::udp {

/// A way that packets might take to a peer.
struct Candidate {
    /// Empty where the kernel's own choice is right, which is the cheaper way to send.
    std::optional<IpAddress> source;
    IpAddress destination;
    /// The least of both ends.
    unsigned mtu;
    /// It leads back to where a packet came from.
    bool is_reflexive = false;
};

/// Decides from the kernel's routes which peers one device can reach, and how. Calls may overlap.
class Router {
public:
    /// `ips` are those of `link`, best first. `families` are those that we have sockets for.
    Router(netlink::Link link, std::span<const IpAddress> ips, std::vector<int> families);

    const netlink::Link& link() const { return link_; }
    const DeviceAddress& local() const { return local_; }

    /// Fails unless this device is a right choice for `peer`.
    void check_reachable(const DeviceAddress& peer) const;

    /// Best first: from this device to the peer's, and then to each of the peer's addresses by
    /// whichever device the kernel picks. Fails only if no route leads to `peer`, because it must
    /// also serve one that has chosen us.
    std::vector<Candidate> candidates(const DeviceAddress& peer) const;
    /// For answering what came from `origin`.
    Candidate reflexive(const DeviceAddress& peer, const IpAddress& origin) const;

    /// What the route and both ends allow. Without a route, what the ends do.
    std::uint32_t max_datagram(const Candidate&) const;
    /// The kernel has refused a datagram as too large, so it knows a lower path MTU than we do.
    void note_lower_mtu() const { routes_.invalidate(); }

private:
    using Kernel = netlink::RouteCache::View;

    /// Best first.
    enum class Fitness : std::uint8_t { good, wrong_device, no_route };
    struct Verdict {
        Fitness fitness;
        std::string_view reason;
    };
    /// One of this device's addresses, and the peer's of that family.
    struct Pair {
        IpAddress source;
        IpAddress destination;
        Verdict verdict;
    };

    /// Best first.
    PerFamily<Pair> judge_pairs(const Kernel&, const DeviceAddress& peer) const;
    Verdict judge(const Kernel&, const DeviceAddress& peer, const IpAddress& from,
                  const DeviceAddress::Ip& to) const;
    Verdict judge_route(const Kernel&, const DeviceAddress& peer, const netlink::RouteQuery&) const;
    Candidate from_own_address(const Kernel&, const DeviceAddress& peer, const IpAddress& from,
                               const IpAddress& to) const;
    [[noreturn]] void refuse(const DeviceAddress& peer, const PerFamily<Pair>& pairs) const;

    netlink::RouteCache routes_;
    netlink::Link link_;
    const std::vector<int> families_;
    DeviceAddress local_;
};

}  // namespace ucshim::wire::udp

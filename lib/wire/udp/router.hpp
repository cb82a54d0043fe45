#pragma once

#include "wire/netlink/route_cache.hpp"
#include "wire/udp/address.hpp"
#include "wire/udp/socket.hpp"

namespace ucshim::wire::udp {

/// A way that datagrams might take to a peer: one of our addresses, and its own of that family.
struct Candidate {
    /// Counts our addresses, and so our sockets.
    std::size_t source;
    DeviceAddress::Ip destination;
};

/// Decides from the kernel's routes which peers one device can reach, and how. Calls may overlap.
class Router {
public:
    /// The sockets are bound to addresses of `link`, best first.
    Router(netlink::Link link, std::span<const Socket> sockets);

    const netlink::Link& link() const { return link_; }
    const DeviceAddress& local() const { return local_; }

    /// Fails unless this device is a right choice for `peer`.
    void check_reachable(const DeviceAddress& peer) const;

    /// The best candidate. Fails only if no route leads to `peer`, because it must also serve one
    /// that has chosen us.
    Candidate choose(const DeviceAddress& peer) const;

    /// What the route and both ends allow. Fails if the route has gone.
    std::uint32_t max_datagram(const DeviceAddress& peer, const Candidate&) const;
    /// The kernel has refused a datagram as too large, so it knows a lower path MTU than we do.
    void note_lower_mtu() const { routes_.invalidate(); }

private:
    /// Best first.
    enum class Fitness : std::uint8_t { good, wrong_device, no_route };
    struct Verdict {
        Candidate candidate;
        Fitness fitness;
        std::string_view reason;
    };

    Verdict best_verdict(const DeviceAddress& peer) const;
    Verdict judge(const netlink::RouteCache::View&, const DeviceAddress& peer,
                  const Candidate&) const;
    [[noreturn]] void refuse(const DeviceAddress& peer, std::string_view reason) const;

    netlink::RouteCache routes_;
    netlink::Link link_;
    DeviceAddress local_;
};

}  // namespace ucshim::wire::udp

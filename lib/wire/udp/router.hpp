#pragma once

#include "wire/netlink/netlink.hpp"
#include "wire/udp/address.hpp"

namespace ucshim::wire::udp {

/// Decides from the kernel's routes which peers one device can reach. Calls may overlap.
class Router {
public:
    /// Fails unless the device is usable.
    explicit Router(std::string_view device);

    const netlink::Link& link() const { return link_; }
    const DeviceAddress& local() const { return local_; }

    /// Fails unless this device is a right choice for `peer`. It is stricter than `max_datagram`,
    /// which must also serve a peer that has chosen us.
    void check_reachable(const DeviceAddress& peer) const;

    /// What the route and both ends allow now. Fails if no route leads to `peer`.
    std::uint32_t max_datagram(const DeviceAddress& peer) const;

private:
    netlink::Route route_to(const DeviceAddress& peer) const;
    [[noreturn]] void refuse(const DeviceAddress& peer, std::string_view reason) const;

    netlink::Socket netlink_;
    netlink::Link link_;
    DeviceAddress local_;
};

}  // namespace ucshim::wire::udp

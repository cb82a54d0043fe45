#pragma once

#include <string>
#include <vector>

#include "wire/netlink/netlink.hpp"

namespace ucshim::wire::udp {

/// A network interface with the address that we would use on it.
struct NetworkDevice {
    netlink::Link link;
    std::optional<IpAddress> ip;
    /// Empty if the device is usable.
    std::string skip_reason;
};

std::vector<NetworkDevice> list_devices(const netlink::Socket& netlink);

/// Fails, with the reason, unless the device exists and is usable.
NetworkDevice find_usable_device(const netlink::Socket& netlink, std::string_view name);

}  // namespace ucshim::wire::udp

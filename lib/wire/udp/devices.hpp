#pragma once

#include <string>
#include <vector>

#include "base/settings.hpp"
#include "wire/netlink/netlink.hpp"

namespace ucshim::wire::udp {

/// A network interface with the addresses that we would use on it.
struct NetworkDevice {
    netlink::Link link;
    /// Best first.
    std::vector<IpAddress> ips;
    /// Empty if the device is usable.
    std::string skip_reason;
};

std::vector<NetworkDevice> list_devices(const Settings::Udp&);

/// Fails, with the reason, unless the device exists and is usable.
NetworkDevice find_usable_device(std::string_view name, const Settings::Udp&);

}  // namespace ucshim::wire::udp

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
    /// Empty for most virtual devices.
    std::optional<unsigned> megabits_per_second;

    /// As `Device`'s: by speed, with loopback and link-local devices last.
    unsigned preference() const;
};

/// Whether the device, and not the kernel, cuts a GSO send into datagrams.
bool offloads_udp_segmentation(const NetworkDevice&);

std::vector<NetworkDevice> list_devices(const Settings::Udp&);

/// Fails, with the reason, unless the device exists and is usable.
const NetworkDevice& find_usable_device(std::string_view name, std::span<const NetworkDevice>);

}  // namespace ucshim::wire::udp

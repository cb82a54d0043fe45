#include "wire/udp/devices.hpp"

#include <algorithm>
#include <tuple>

#include "base/error.hpp"
#include "wire/udp/address.hpp"

namespace ucshim::wire::udp {
namespace {

/// IPv4 first, as the host's tcp does; then the host's own, lasting address; then the kernel's
/// order.
std::optional<IpAddress> choose_ip(std::vector<netlink::Address> addresses, int link) {
    std::erase_if(addresses, [&](const netlink::Address& address) {
        return address.link != link || !address.is_ready || address.ip.is_link_local();
    });
    const auto best = std::ranges::min_element(addresses, {}, [](const netlink::Address& address) {
        return std::tuple(!address.ip.is_v4(), address.is_auxiliary, address.is_transient);
    });
    return best == addresses.end() ? std::nullopt : std::optional(best->ip);
}

std::string reason_to_skip(const netlink::Link& link, bool has_ip) {
    if (!link.is_up) {
        return "the interface is down";
    }
    if (!link.has_carrier) {
        return "the interface has no carrier";
    }
    if (!has_ip) {
        return "the interface has no IPv4 or routable IPv6 address";
    }
    if (link.mtu < min_mtu) {
        return fmt::format("its MTU of {} is below {}", link.mtu, min_mtu);
    }
    return {};
}

}  // namespace

std::vector<NetworkDevice> list_devices(const netlink::Socket& netlink) {
    const std::vector<netlink::Address> addresses = netlink.addresses();
    std::vector<NetworkDevice> devices;
    for (const netlink::Link& link : netlink.links()) {
        const std::optional<IpAddress> ip = choose_ip(addresses, link.index);
        devices.push_back({link, ip, reason_to_skip(link, ip.has_value())});
    }
    return devices;
}

NetworkDevice find_usable_device(const netlink::Socket& netlink, std::string_view name) {
    for (const NetworkDevice& device : list_devices(netlink)) {
        if (device.link.name != name) {
            continue;
        }
        if (!device.skip_reason.empty()) {
            fail(UCS_ERR_NO_DEVICE, "udp cannot use {}: {}", name, device.skip_reason);
        }
        return device;
    }
    fail(UCS_ERR_NO_DEVICE, "udp cannot use {}: there is no such network interface", name);
}

}  // namespace ucshim::wire::udp

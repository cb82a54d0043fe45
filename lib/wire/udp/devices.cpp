#include "wire/udp/devices.hpp"

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <tuple>

#include "base/descriptor.hpp"
#include "wire/udp/address.hpp"

namespace ucshim::wire::udp {
namespace {

/// A routable address before a link-local one; then the host's own, lasting address; then the
/// kernel's order.
std::optional<IpAddress> choose_ip(std::vector<netlink::Address> addresses, int link, int family) {
    std::erase_if(addresses, [&](const netlink::Address& address) {
        return address.link != link || address.ip.family() != family || !address.is_ready ||
               address.ip.is_link_local();
    });
    const auto best = std::ranges::min_element(addresses, {}, [](const netlink::Address& address) {
        return std::tuple(address.ip.is_v4_link_local(), address.is_auxiliary,
                          address.is_transient);
    });
    return best == addresses.end() ? std::nullopt : std::optional(best->ip);
}

/// One for each of `families` that the link has, in that order but for a link-local one.
std::vector<IpAddress> choose_ips(const std::vector<netlink::Address>& addresses,
                                  const netlink::Link& link, const std::vector<int>& families) {
    std::vector<IpAddress> ips;
    for (const int family : families) {
        const std::optional<IpAddress> ip = choose_ip(addresses, link.index, family);
        if (ip && std::ranges::count(ips, *ip) == 0) {
            ips.push_back(*ip);
        }
    }
    if (ips.size() > 1 && ips.front().is_v4_link_local()) {
        std::ranges::reverse(ips);
    }
    // Peers on loopback have the very addresses that we have, so a second would only cost time.
    if (ips.size() > 1 && ips.front().is_loopback()) {
        ips.pop_back();
    }
    return ips;
}

std::string reason_to_skip(const netlink::Link& link, bool has_ip) {
    if (!link.is_up) {
        return "the interface is down";
    }
    if (!link.has_carrier) {
        return "the interface has no carrier";
    }
    if (!has_ip) {
        return "the interface has no IPv4 or routable IPv6 address that UCX_TCP_AF_PRIO allows";
    }
    if (link.mtu < min_mtu) {
        return fmt::format("its MTU of {} is below {}", link.mtu, min_mtu);
    }
    return {};
}

/// Not through sysfs, which may show another network namespace. A socket of any family will do.
bool ask_ethtool(const std::string& device, void* command) {
    const Descriptor asker(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, 0), "socket");
    ifreq request{};
    device.copy(request.ifr_name, IFNAMSIZ - 1);
    request.ifr_data = static_cast<char*>(command);
    return ioctl(asker.get(), SIOCETHTOOL, &request) == 0;
}

std::optional<unsigned> speed_of(const std::string& device) {
    ethtool_cmd command{.cmd = ETHTOOL_GSET};
    if (!ask_ethtool(device, &command)) {
        return std::nullopt;
    }
    const unsigned speed = ethtool_cmd_speed(&command);
    const bool is_known = speed != 0 && speed != static_cast<unsigned>(SPEED_UNKNOWN);
    return is_known ? std::optional(speed) : std::nullopt;
}

}  // namespace

unsigned NetworkDevice::preference() const {
    const bool is_routable = !ips.empty() && !ips[0].is_loopback() && !ips[0].is_v4_link_local();
    return is_routable ? megabits_per_second.value_or(1) : 0;
}

/// A feature's bit varies between kernels, so it is found by its name.
bool offloads_udp_segmentation(const NetworkDevice& device) {
    constexpr std::size_t most_features = 512;
    constexpr std::size_t block_bits = 32;
    struct {
        std::uint32_t command = ETHTOOL_GSTRINGS;
        std::uint32_t set = ETH_SS_FEATURES;
        std::uint32_t count = 0;
        std::array<std::array<char, ETH_GSTRING_LEN>, most_features> each{};
    } names;
    struct {
        std::uint32_t command = ETHTOOL_GFEATURES;
        std::uint32_t count = most_features / block_bits;
        std::array<ethtool_get_features_block, most_features / block_bits> blocks{};
    } features;
    if (!ask_ethtool(device.link.name, &names) || !ask_ethtool(device.link.name, &features)) {
        return false;
    }
    const std::size_t bit =
        std::ranges::find(names.each, decltype(names.each)::value_type{"tx-udp-segmentation"}) -
        names.each.begin();
    return bit < most_features &&
           (features.blocks[bit / block_bits].active >> bit % block_bits & 1U) != 0;
}

std::vector<NetworkDevice> list_devices(const Settings::Udp& settings) {
    const netlink::Socket netlink;
    const std::vector<netlink::Address> addresses = netlink.addresses();
    std::vector<NetworkDevice> devices;
    for (const netlink::Link& link : netlink.links()) {
        const std::vector<IpAddress> ips = choose_ips(addresses, link, settings.families);
        devices.push_back({link, ips, reason_to_skip(link, !ips.empty()),
                           ips.empty() ? std::nullopt : speed_of(link.name)});
    }
    return devices;
}

const NetworkDevice& find_usable_device(std::string_view name,
                                        std::span<const NetworkDevice> devices) {
    for (const NetworkDevice& device : devices) {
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

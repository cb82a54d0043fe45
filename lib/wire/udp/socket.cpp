#include "wire/udp/socket.hpp"

#include <linux/ethtool.h>
#include <linux/sock_diag.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <netinet/udp.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <climits>

namespace ucshim::wire::udp {

Socket::Socket(const IpAddress& ip, const Settings::Udp& settings)
    : descriptor_(socket(ip.family(), SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, IPPROTO_UDP),
                  "cannot open a UDP socket") {
    const int wanted = static_cast<int>(std::min<std::size_t>(settings.socket_buffer, INT_MAX));
    set_option(SOL_SOCKET, SO_RCVBUF, wanted, "SO_RCVBUF");
    set_option(SOL_SOCKET, SO_SNDBUF, wanted, "SO_SNDBUF");
    set_option(SOL_UDP, UDP_GRO, 1, "UDP_GRO (Linux 5.0 or later)");
    if (ip.is_v4()) {
        set_option(SOL_IP, IP_MTU_DISCOVER, IP_PMTUDISC_DO, "IP_MTU_DISCOVER");
    } else {
        set_option(SOL_IPV6, IPV6_MTU_DISCOVER, IPV6_PMTUDISC_DO, "IPV6_MTU_DISCOVER");
    }
    bind_in_range(ip, settings.port_range);

    SocketAddress bound;
    socklen_t size = sizeof bound;
    check_errno(getsockname(descriptor(), &bound.any, &size), "getsockname");
    port_ = bound.port();

    int granted = 0;
    size = sizeof granted;
    check_errno(getsockopt(descriptor(), SOL_SOCKET, SO_RCVBUF, &granted, &size), "SO_RCVBUF");
    receive_buffer_ = granted;
}

std::uint32_t Socket::kernel_drops() const noexcept {
    std::array<std::uint32_t, SK_MEMINFO_VARS> counters{};
    socklen_t size = sizeof counters;
    getsockopt(descriptor(), SOL_SOCKET, SO_MEMINFO, counters.data(), &size);
    return counters[SK_MEMINFO_DROPS];
}

std::optional<unsigned> Socket::megabits_per_second(const std::string& device) const {
    // Not from sysfs, which may show another network namespace.
    ethtool_cmd command{.cmd = ETHTOOL_GSET};
    ifreq request{};
    device.copy(request.ifr_name, IFNAMSIZ - 1);
    request.ifr_data = reinterpret_cast<char*>(&command);
    if (ioctl(descriptor(), SIOCETHTOOL, &request) < 0) {
        return std::nullopt;
    }
    const unsigned speed = ethtool_cmd_speed(&command);
    const bool is_known = speed != 0 && speed != static_cast<unsigned>(SPEED_UNKNOWN);
    return is_known ? std::optional(speed) : std::nullopt;
}

void Socket::set_option(int level, int name, int value, const char* what) const {
    check_errno(setsockopt(descriptor(), level, name, &value, sizeof value), what);
}

void Socket::bind_in_range(const IpAddress& ip, PortRange range) const {
    for (unsigned port = range.first; port <= range.last; ++port) {
        const SocketAddress address(ip, port);
        if (bind(descriptor(), &address.any, address.size()) == 0) {
            return;
        }
        if (const int error = errno; error != EADDRINUSE || port == 0) {
            fail(UCS_ERR_IO_ERROR, "cannot bind a UDP socket to {}: {}", to_string(ip, port),
                 std::generic_category().message(error));
        }
    }
    fail(UCS_ERR_BUSY,
         "port range is full: UDP ports {}-{} of {} are all in use, and each UCX worker needs "
         "one; widen UCSHIM_UDP_PORT_RANGE",
         range.first, range.last, ip.to_string());
}

}  // namespace ucshim::wire::udp

#include "wire/udp/socket.hpp"

#include <linux/ethtool.h>
#include <linux/sock_diag.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <climits>

#include "base/log.hpp"

namespace ucshim::wire::udp {

Socket::Socket(const IpAddress& ip, std::size_t buffer_size)
    : descriptor_(socket(ip.family(), SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, IPPROTO_UDP),
                  "cannot open a UDP socket"),
      ip_(ip) {
    const int wanted = static_cast<int>(std::min<std::size_t>(buffer_size, INT_MAX));
    check_errno(set_option(SOL_SOCKET, SO_RCVBUF, wanted), "SO_RCVBUF");
    check_errno(set_option(SOL_SOCKET, SO_SNDBUF, wanted), "SO_SNDBUF");
    check_errno(ip.is_v4() ? set_option(SOL_IP, IP_MTU_DISCOVER, IP_PMTUDISC_DO)
                           : set_option(SOL_IPV6, IPV6_MTU_DISCOVER, IPV6_PMTUDISC_DO),
                "cannot forbid fragmentation");

    // ECN (RFC 3168): say that we heed marks, and see them. Where that is refused, loss is the
    // signal.
    constexpr int ect0 = 2;
    if (ip.is_v4() ? set_option(SOL_IP, IP_RECVTOS, 1) == 0
                   : set_option(SOL_IPV6, IPV6_RECVTCLASS, 1) == 0) {
        ip.is_v4() ? set_option(SOL_IP, IP_TOS, ect0) : set_option(SOL_IPV6, IPV6_TCLASS, ect0);
    }
    // Without GRO, datagrams come one by one.
    set_option(SOL_UDP, UDP_GRO, 1);
    // A kernel without GSO would ignore the control message, and send a whole run as one datagram.
    can_segment_ = set_option(SOL_UDP, UDP_SEGMENT, 0) == 0;

    int granted = 0;
    socklen_t size = sizeof granted;
    check_errno(getsockopt(descriptor(), SOL_SOCKET, SO_RCVBUF, &granted, &size), "SO_RCVBUF");
    receive_buffer_ = granted;
}

std::vector<Socket> Socket::bind_all(std::span<const IpAddress> ips,
                                     const Settings::Udp& settings) {
    // The port that the kernel picks for the first address may be taken on the second.
    constexpr unsigned ephemeral_attempts = 64;
    const PortRange range = settings.port_range;
    const unsigned attempts = range.first == 0 ? ephemeral_attempts : range.last - range.first + 1;
    for (unsigned index = 0; index < attempts; ++index) {
        const std::uint16_t port = range.first == 0 ? 0 : range.first + index;
        if (auto sockets = bind_all_to(port, ips, settings.socket_buffer); !sockets.empty()) {
            return sockets;
        }
    }
    if (range.first == 0) {
        fail(UCS_ERR_BUSY, "the kernel has no free UDP port on {}", ips.front().to_string());
    }
    fail(UCS_ERR_BUSY,
         "port range is full: UDP ports {}-{} of {} are all in use, and each UCX worker needs "
         "one; widen UCSHIM_UDP_PORT_RANGE",
         range.first, range.last, ips.front().to_string());
}

std::vector<Socket> Socket::bind_all_to(std::uint16_t port, std::span<const IpAddress> ips,
                                        std::size_t buffer_size) {
    std::vector<Socket> sockets;
    for (const IpAddress& ip : ips) {
        try {
            Socket socket(ip, buffer_size);
            if (!socket.bind_to(sockets.empty() ? port : sockets.front().port())) {
                return {};
            }
            sockets.push_back(std::move(socket));
        } catch (const Failure& failure) {
            // A sandbox may forbid one family.
            if (sockets.empty()) {
                throw;
            }
            log::diag("udp does without {}: {}", ip.to_string(), failure.what());
        }
    }
    return sockets;
}

bool Socket::bind_to(std::uint16_t port) {
    SocketAddress address(ip_, port);
    socklen_t size = address.size();
    if (bind(descriptor(), &address.any, size) != 0) {
        if (const int error = errno; error != EADDRINUSE) {
            fail(UCS_ERR_IO_ERROR, "cannot bind a UDP socket to {}: {}", to_string(ip_, port),
                 std::generic_category().message(error));
        }
        return false;
    }
    check_errno(getsockname(descriptor(), &address.any, &size), "getsockname");
    port_ = address.port();
    return true;
}

std::uint32_t Socket::kernel_drops() const noexcept {
    std::array<std::uint32_t, SK_MEMINFO_VARS> counters{};
    socklen_t size = sizeof counters;
    getsockopt(descriptor(), SOL_SOCKET, SO_MEMINFO, counters.data(), &size);
    return counters[SK_MEMINFO_DROPS];
}

std::size_t Socket::queued_bytes() const noexcept {
    int bytes = 0;
    ioctl(descriptor(), SIOCOUTQ, &bytes);
    return bytes;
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

int Socket::set_option(int level, int name, int value) const {
    return setsockopt(descriptor(), level, name, &value, sizeof value);
}

}  // namespace ucshim::wire::udp

#include "wire/udp/socket.hpp"

#include <linux/filter.h>
#include <linux/sock_diag.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <climits>

namespace ucshim::wire::udp {

int set_option(int descriptor, int level, int name, int value) {
    return setsockopt(descriptor, level, name, &value, sizeof value);
}

Descriptor open_socket(int family, int type) {
    Descriptor opened(socket(family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0),
                      type == SOCK_DGRAM ? "cannot open a UDP socket" : "cannot open a TCP socket");
    if (family == AF_INET6) {
        check_errno(set_option(opened.get(), SOL_IPV6, IPV6_V6ONLY, 1), "IPV6_V6ONLY");
    }
    return opened;
}

std::optional<std::uint16_t> bind_to_any(const Descriptor& socket, int family, std::uint16_t port) {
    SocketAddress address;
    address.v4.sin_family = family;
    address.v4.sin_port = htons(port);
    socklen_t size = address.size();
    if (bind(socket.get(), &address.any, size) != 0) {
        if (const int error = errno; error != EADDRINUSE) {
            fail(UCS_ERR_IO_ERROR, "cannot bind a socket to port {}: {}", port,
                 std::generic_category().message(error));
        }
        return std::nullopt;
    }
    check_errno(getsockname(socket.get(), &address.any, &size), "getsockname");
    return address.port();
}

Socket::Socket(int family, std::size_t buffer_size)
    : descriptor_(open_socket(family, SOCK_DGRAM)), family_(family), buffer_size_(buffer_size) {
    const auto set = [this](int level, int name, int value) {
        return set_option(descriptor(), level, name, value);
    };
    const bool is_v4 = family == AF_INET;
    const int wanted = static_cast<int>(std::min<std::size_t>(buffer_size, INT_MAX));
    check_errno(set(SOL_SOCKET, SO_RCVBUF, wanted), "SO_RCVBUF");
    check_errno(set(SOL_SOCKET, SO_SNDBUF, wanted), "SO_SNDBUF");
    check_errno(is_v4 ? set(SOL_IP, IP_MTU_DISCOVER, IP_PMTUDISC_DO)
                      : set(SOL_IPV6, IPV6_MTU_DISCOVER, IPV6_PMTUDISC_DO),
                "cannot forbid fragmentation");

    // ECN (RFC 3168): say that we heed marks, and see them. Where that is refused, loss is the
    // signal.
    constexpr int ect0 = 2;
    if (is_v4 ? set(SOL_IP, IP_RECVTOS, 1) == 0 : set(SOL_IPV6, IPV6_RECVTCLASS, 1) == 0) {
        is_v4 ? set(SOL_IP, IP_TOS, ect0) : set(SOL_IPV6, IPV6_TCLASS, ect0);
    }
    // Without GRO, datagrams come one by one.
    set(SOL_UDP, UDP_GRO, 1);
    // A kernel without GSO would ignore the control message, and send a whole run as one datagram.
    can_segment_ = set(SOL_UDP, UDP_SEGMENT, 0) == 0;

    int granted = 0;
    socklen_t size = sizeof granted;
    check_errno(getsockopt(descriptor(), SOL_SOCKET, SO_RCVBUF, &granted, &size), "SO_RCVBUF");
    receive_buffer_ = granted;
}

bool Socket::bind(std::uint16_t port) {
    port_ = bind_to_any(descriptor_, family_, port).value_or(0);
    return port_ != 0;
}

void Socket::relieve_if_stuck(Time now) noexcept {
    // A NIC that sends at all has sent something by then, unless its link is paused.
    constexpr Duration longest_standstill = std::chrono::milliseconds(10);
    if (const std::size_t queued = queued_bytes(); std::exchange(stuck_bytes_, queued) != queued) {
        stuck_since_ = now;
    } else if (now - stuck_since_ >= longest_standstill) {
        stuck_since_ = now;
        std::ignore = attempt([this] { open_relief(); });  // Or else sends go on waiting.
    }
}

void Socket::open_relief() {
    auto relief = std::make_unique<Socket>(family_, buffer_size_);
    for (const int each : {descriptor(), relief->descriptor()}) {
        check_errno(set_option(each, SOL_SOCKET, SO_REUSEPORT, 1), "SO_REUSEPORT");
    }
    if (relief->bind(port_)) {
        // Whatever arrives goes to the port's first socket.
        sock_filter first = BPF_STMT(BPF_RET | BPF_K, 0);
        const sock_fprog program{1, &first};
        check_errno(setsockopt(relief->descriptor(), SOL_SOCKET, SO_ATTACH_REUSEPORT_CBPF, &program,
                               sizeof program),
                    "SO_ATTACH_REUSEPORT_CBPF");
        sending_fd_ = relief->fd();
        relief_ = std::move(relief);
    }
}

std::uint32_t Socket::kernel_drops() const noexcept {
    std::array<std::uint32_t, SK_MEMINFO_VARS> counters{};
    socklen_t size = sizeof counters;
    getsockopt(descriptor(), SOL_SOCKET, SO_MEMINFO, counters.data(), &size);
    return counters[SK_MEMINFO_DROPS];
}

std::size_t Socket::queued_bytes() const noexcept {
    int bytes = 0;
    ioctl(static_cast<int>(sending_fd_), SIOCOUTQ, &bytes);
    return bytes;
}

}  // namespace ucshim::wire::udp

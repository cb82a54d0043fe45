#pragma once

#include <netinet/udp.h>
#include <sys/syscall.h>

#include <optional>
#include <vector>

#include "base/descriptor.hpp"
#include "base/settings.hpp"
#include "wire/udp/address.hpp"

// Older C libraries lack these, whatever the kernel has.
#ifndef UDP_SEGMENT
#define UDP_SEGMENT 103
#endif
#ifndef UDP_GRO
#define UDP_GRO 104
#endif

namespace ucshim::wire::udp {

/// A bound, non-blocking UDP socket that never fragments, with GSO and GRO if the kernel has them.
/// IP_RECVERR stays off, so no peer's ICMP error can fail a call made for another.
class Socket {
public:
    /// One for each address, all on the same port. An address after the first that cannot be used
    /// is left out. Fails if the port range is full.
    static std::vector<Socket> bind_all(std::span<const IpAddress> ips, const Settings::Udp&);

    int descriptor() const { return descriptor_.get(); }
    const IpAddress& ip() const { return ip_; }
    std::uint16_t port() const { return port_; }
    bool can_segment() const { return can_segment_; }
    /// What the kernel granted, which net.core.rmem_max caps silently.
    std::size_t receive_buffer() const { return receive_buffer_; }
    /// Packets that found the receive buffer full or had a bad checksum.
    std::uint32_t kernel_drops() const noexcept;
    /// Sent, and still in the queueing discipline or the NIC.
    std::size_t queued_bytes() const noexcept;
    /// Empty for most virtual devices.
    std::optional<unsigned> megabits_per_second(const std::string& device) const;

    // libc's wrappers are cancellation points: two atomic operations a call, and a way to unwind
    // through an interface that is half updated.
    long send_to(Bytes bytes, const SocketAddress& to) const noexcept {
        return syscall(SYS_sendto, fd(), bytes.data(), bytes.size(), 0L, &to, long{to.size()});
    }
    /// These two return how many messages went or came, or -1 with errno.
    long send(std::span<mmsghdr> messages) const noexcept {
        return syscall(SYS_sendmmsg, fd(), messages.data(), messages.size(), 0L);
    }
    long receive(std::span<mmsghdr> messages) const noexcept {
        if (messages.size() > 1) {
            return syscall(SYS_recvmmsg, fd(), messages.data(), messages.size(), 0L, nullptr);
        }
        const long size = syscall(SYS_recvmsg, fd(), &messages[0].msg_hdr, 0L);
        messages[0].msg_len = size;
        return size < 0 ? size : 1;
    }

private:
    Socket(const IpAddress& ip, std::size_t buffer_size);

    /// Empty if the port is taken on any of the addresses.
    static std::vector<Socket> bind_all_to(std::uint16_t port, std::span<const IpAddress> ips,
                                           std::size_t buffer_size);
    /// False if the port is taken.
    bool bind_to(std::uint16_t port);

    long fd() const { return descriptor_.get(); }
    int set_option(int level, int name, int value) const;

    Descriptor descriptor_;
    IpAddress ip_;
    std::uint16_t port_ = 0;
    bool can_segment_;
    std::size_t receive_buffer_;
};

}  // namespace ucshim::wire::udp

#pragma once

#include <sys/syscall.h>

#include <optional>

#include "base/descriptor.hpp"
#include "base/settings.hpp"
#include "wire/udp/address.hpp"

namespace ucshim::wire::udp {

/// A bound, non-blocking UDP socket that never fragments and accepts coalesced datagrams.
/// IP_RECVERR stays off, so no peer's ICMP error can fail a call made for another.
class Socket {
public:
    /// Fails if the port range is full.
    Socket(const IpAddress& ip, const Settings::Udp& settings);

    int descriptor() const { return descriptor_.get(); }
    std::uint16_t port() const { return port_; }
    /// What the kernel granted, which net.core.rmem_max caps silently.
    std::size_t receive_buffer() const { return receive_buffer_; }
    /// Packets that found the receive buffer full or had a bad checksum.
    std::uint32_t kernel_drops() const noexcept;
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
    long fd() const { return descriptor_.get(); }
    void set_option(int level, int name, int value, const char* what) const;
    void bind_in_range(const IpAddress& ip, PortRange range) const;

    Descriptor descriptor_;
    std::uint16_t port_;
    std::size_t receive_buffer_;
};

}  // namespace ucshim::wire::udp

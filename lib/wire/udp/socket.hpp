#pragma once

#include <netinet/udp.h>
#include <sys/syscall.h>

#include <memory>
#include <optional>

#include "base/descriptor.hpp"
#include "base/time.hpp"
#include "wire/udp/address.hpp"

// Older C libraries lack these, whatever the kernel has.
#ifndef UDP_SEGMENT
#define UDP_SEGMENT 103
#endif
#ifndef UDP_GRO
#define UDP_GRO 104
#endif

namespace ucshim::wire::udp {

int set_option(int descriptor, int level, int name, int value);

/// A non-blocking socket of one IP family. `type` is SOCK_DGRAM or SOCK_STREAM.
Descriptor open_socket(int family, int type);
/// Binds it to every address of its family. Returns the port, or nothing if that is taken.
std::optional<std::uint16_t> bind_to_any(const Descriptor& socket, int family, std::uint16_t port);

/// A non-blocking UDP socket that never fragments, with GSO and GRO if the kernel has them.
/// IP_RECVERR stays off, so no peer's ICMP error can fail a call made for another.
class Socket {
public:
    Socket(int family, std::size_t buffer_size);

    /// To every address of its family. False if the port is taken.
    bool bind(std::uint16_t port);

    /// Datagrams for a neighbour that does not answer ARP wait in the kernel for 3 s, and count
    /// against the send buffer. A few vanished hosts would thus stop all sending. So call this
    /// when a send finds no room: if nothing has left the buffer for a while, later sends use a new
    /// socket on the same port.
    void relieve_if_stuck(Time now) noexcept;

    void close_in_child() const noexcept {
        close(descriptor());
        if (relief_) {
            close(relief_->descriptor());
        }
    }

    int descriptor() const { return descriptor_.get(); }
    int family() const { return family_; }
    std::uint16_t port() const { return port_; }
    bool can_segment() const { return can_segment_; }
    /// What the kernel granted, which net.core.rmem_max caps silently.
    std::size_t receive_buffer() const { return receive_buffer_; }
    /// Packets that found the receive buffer full or had a bad checksum.
    std::uint32_t kernel_drops() const noexcept;
    /// Sent, and still in the queueing discipline or the NIC.
    std::size_t queued_bytes() const noexcept;

    // libc's wrappers are cancellation points: two atomic operations a call, and a way to unwind
    // through an interface that is half updated.
    long send_to(Bytes bytes, const SocketAddress& to) const noexcept {
        return syscall(SYS_sendto, sending_fd_, bytes.data(), bytes.size(), 0L, &to,
                       long{to.size()});
    }
    /// These two return how many messages went or came, or -1 with errno.
    long send(std::span<mmsghdr> messages) const noexcept {
        return syscall(SYS_sendmmsg, sending_fd_, messages.data(), messages.size(), 0L);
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
    void open_relief();

    Descriptor descriptor_;
    long sending_fd_ = descriptor_.get();
    int family_;
    std::size_t buffer_size_;
    std::uint16_t port_ = 0;
    bool can_segment_;
    std::size_t receive_buffer_;

    std::unique_ptr<Socket> relief_;
    /// What the send buffer has held since then.
    std::size_t stuck_bytes_ = 0;
    Time stuck_since_;
};

}  // namespace ucshim::wire::udp

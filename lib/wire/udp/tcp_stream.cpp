#include "wire/udp/tcp_stream.hpp"

#include <netinet/tcp.h>

#include "wire/udp/socket.hpp"

namespace ucshim::wire::udp {
namespace {

// Keepalives show whether the machine of a stopped peer is still there, and keep a NAT's mapping.
constexpr int keepalive_seconds = 2;
// This many in a row, or as many retransmissions, are not lost by chance.
constexpr unsigned most_unanswered = 3;

/// All zero without a socket.
tcp_info info_of(const std::optional<Descriptor>& socket) {
    tcp_info info{};
    socklen_t size = sizeof info;
    if (socket) {
        getsockopt(socket->get(), SOL_TCP, TCP_INFO, &info, &size);
    }
    return info;
}

bool is_unanswered(const tcp_info& info) {
    return std::max(info.tcpi_retransmits, info.tcpi_probes) >= most_unanswered;
}

}  // namespace

TcpStream::TcpStream(Descriptor socket, const Epoll& poll_set, Hello::Purpose purpose,
                     std::optional<Hello> unsent)
    : socket_(std::move(socket)), poll_set_(poll_set), purpose_(purpose), unsent_(unsent) {
    const int descriptor = socket_->get();
    set_option(descriptor, SOL_TCP, TCP_NODELAY, 1);
    set_option(descriptor, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(descriptor, SOL_TCP, TCP_KEEPIDLE, keepalive_seconds);
    set_option(descriptor, SOL_TCP, TCP_KEEPINTVL, keepalive_seconds);
    check_errno(poll_set.add(descriptor, this, EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET),
                "epoll_ctl");
}

void TcpStream::connect(const Descriptor& socket, const std::optional<IpAddress>& source,
                        const SocketAddress& to) {
    if (source) {
        // The port is then chosen by `connect`, which can share one among destinations.
        set_option(socket.get(), SOL_IP, IP_BIND_ADDRESS_NO_PORT, 1);
        const SocketAddress from(*source, 0);
        check_errno(bind(socket.get(), &from.any, from.size()), "bind");
    }
    if (syscall(SYS_connect, long{socket.get()}, &to, long{to.size()}) != 0 &&
        errno != EINPROGRESS) {
        check_errno(-1, "connect");
    }
}

void TcpStream::note_events(std::uint32_t events) {
    is_hung_up_ = is_hung_up_ || (events & (EPOLLRDHUP | EPOLLHUP | EPOLLERR)) != 0;
    is_readable_ = is_readable_ || is_hung_up_ || (events & EPOLLIN) != 0;
    is_writable_ = is_writable_ || is_hung_up_ || (events & EPOLLOUT) != 0;
}

// As for datagrams, these avoid libc's cancellation points.

std::optional<std::size_t> TcpStream::read(MutableBytes bytes) noexcept {
    if (has_ended() || !is_readable_) {
        return has_ended() ? std::nullopt : std::optional<std::size_t>(0);
    }
    const long result =
        syscall(SYS_recvfrom, long{socket_->get()}, bytes.data(), bytes.size(), 0L, 0L, 0L);
    if (result == 0) {
        end(0);
        return std::nullopt;
    }
    return outcome_of(result, bytes.size(), is_readable_);
}

std::optional<std::size_t> TcpStream::write(Bytes bytes, bool has_more) noexcept {
    send_hello();
    const iovec piece{const_cast<std::byte*>(bytes.data()), bytes.size()};
    return send({&piece, 1}, has_more);
}

std::optional<std::size_t> TcpStream::write(std::span<const iovec> pieces) noexcept {
    send_hello();
    return send(pieces, false);
}

/// An empty send buffer takes it whole or not at all.
void TcpStream::send_hello() {
    if (unsent_) [[unlikely]] {
        if (const iovec piece{&*unsent_, sizeof(Hello)}; send({&piece, 1}, true).value_or(0) != 0) {
            unsent_.reset();
        }
    }
}

std::optional<std::size_t> TcpStream::send(std::span<const iovec> pieces, bool has_more) {
    if (has_ended() || !is_writable_) {
        return has_ended() ? std::nullopt : std::optional<std::size_t>(0);
    }
    std::size_t size = 0;
    for (const iovec& piece : pieces) {
        size += piece.iov_len;
    }
    const msghdr message{.msg_iov = const_cast<iovec*>(pieces.data()), .msg_iovlen = pieces.size()};
    return outcome_of(syscall(SYS_sendmsg, long{socket_->get()}, &message,
                              long{MSG_NOSIGNAL | (has_more ? MSG_MORE : 0)}),
                      size, is_writable_);
}

/// A short count means that the socket is empty, or full, until its next event.
std::optional<std::size_t> TcpStream::outcome_of(long result, std::size_t wanted, bool& is_ready) {
    if (result < 0 && errno != EAGAIN) {
        end(errno);
        return std::nullopt;
    }
    const std::size_t count = std::max(result, 0L);
    is_ready = count == wanted || (is_hung_up_ && count != 0);
    return count;
}

bool TcpStream::is_answered() const {
    const tcp_info info = info_of(socket_);
    return info.tcpi_state == TCP_ESTABLISHED && !is_unanswered(info);
}

bool TcpStream::has_stalled() const {
    return is_unanswered(info_of(socket_));
}

void TcpStream::end(int error) {
    if (socket_) {
        error_ = error;
        leave_poll_set();
        socket_.reset();
    }
}

/// Closing alone would leave it in the set while a forked child has a copy.
void TcpStream::leave_poll_set() const {
    if (socket_) {
        poll_set_.remove(socket_->get());
    }
}

void TcpStream::close_in_child() const {
    if (socket_) {
        close(socket_->get());
    }
}

}  // namespace ucshim::wire::udp

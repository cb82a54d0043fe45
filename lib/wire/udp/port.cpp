#include "wire/udp/port.hpp"

#include <netinet/tcp.h>

#include "base/log.hpp"

namespace ucshim::wire::udp {
namespace {

// The kernel keeps a connection to itself until it has sent something, for about this many seconds.
// So a silent one takes no descriptor, and the backlog bounds their number.
constexpr int seconds_for_first_bytes = 3;

/// Empty if the port is taken.
std::optional<Descriptor> listen_on(int family, std::uint16_t port) {
    Descriptor listener = open_socket(family, SOCK_STREAM);
    // An earlier job's connections may still be in TIME_WAIT there.
    check_errno(set_option(listener.get(), SOL_SOCKET, SO_REUSEADDR, 1), "SO_REUSEADDR");
    check_errno(set_option(listener.get(), SOL_TCP, TCP_DEFER_ACCEPT, seconds_for_first_bytes),
                "TCP_DEFER_ACCEPT");
    if (!bind_to_any(listener, family, port) || listen(listener.get(), INT16_MAX) != 0) {
        return std::nullopt;
    }
    return listener;
}

/// Empty if the number is taken for any of the sockets.
std::optional<Port> open_number(std::uint16_t number, std::span<const int> families,
                                const Settings::Udp& settings) {
    Port port;
    for (const int family : families) {
        const Result<bool> is_bound = attempt([&] {
            Socket socket(family, settings.socket_buffer);
            const bool is_free = socket.bind(port.sockets.empty() ? number : port.number());
            port.sockets.push_back(std::move(socket));
            return is_free;
        });
        if (!is_bound && !port.sockets.empty()) {  // A sandbox may forbid one family.
            log::diag("udp does without its second IP family: {}", is_bound.error().message);
        } else if (!value_or_fail(Result<bool>(is_bound))) {
            return std::nullopt;
        }
    }
    if (settings.tcp_port_range.contains(port.number())) {
        return number != 0 ? std::optional(std::move(port)) : std::nullopt;
    }
    for (const Socket& socket : port.sockets) {
        auto listener = attempt([&] { return listen_on(socket.family(), port.number()); });
        if (!listener) {
            log::diag("udp takes no TCP connections: {}", listener.error().message);
            port.listeners.clear();
            break;
        }
        if (!*listener) {
            return std::nullopt;
        }
        port.listeners.push_back(std::move(**listener));
    }
    return port;
}

}  // namespace

Port Port::open(std::span<const int> families, const Settings::Udp& settings) {
    // The number that the kernel picks for the first socket may be taken for another.
    constexpr unsigned ephemeral_attempts = 64;
    const PortRange range = settings.port_range;
    const unsigned attempts = range.is_set() ? range.last - range.first + 1 : ephemeral_attempts;
    for (unsigned index = 0; index < attempts; ++index) {
        if (auto port = open_number(range.is_set() ? range.first + index : 0, families, settings)) {
            return std::move(*port);
        }
    }
    if (!range.is_set()) {
        fail(UCS_ERR_BUSY, "the kernel has no port that is free for both UDP and TCP");
    }
    fail(UCS_ERR_BUSY,
         "port range is full: ports {}-{} are all in use, and each UCX worker needs one for each "
         "device; widen UCSHIM_UDP_PORT_RANGE",
         range.first, range.last);
}

}  // namespace ucshim::wire::udp

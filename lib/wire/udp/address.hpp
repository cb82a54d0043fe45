#pragma once

#include <netinet/in.h>

#include <cstdint>
#include <string>

#include "protocol/link.hpp"
#include "wire/netlink/ip_address.hpp"

namespace ucshim::wire::udp {

/// Names one network namespace of one running kernel.
enum class StackId : std::uint64_t {};

/// The calling thread's.
StackId current_stack();

/// What a peer is told of a network interface.
struct DeviceAddress {
    /// Older UCP versions carry at most 31 bytes.
    static constexpr std::size_t packed_size = 28;

    /// Fails if the bytes are malformed.
    static DeviceAddress unpack(Bytes packed);
    decltype(protocol::Address::device) pack() const;

    IpAddress ip;
    unsigned mtu;
    /// Loopback and bridge addresses repeat from host to host, so `ip` alone identifies nothing.
    StackId stack;
    /// Or a default route. Without either, the interface cannot answer anyone beyond its own
    /// subnets.
    bool has_gateway;
};

/// The least MTU that every IPv4 host must accept.
inline constexpr unsigned min_mtu = 576;

/// The largest UDP payload that an MTU carries to `ip` unfragmented.
std::uint32_t max_payload(unsigned mtu, const IpAddress& ip);

/// An address and port as the socket calls take them.
union SocketAddress {
    SocketAddress() : v6{} {}
    SocketAddress(const IpAddress& ip, std::uint16_t port);

    socklen_t size() const { return any.sa_family == AF_INET ? sizeof v4 : sizeof v6; }
    /// Both families keep it in the same place.
    std::uint16_t port() const { return ntohs(v4.sin_port); }

    sockaddr any;
    sockaddr_in v4;
    sockaddr_in6 v6;
};

/// "192.0.2.1:7" or "[2001:db8::1]:7".
std::string to_string(const IpAddress& ip, std::uint16_t port);

}  // namespace ucshim::wire::udp

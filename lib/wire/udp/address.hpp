#pragma once

#include <netinet/in.h>

#include <cstdint>
#include <string>

#include "protocol/link.hpp"
#include "wire/netlink/ip_address.hpp"
#include "wire/udp/stack_id.hpp"

namespace ucshim::wire::udp {

/// Raise it with every change to udp's addresses or packets. Builds that differ in it take each
/// other for unreachable, and read no further than the first byte of an address.
inline constexpr unsigned format_version = 5;

/// IPv4 and IPv6.
inline constexpr std::size_t max_families = 2;

template <class T>
using PerFamily = boost::container::static_vector<T, max_families>;

/// What a peer is told of a network interface.
struct DeviceAddress {  // NOLINT(bugprone-exception-escape): equal capacities cannot overflow.
    struct Ip {
        IpAddress address;
        /// Or a default route. Without either, it cannot answer anyone beyond its own subnets.
        bool has_gateway;
    };

    /// As `Wire`'s.
    static bool recognises(std::byte first);
    static std::size_t packed_size(std::byte first);
    static std::size_t packed_alternatives_size(std::byte first);
    /// With or without the alternatives. Fails if the bytes are malformed, or another version's.
    static DeviceAddress unpack(Bytes packed);
    /// With as many alternatives as fit `room`.
    decltype(protocol::Address::device) pack(std::size_t room = SIZE_MAX) const;

    /// "192.0.2.1", or "192.0.2.1 and 2001:db8::1".
    std::string to_string() const;

    /// For one family or both. Packing keeps no order: IPv4 comes out first.
    PerFamily<Ip> ip;
    unsigned mtu;
    /// Loopback and bridge addresses repeat from host to host, so `ip` alone identifies nothing.
    StackId stack;
    /// It listens for TCP on its UDP port's number.
    bool takes_streams = false;
    /// Addresses of the host's other devices, at which that port is open too.
    boost::container::static_vector<IpAddress, 9> alternatives;
};

/// The least MTU that every IPv4 host must accept.
inline constexpr unsigned min_mtu = 576;

/// The largest UDP payload that an MTU carries to `ip` unfragmented.
std::uint32_t max_payload(unsigned mtu, const IpAddress& ip);
/// The same for the family with the shorter header.
std::uint32_t max_payload(unsigned mtu, const PerFamily<DeviceAddress::Ip>& ip);

/// An address and port as the socket calls take them.
union SocketAddress {
    SocketAddress() : v6{} {}
    SocketAddress(const IpAddress& ip, std::uint16_t port);

    IpAddress ip() const {
        return IpAddress(any.sa_family == AF_INET ? bytes_of(v4.sin_addr) : bytes_of(v6.sin6_addr));
    }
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

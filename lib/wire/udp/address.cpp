#include "wire/udp/address.hpp"

#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/udp.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <algorithm>
#include <fstream>

namespace ucshim::wire::udp {
namespace {

constexpr std::uint8_t gateway_flag = 1;

struct [[gnu::packed]] PackedAddress {
    std::uint8_t ip_version;
    std::uint8_t flags;
    std::uint16_t mtu;
    StackId stack;
    std::array<std::byte, sizeof(IpAddress)> ip;
};
static_assert(sizeof(PackedAddress) == DeviceAddress::packed_size);

std::uint8_t version_of(const IpAddress& ip) {
    return ip.is_v4() ? 4 : 6;
}

unsigned usable_mtu(unsigned mtu) {
    return std::min<unsigned>(mtu, IP_MAXPACKET);
}

}  // namespace

StackId current_stack() {
    constexpr auto boot_file = "/proc/sys/kernel/random/boot_id";
    constexpr auto namespace_file = "/proc/thread-self/ns/net";

    std::string boot;
    if (!(std::ifstream(boot_file) >> boot)) {
        fail(UCS_ERR_IO_ERROR, "cannot read {}", boot_file);
    }
    struct stat status {};
    check_errno(stat(namespace_file, &status), namespace_file);
    return StackId{XXH64(boot.data(), boot.size(), status.st_ino)};
}

DeviceAddress DeviceAddress::unpack(Bytes bytes) {
    if (bytes.size() != packed_size) {
        fail(UCS_ERR_INVALID_ADDR, "a udp device address has {} bytes, not {}", packed_size,
             bytes.size());
    }
    const auto packed = load<PackedAddress>(bytes.data());
    const DeviceAddress address{.ip = IpAddress(packed.ip),
                                .mtu = packed.mtu,
                                .stack = packed.stack,
                                .has_gateway = (packed.flags & gateway_flag) != 0};
    if (packed.ip_version != version_of(address.ip) || !address.ip.is_unicast() ||
        address.mtu < min_mtu) {
        fail(UCS_ERR_INVALID_ADDR, "malformed udp device address: IPv{} {} with MTU {}",
             unsigned{packed.ip_version}, address.ip.to_string(), address.mtu);
    }
    return address;
}

decltype(protocol::Address::device) DeviceAddress::pack() const {
    const PackedAddress packed{.ip_version = version_of(ip),
                               .flags = has_gateway ? gateway_flag : std::uint8_t{0},
                               .mtu = static_cast<std::uint16_t>(usable_mtu(mtu)),
                               .stack = stack,
                               .ip = std::bit_cast<decltype(PackedAddress::ip)>(ip)};
    const Bytes bytes = bytes_of(packed);
    return {bytes.begin(), bytes.end()};
}

std::uint32_t max_payload(unsigned mtu, const IpAddress& ip) {
    return usable_mtu(mtu) - (ip.is_v4() ? sizeof(iphdr) : sizeof(ip6_hdr)) - sizeof(udphdr);
}

SocketAddress::SocketAddress(const IpAddress& ip, std::uint16_t port) : v6{} {
    if (ip.is_v4()) {
        v4 = {.sin_family = AF_INET,
              .sin_port = htons(port),
              .sin_addr = load<in_addr>(ip.bytes().data())};
    } else {
        v6 = {.sin6_family = AF_INET6,
              .sin6_port = htons(port),
              .sin6_addr = load<in6_addr>(ip.bytes().data())};
    }
}

std::string to_string(const IpAddress& ip, std::uint16_t port) {
    return ip.is_v4() ? fmt::format("{}:{}", ip.to_string(), port)
                      : fmt::format("[{}]:{}", ip.to_string(), port);
}

}  // namespace ucshim::wire::udp

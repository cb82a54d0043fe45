#include "wire/udp/address.hpp"

#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/udp.h>

#include <algorithm>

namespace ucshim::wire::udp {
namespace {

/// A packed address is this, and then the IP address of each family that it has. The alternatives
/// may follow: a byte that counts those of IPv6 in its high half and those of IPv4 in its low, and
/// then the addresses, with IPv4 first.
struct [[gnu::packed]] AddressHeader {
    /// The format's version, above a bit for each family. Stock's tcp starts its address with 0 or
    /// 1, which reads as version 0.
    std::uint8_t version_and_families;
    /// A bit for each family that has a gateway, and `takes_streams_bit`.
    std::uint8_t flags;
    std::uint16_t mtu;
    StackId stack;
};

constexpr unsigned takes_streams_bit = 0x80;

struct Family {
    int number;
    unsigned bit;
    std::size_t size;
    /// Of its count of alternatives.
    unsigned shift;

    unsigned count_in(std::byte counts) const {
        return std::to_integer<unsigned>(counts) >> shift & 0xfU;
    }
};
constexpr std::array<Family, max_families> families{
    {{AF_INET, 1, sizeof(in_addr), 0}, {AF_INET6, 2, sizeof(in6_addr), 4}}};

static_assert(sizeof(AddressHeader) + sizeof(in_addr) + sizeof(in6_addr) <= 31,
              "older UCP carries no longer device address");

constexpr std::size_t longest_address = decltype(protocol::Address::device)::static_capacity;

unsigned usable_mtu(unsigned mtu) {
    return std::min<unsigned>(mtu, IP_MAXPACKET);
}

}  // namespace

bool DeviceAddress::recognises(std::byte first) {
    const unsigned version = std::to_integer<unsigned>(first) >> max_families;
    if (version != 0 && version != format_version) {
        fail(UCS_ERR_INVALID_ADDR,
             "the peer has another build of ucshim: its udp format is version {}, and ours {}",
             version, format_version);
    }
    return version != 0;
}

std::size_t DeviceAddress::packed_size(std::byte first) {
    std::size_t size = sizeof(AddressHeader);
    for (const Family& family : families) {
        size += (std::to_integer<unsigned>(first) & family.bit) != 0 ? family.size : 0;
    }
    return size;
}

std::size_t DeviceAddress::packed_alternatives_size(std::byte first) {
    std::size_t size = sizeof first;
    for (const Family& family : families) {
        size += family.count_in(first) * family.size;
    }
    return size;
}

DeviceAddress DeviceAddress::unpack(Bytes bytes) {
    const std::size_t size = !bytes.empty() && recognises(bytes[0]) ? packed_size(bytes[0]) : 0;
    if (size <= sizeof(AddressHeader) || bytes.size() < size || bytes.size() > longest_address ||
        (bytes.size() > size && bytes.size() != size + packed_alternatives_size(bytes[size]))) {
        fail(UCS_ERR_INVALID_ADDR, "malformed udp device address of {} bytes", bytes.size());
    }
    const auto header = load<AddressHeader>(bytes.data());
    DeviceAddress address{.mtu = header.mtu,
                          .stack = header.stack,
                          .takes_streams = (header.flags & takes_streams_bit) != 0};
    bool is_valid = address.mtu >= min_mtu;
    Bytes rest = bytes.subspan(sizeof header);
    const auto take_ip = [&](const Family& family) {
        const IpAddress ip(rest.first(family.size));
        is_valid = is_valid && ip.family() == family.number && ip.is_unicast();
        rest = rest.subspan(family.size);
        return ip;
    };
    for (const Family& family : families) {
        if ((header.version_and_families & family.bit) != 0) {
            address.ip.push_back({take_ip(family), (header.flags & family.bit) != 0});
        }
    }
    if (!rest.empty()) {
        const std::byte counts = rest.front();
        rest = rest.subspan(sizeof counts);
        for (const Family& family : families) {
            std::generate_n(std::back_inserter(address.alternatives), family.count_in(counts),
                            [&] { return take_ip(family); });
        }
    }
    if (!is_valid) {
        fail(UCS_ERR_INVALID_ADDR, "malformed udp device address: {} with MTU {}",
             address.to_string(), address.mtu);
    }
    return address;
}

decltype(protocol::Address::device) DeviceAddress::pack(std::size_t room) const {
    AddressHeader header{.version_and_families = format_version << max_families,
                         .flags = static_cast<std::uint8_t>(takes_streams ? takes_streams_bit : 0),
                         .mtu = static_cast<std::uint16_t>(usable_mtu(mtu)),
                         .stack = stack};
    decltype(protocol::Address::device) packed(sizeof header);
    for (const Family& family : families) {
        for (const Ip& each : ip) {
            if (each.address.family() == family.number) {
                header.version_and_families |= family.bit;
                header.flags |= each.has_gateway ? family.bit : 0;
                std::ranges::copy(each.address.bytes(), std::back_inserter(packed));
            }
        }
    }
    append(packed.data(), bytes_of(header));

    const std::size_t counts_at = packed.size();
    packed.emplace_back();
    std::size_t size = packed.size();
    decltype(alternatives) fitting;
    for (const IpAddress& each : alternatives) {
        if (size + each.bytes().size() <= std::min(room, longest_address)) {
            size += fitting.emplace_back(each).bytes().size();
        }
    }
    unsigned counts = 0;
    for (const Family& family : families) {
        for (const IpAddress& each : fitting) {
            if (each.family() == family.number) {
                counts += 1U << family.shift;
                std::ranges::copy(each.bytes(), std::back_inserter(packed));
            }
        }
    }
    packed[counts_at] = static_cast<std::byte>(counts);
    return packed;
}

std::string DeviceAddress::to_string() const {
    const std::string first = ip.front().address.to_string();
    return ip.size() == 1 ? first : first + " and " + ip.back().address.to_string();
}

std::uint32_t max_payload(unsigned mtu, const IpAddress& ip) {
    return usable_mtu(mtu) - (ip.is_v4() ? sizeof(iphdr) : sizeof(ip6_hdr)) - sizeof(udphdr);
}

std::uint32_t max_payload(unsigned mtu, const PerFamily<DeviceAddress::Ip>& ip) {
    return std::max(max_payload(mtu, ip.front().address), max_payload(mtu, ip.back().address));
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

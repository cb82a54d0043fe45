#pragma once

#include <infiniband/verbs.h>

#include <cstdint>

#include "wire/netlink/ip_address.hpp"

namespace ucshim::wire::verbs {

/// A port's global address: on InfiniBand a subnet prefix and an id, on RoCE an IP address.
struct Gid {
    static constexpr std::uint64_t link_local_prefix = 0xfe80ULL << 48;
    static constexpr std::uint64_t site_local_prefix = 0xfec0ULL << 48;

    static Gid from(const ibv_gid& raw) {
        return {be64toh(raw.global.subnet_prefix), be64toh(raw.global.interface_id)};
    }
    ibv_gid raw() const { return {.global = {htobe64(prefix), htobe64(id)}}; }
    IpAddress ip() const { return IpAddress(bytes_of(raw())); }

    bool operator==(const Gid&) const = default;

    bool is_site_local() const { return prefix >> 16 == site_local_prefix >> 16; }
    std::uint16_t site_subnet() const { return static_cast<std::uint16_t>(prefix); }
    /// The LID by which other subnets reach the port through a router; 0 if it has none.
    std::uint16_t floating_lid() const {
        return prefix >> 32 == site_local_prefix >> 32 ? static_cast<std::uint16_t>(prefix >> 16)
                                                       : 0;
    }

    std::uint64_t prefix = 0;
    std::uint64_t id = 0;
};

}  // namespace ucshim::wire::verbs

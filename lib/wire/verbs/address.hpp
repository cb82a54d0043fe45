#pragma once

#include <optional>
#include <string>

#include "protocol/link.hpp"
#include "wire/verbs/gid.hpp"

namespace ucshim::wire::verbs {

/// The values that stock's addresses carry.
enum class RoceVersion : std::uint8_t { v1 = 0, v1_5 = 1, v2 = 2, any = 3 };

inline constexpr std::uint16_t default_pkey = 0xffff;
inline constexpr std::uint16_t pkey_full_member = 0x8000;
inline constexpr std::uint16_t pkey_partition = 0x7fff;

/// Stock's device address. UCP sends one for all transports of a port, so stock's RC and DC
/// read ours too.
struct DeviceAddress {
    using Packed = decltype(protocol::Address::device);

    /// Of the address that starts with this byte.
    static std::size_t packed_size(std::byte flags);
    /// Ignores bytes after the address. Fails if it is cut short or contradicts itself.
    static DeviceAddress unpack(Bytes);
    Packed pack() const;

    std::string to_string() const;

    /// Empty on InfiniBand.
    std::optional<RoceVersion> roce;
    /// An InfiniBand port that can be reached by its LID alone leaves the id 0.
    Gid gid{Gid::link_local_prefix};
    std::uint16_t lid = 0;
    ibv_mtu mtu = IBV_MTU_4096;
    std::uint16_t pkey = default_pkey;
    /// The entry of our own table to send from. rdmacm adds it to the addresses that it resolves.
    std::optional<std::uint8_t> source_index;
};

inline DeviceAddress device_of(const protocol::Address& address) {
    return DeviceAddress::unpack({address.device.data(), address.device.size()});
}

inline unsigned in_bytes(ibv_mtu mtu) {
    return 128U << mtu;
}

}  // namespace ucshim::wire::verbs

#include "wire/verbs/address.hpp"

namespace ucshim::wire::verbs {
namespace {

// The first byte says which fields follow it.
constexpr unsigned has_gid_index = 0x01;
constexpr unsigned has_mtu = 0x02;
constexpr unsigned has_pkey = 0x04;
constexpr unsigned is_roce = 0x08;
// Its upper four bits on RoCE:
constexpr unsigned is_ipv6 = 0x10;
constexpr unsigned version_shift = 5;
// Its upper four bits on InfiniBand:
constexpr unsigned has_site_subnet = 0x10;
constexpr unsigned has_prefix = 0x20;
constexpr unsigned has_id = 0x40;

}  // namespace

std::size_t DeviceAddress::packed_size(std::byte flags) {
    const auto when = [&](unsigned flag, std::size_t size) {
        return (std::to_integer<unsigned>(flags) & flag) != 0 ? size : 0;
    };
    const std::size_t infiniband =
        2 + when(has_id, 8) + when(has_site_subnet, 2) + when(has_prefix, 8);
    return 1 + (when(is_roce, sizeof(ibv_gid)) ?: infiniband) + when(has_mtu, 1) +
           when(has_gid_index, 1) + when(has_pkey, 2);
}

DeviceAddress DeviceAddress::unpack(Bytes bytes) {
    if (bytes.empty() || bytes.size() < packed_size(bytes[0])) {
        fail(UCS_ERR_INVALID_ADDR, "the device address is cut short at {} bytes", bytes.size());
    }
    const std::byte* next = bytes.data();
    const auto take = [&]<class Field>(Field) {
        return load<Field>(std::exchange(next, next + sizeof(Field)));
    };
    const unsigned flags = take(std::uint8_t{});
    const auto has = [&](unsigned wanted) { return (flags & wanted) == wanted; };

    DeviceAddress address;
    if (has(is_roce)) {
        address.roce = static_cast<RoceVersion>(flags >> version_shift);
        address.gid = Gid::from(take(ibv_gid{}));
    } else {
        address.lid = take(std::uint16_t{});
        if (has(has_id)) {
            address.gid.id = be64toh(take(std::uint64_t{}));
        }
        if (has(has_site_subnet)) {
            address.gid.prefix = Gid::site_local_prefix | be16toh(take(std::uint16_t{}));
        }
        if (has(has_prefix)) {
            address.gid.prefix = be64toh(take(std::uint64_t{}));
        }
    }
    const unsigned mtu = has(has_mtu) ? take(std::uint8_t{}) : unsigned{IBV_MTU_4096};
    if (has(has_gid_index)) {
        address.source_index = take(std::uint8_t{});
    }
    if (has(has_pkey)) {
        address.pkey = take(std::uint16_t{});
    }
    if (mtu < IBV_MTU_256 || mtu > IBV_MTU_4096 ||
        (address.roce ? *address.roce > RoceVersion::any : has(has_site_subnet | has_prefix))) {
        fail(UCS_ERR_INVALID_ADDR, "the device address with flags {:#04x} is malformed", flags);
    }
    address.mtu = static_cast<ibv_mtu>(mtu);
    return address;
}

DeviceAddress::Packed DeviceAddress::pack() const {
    Packed packed{std::byte{0}};
    const auto put = [&](unsigned flags, auto field) {
        packed[0] |= static_cast<std::byte>(flags);
        packed.insert(packed.end(), bytes_of(field).begin(), bytes_of(field).end());
    };
    if (roce) {
        put(is_roce | (gid.ip().is_v4() ? 0 : is_ipv6) |
                static_cast<unsigned>(*roce) << version_shift,
            gid.raw());
    } else {
        put(0, lid);
        if (gid.id != 0) {
            put(has_id, htobe64(gid.id));
        }
        if (gid.is_site_local()) {
            put(has_site_subnet, htobe16(gid.site_subnet()));
        } else if (gid.prefix != Gid::link_local_prefix) {
            put(has_prefix, htobe64(gid.prefix));
        }
    }
    if (mtu != IBV_MTU_4096) {
        put(has_mtu, static_cast<std::uint8_t>(mtu));
    }
    if (source_index) {
        put(has_gid_index, *source_index);
    }
    if (pkey != default_pkey) {
        put(has_pkey, pkey);
    }
    return packed;
}

std::string DeviceAddress::to_string() const {
    if (roce) {
        constexpr std::array versions{" v1", " v1.5", " v2", ""};
        return fmt::format("GID {} (RoCE{})", gid.ip().to_string(),
                           versions.at(static_cast<std::size_t>(*roce)));
    }
    return gid.id == 0 ? fmt::format("LID {} in subnet {}", lid, gid.ip().to_string())
                       : fmt::format("LID {}, GID {}", lid, gid.ip().to_string());
}

}  // namespace ucshim::wire::verbs

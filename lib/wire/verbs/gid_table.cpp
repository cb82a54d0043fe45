#include "wire/verbs/gid_table.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>

namespace ucshim::wire::verbs {
namespace {

/// An address handle's source GID index is one byte.
constexpr int most_entries = 256;
/// Subnet managers put a port's routable GID second, with this vendor code in its id.
constexpr unsigned routable_index = 1;
constexpr std::uint64_t openib_vendor = 0x001405;

bool is_link_local(const Gid& gid) {
    constexpr Gid self_assigned_ipv4{0, 0xffff'a9fe'0000};  // 169.254.0.0/16
    return gid.ip().is_link_local() || share_prefix(gid, self_assigned_ipv4, 112);
}

bool passes(const SubnetFilter& filter, const Gid& gid) {
    return filter.excludes != std::ranges::any_of(filter.subnets, [&](const Subnet& subnet) {
               return share_prefix(gid, Gid::from(std::bit_cast<ibv_gid>(subnet.address)),
                                   subnet.bits);
           });
}

}  // namespace

bool share_prefix(const Gid& one, const Gid& other, unsigned bits) {
    const unsigned shared = one.prefix != other.prefix ? std::countl_zero(one.prefix ^ other.prefix)
                                                       : 64 + std::countl_zero(one.id ^ other.id);
    return shared >= bits;
}

std::optional<netlink::Link> link_of(const GidEntry& entry, const netlink::Socket& kernel) {
    auto link = attempt([&] { return kernel.link(entry.link); });
    return link ? std::optional(std::move(*link)) : std::nullopt;
}

std::optional<GidEntry> GidTable::at(unsigned index) const {
    ibv_gid_entry entry{};
    if (ibv_query_gid_ex(hca_.context(), port_, index, &entry, 0) != 0 ||
        Gid::from(entry.gid) == Gid{}) {
        return std::nullopt;
    }
    return GidEntry{Gid::from(entry.gid), static_cast<std::uint8_t>(index),
                    entry.gid_type == IBV_GID_TYPE_ROCE_V2, static_cast<int>(entry.ndev_ifindex)};
}

GidEntry GidTable::require(unsigned index) const {
    const auto entry = at(index);
    if (!entry) {
        fail(UCS_ERR_INVALID_ADDR, "the port has no GID at index {} (UCX_IB_GID_INDEX)", index);
    }
    return *entry;
}

std::vector<GidEntry> GidTable::entries() const {
    std::vector<GidEntry> entries;
    for (int index = 0; index < std::min(length_, most_entries); ++index) {
        if (const auto entry = at(index)) {
            entries.push_back(*entry);
        }
    }
    return entries;
}

std::uint8_t GidTable::current_index(const GidEntry& wanted) const {
    const auto matches = [&](const GidEntry& entry) {
        return entry.gid == wanted.gid && entry.roce_v2 == wanted.roce_v2;
    };
    if (const auto entry = at(wanted.index); entry && matches(*entry)) {
        return wanted.index;
    }
    const std::vector<GidEntry> all = entries();
    const auto moved = std::ranges::find_if(all, matches);
    if (moved == all.end()) {
        fail(UCS_ERR_INVALID_ADDR, "the port no longer has that GID");
    }
    return moved->index;
}

GidEntry GidTable::choose_for_infiniband(const Settings::Verbs& settings) const {
    if (!settings.gid_index && settings.flid_route) {
        const auto routable = at(routable_index);
        if (routable && routable->gid.floating_lid() != 0 &&
            routable->gid.id >> 40 == openib_vendor) {
            return *routable;
        }
    }
    return require(settings.gid_index.value_or(0));
}

GidEntry GidTable::choose_for_roce(const Settings::Verbs& settings,
                                   const netlink::Socket& kernel) const {
    if (settings.gid_index) {
        return require(*settings.gid_index);
    }
    std::vector<GidEntry> candidates = entries();
    if (candidates.empty()) {
        fail(UCS_ERR_INVALID_ADDR, "the port has no GID; give its network interface an IP address");
    }
    std::erase_if(candidates,
                  [&](const auto& entry) { return !passes(settings.roce_subnets, entry.gid); });
    if (candidates.empty()) {
        fail(UCS_ERR_INVALID_ADDR, "the port has no GID that UCX_IB_ROCE_SUBNETS allows");
    }

    // Among live links this is stock's order, so that both pick the same version and family.
    const auto drawbacks = [&](const GidEntry& entry) {
        const auto link = link_of(entry, kernel);
        return std::tuple(link && !(link->is_up && link->has_carrier), !entry.roce_v2,
                          !entry.gid.ip().is_v4(), is_link_local(entry.gid));
    };
    std::multimap<std::tuple<bool, bool, bool, bool>, GidEntry> ranked;
    for (const GidEntry& entry : candidates) {
        ranked.emplace(drawbacks(entry), entry);
    }
    // Stop at the first that works: ibv_create_ah takes a second to fail for an address that no
    // link has.
    const auto best =
        std::ranges::find_if(ranked, [&](const auto& each) { return can_send_from(each.second); });
    if (best == ranked.end()) {
        fail(UCS_ERR_INVALID_ADDR, "the port has no GID that this network namespace can send from");
    }
    return best->second;
}

bool GidTable::can_send_from(const GidEntry& entry) const {
    ibv_ah_attr to_itself{
        .grh = {.dgid = entry.gid.raw(), .sgid_index = entry.index, .hop_limit = 1},
        .dlid = roce_first_source_port,
        .is_global = 1,
        .port_num = port_};
    return Owned<ibv_ah>(ibv_create_ah(hca_.domain(), &to_itself)) != nullptr;
}

}  // namespace ucshim::wire::verbs

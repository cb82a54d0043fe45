#include "wire/verbs/port.hpp"

#include <algorithm>
#include <bit>

#include "base/parse.hpp"

namespace ucshim::wire::verbs {
namespace {

/// DSCP 26 with ECN: the class that RoCE networks commonly make lossless.
constexpr std::uint8_t roce_v2_traffic_class = 106;
/// In every network namespace.
constexpr int loopback_link = 1;
constexpr std::uint32_t flow_label_mask = 0xfffff;

ibv_port_attr query_active(const Hca& hca, std::uint8_t number) {
    ibv_port_attr attributes{};
    check(ibv_query_port(hca.context(), number, &attributes), "query the port");
    if (attributes.state != IBV_PORT_ACTIVE) {
        fail(UCS_ERR_UNREACHABLE, "the port is {}",
             attributes.state == IBV_PORT_DOWN ? "down"
                                               : "not active; is a subnet manager running?");
    }
    return attributes;
}

bool is_connectx3(const ibv_device_attr& hca) {
    return hca.vendor_id == mellanox_vendor &&
           std::ranges::count(std::array{4099U, 4100U, 4103U, 4104U}, hca.vendor_part_id) != 0;
}

}  // namespace

Port::Port(const Hca& hca, std::uint8_t number, Settings::Verbs settings)
    : hca_(hca),
      number_(number),
      settings_(std::move(settings)),
      attributes_(query_active(hca, number)),
      gids_(hca, number, attributes_.gid_tbl_len),
      source_(is_roce() ? gids_.choose_for_roce(settings_, routes_.uncached())
                        : gids_.choose_for_infiniband(settings_)),
      address_{.gid = {source_.gid.prefix, needs_grh() ? source_.gid.id : 0},
               .mtu = advertised_mtu()},
      traffic_class_(choose_traffic_class()) {
    choose_path_bits();
    if (is_roce()) {
        address_.roce = source_.roce_v2 ? RoceVersion::v2 : RoceVersion::v1;
        link_ = link_of(source_, routes_.uncached());
        return;
    }
    if (settings_.subnet_prefix.value_or(source_.gid.prefix) != source_.gid.prefix) {
        fail(UCS_ERR_UNSUPPORTED, "the port's subnet, {}, is not UCX_IB_SUBNET_PREFIX",
             Gid{source_.gid.prefix}.ip().to_string());
    }
    address_.lid = attributes_.lid;
    choose_pkey();
}

bool Port::needs_grh() const {
    const Gid& gid = source_.gid;
    return is_roce() || settings_.is_global || settings_.global_address_type ||
           (attributes_.flags & IBV_QPF_GRH_REQUIRED) != 0 || attributes_.lid == 0 ||
           !(gid.is_site_local() || gid.prefix == Gid::link_local_prefix);
}

void Port::choose_pkey() {
    bool found = false;
    for (std::uint16_t index = 0; index < attributes_.pkey_tbl_len; ++index) {
        __be16 raw = 0;
        const std::uint16_t pkey =
            ibv_query_pkey(hca_.context(), number_, index, &raw) == 0 ? be16toh(raw) : 0;
        const bool is_wanted = ((settings_.pkey.value_or(pkey) ^ pkey) & pkey_partition) == 0;
        const bool is_full = (pkey & pkey_full_member) != 0;
        if ((pkey & pkey_partition) == 0 || !is_wanted || (found && !is_full)) {
            continue;
        }
        found = true;
        pkey_index_ = index;
        address_.pkey = pkey;
        if (is_full) {
            return;
        }
    }
    if (!found) {
        fail(UCS_ERR_NO_ELEM, "the port is not a member of {}",
             settings_.pkey ? fmt::format("partition {:#x} (UCX_IB_PKEY)", *settings_.pkey)
                            : "any partition");
    }
}

void Port::choose_path_bits() {
    path_bits_ = settings_.lid_path_bits;
    std::erase_if(path_bits_, [&](unsigned bits) { return bits >> attributes_.lmc != 0; });
    if (path_bits_.empty()) {
        path_bits_.push_back(0);
    }
}

/// UD ignores this MTU, but stock's RC negotiates with it.
ibv_mtu Port::advertised_mtu() const {
    if (settings_.path_mtu) {
        return static_cast<ibv_mtu>(std::countr_zero(*settings_.path_mtu / 128));
    }
    return std::min(attributes_.active_mtu,
                    is_connectx3(hca_.limits()) ? IBV_MTU_2048 : IBV_MTU_4096);
}

std::uint8_t Port::choose_traffic_class() const {
    if (settings_.traffic_class || !source_.roce_v2) {
        return static_cast<std::uint8_t>(settings_.traffic_class.value_or(0));
    }
    // NVIDIA's drivers let the administrator set one for the port.
    constexpr std::string_view label = "Global tclass=";
    const std::string line = hca_.attribute(fmt::format("tc/{}/traffic_class", number_));
    const auto given =
        line.starts_with(label) ? parse::count(line.substr(label.size())) : std::nullopt;
    return static_cast<std::uint8_t>(given.value_or(roce_v2_traffic_class));
}

unsigned Port::bonded_links() const {
    if (!link_) {
        return 1;
    }
    const std::string path = fmt::format("/sys/class/net/{}/bonding/ad_num_ports", link_->name);
    return std::max(parse::count(first_line(path)).value_or(1), 1U);
}

std::uint16_t Port::floating_lid_of(const DeviceAddress& peer) const {
    return settings_.flid_route && source_.gid.floating_lid() != 0 ? peer.gid.floating_lid() : 0;
}

void Port::require_reachable(const DeviceAddress& peer) const {
    if (const char* reason = obstacle(peer)) {
        fail(UCS_ERR_UNREACHABLE, "{} at {} cannot reach {}: {}", name(), address_.to_string(),
             peer.to_string(), reason);
    }
}

const char* Port::obstacle(const DeviceAddress& peer) const {
    if (peer.roce.has_value() != is_roce()) {
        return "one is InfiniBand and the other RoCE";
    }
    if (((peer.pkey ^ address_.pkey) & pkey_partition) != 0) {
        return "they are in different partitions (UCX_IB_PKEY)";
    }
    if (((peer.pkey | address_.pkey) & pkey_full_member) == 0) {
        return "both are limited members of their partition";
    }
    if (is_roce()) {
        return roce_obstacle(peer);
    }
    return peer.gid.prefix == source_.gid.prefix || floating_lid_of(peer) != 0
               ? nullptr
               : "they are in different subnets";
}

const char* Port::roce_obstacle(const DeviceAddress& peer) const {
    const std::optional<Reachability> mode =
        settings_.roce_local_subnet ? Reachability::local_subnet : settings_.roce_reachability;
    if (mode == Reachability::all || peer.roce == RoceVersion::any) {
        return nullptr;
    }
    if (peer.roce != address_.roce) {
        return "their RoCE versions differ (UCX_IB_GID_INDEX)";
    }
    if (!source_.roce_v2) {
        return nullptr;
    }
    const IpAddress ip = peer.gid.ip();
    if (ip.family() != source_.gid.ip().family()) {
        return "one uses IPv4 and the other IPv6 (UCX_IB_GID_INDEX)";
    }
    if (mode == Reachability::local_subnet) {
        return share_prefix(peer.gid, source_.gid, subnet_bits())
                   ? nullptr
                   : "they are in different subnets (UCX_IB_ROCE_SUBNET_PREFIX_LEN)";
    }
    return !mode || has_route_to(ip)
               ? nullptr
               : "its network interface has no route there (UCX_IB_ROCE_REACHABILITY_MODE)";
}

bool Port::has_route_to(const IpAddress& ip) const {
    // The routes of a link in another namespace cannot be seen from here.
    if (!link_ || ip.is_link_local()) {
        return true;
    }
    const netlink::RouteCache::View kernel = routes_.view();
    if (kernel.route({.destination = ip, .source = source_.gid.ip(), .link = link_->index})) {
        return true;
    }
    // With VRFs, the way to another table or to this machine need not name our link.
    return kernel.route({.destination = ip, .link = loopback_link}) ||
           std::ranges::count(kernel.addresses(), ip, &netlink::Address::ip) != 0;
}

unsigned Port::subnet_bits() const {
    const IpAddress ip = source_.gid.ip();
    const unsigned width = ip.bytes().size() * 8;
    unsigned length = settings_.roce_subnet_prefix_len.value_or(0);
    if (!settings_.roce_subnet_prefix_len) {
        const netlink::RouteCache::View kernel = routes_.view();
        for (const netlink::Address& address : kernel.addresses()) {
            if (address.link == source_.link && address.ip == ip) {
                length = address.prefix_length;
            }
        }
    }
    return 128 - width + std::min(length, width);
}

ibv_ah_attr Port::handle_attributes(const DeviceAddress& peer, unsigned path_index) const {
    if (peer.roce.has_value() != is_roce()) {
        require_reachable(peer);
    }
    ibv_ah_attr route{.grh = {.traffic_class = traffic_class_},
                      .sl = static_cast<std::uint8_t>(settings_.service_level.value_or(0)),
                      .port_num = number_};
    if (is_roce()) {
        // Some drivers take the UDP source port from the LID, and others from the flow label.
        const unsigned offset = settings_.roce_path_factor * path_index;
        route.dlid = static_cast<std::uint16_t>(roce_first_source_port | offset);
        route.grh.flow_label = ~offset & flow_label_mask;
    } else {
        const bool is_routed = peer.gid.site_subnet() != source_.gid.site_subnet();
        route.src_path_bits = path_bits_[path_index % path_bits_.size()];
        route.dlid = ((is_routed ? floating_lid_of(peer) : 0) ?: peer.lid) | route.src_path_bits;
    }
    if (is_roce() || (peer.gid.id != 0 && (needs_grh() || peer.gid.prefix != source_.gid.prefix))) {
        route.is_global = 1;
        route.grh.dgid = peer.gid.raw();
        route.grh.sgid_index = peer.source_index.value_or(source_.index);
        route.grh.hop_limit = static_cast<std::uint8_t>(settings_.hop_limit);
    }
    return route;
}

}  // namespace ucshim::wire::verbs

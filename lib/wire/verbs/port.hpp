#pragma once

#include <string>
#include <vector>

#include "wire/netlink/route_cache.hpp"
#include "wire/verbs/address.hpp"
#include "wire/verbs/gid_table.hpp"

namespace ucshim::wire::verbs {

/// One port as the settings configure it: our address, and the route from it to any other.
/// Calls may overlap.
class Port {
public:
    /// Fails with the reason if the port cannot be used.
    Port(const Hca&, std::uint8_t number, Settings::Verbs);

    static std::string name_of(const Hca& hca, unsigned number) {
        return fmt::format("{}:{}", hca.name(), number);
    }
    std::string name() const { return name_of(hca_, number_); }

    const Hca& hca() const { return hca_; }
    std::uint8_t number() const { return number_; }
    const Settings::Verbs& settings() const { return settings_; }
    const ibv_port_attr& attributes() const { return attributes_; }
    bool is_roce() const { return attributes_.link_layer == IBV_LINK_LAYER_ETHERNET; }
    unsigned mtu() const { return in_bytes(attributes_.active_mtu); }

    const GidTable& gids() const { return gids_; }
    const GidEntry& source() const { return source_; }
    const DeviceAddress& address() const { return address_; }
    std::uint16_t pkey_index() const { return pkey_index_; }
    /// The LID offsets that paths take in turn; never empty.
    const std::vector<std::uint8_t>& path_bits() const { return path_bits_; }
    /// The links of an LACP bond under the port, or 1.
    unsigned bonded_links() const;

    /// Fails with the reason if packets cannot get there.
    void require_reachable(const DeviceAddress&) const;
    /// The address handle attributes that stock would use. Fails if the peer is on the other link
    /// layer.
    ibv_ah_attr handle_attributes(const DeviceAddress&, unsigned path_index) const;

private:
    bool needs_grh() const;
    void choose_pkey();
    void choose_path_bits();
    ibv_mtu advertised_mtu() const;
    std::uint8_t choose_traffic_class() const;
    std::uint16_t floating_lid_of(const DeviceAddress&) const;

    /// These say why the peer is unreachable, and return null if it is reachable.
    const char* obstacle(const DeviceAddress&) const;
    const char* roce_obstacle(const DeviceAddress&) const;
    bool has_route_to(const IpAddress&) const;
    unsigned subnet_bits() const;

    const Hca& hca_;
    std::uint8_t number_;
    Settings::Verbs settings_;
    ibv_port_attr attributes_;
    netlink::RouteCache routes_;
    GidTable gids_;
    GidEntry source_;
    std::optional<netlink::Link> link_;
    DeviceAddress address_;
    std::uint16_t pkey_index_ = 0;
    std::uint8_t traffic_class_;
    std::vector<std::uint8_t> path_bits_;
};

}  // namespace ucshim::wire::verbs

#pragma once

#include <optional>
#include <vector>

#include "transport/ucp_interfaces.hpp"
#include "wire/wire.hpp"

/// Where UCP gets `udp`. Unasked, it takes the traffic that stock's tcp would have carried between
/// hosts, and no other, and steps aside wherever it might fail a job that tcp would have run.
namespace ucshim::transport::udp_offer {

/// Whether a value of UCX_TLS asks for `transport` by name.
bool names_transport(std::string_view list, std::string_view transport);

/// Whether the user's list of transports for UCP names `udp`.
bool is_named();

/// Whether that list leaves UCP stock's tcp too, unless it leaves out `udp`.
bool has_tcp_beside();

/// Whether UCT lists the component.
bool is_listed(const Settings& settings);

/// Tells of one of stock's resources, which UCP counts together with ours.
void note_stock_resource(const uct_tl_resource_desc_t& resource);
/// Those of the usable devices that are listed.
std::vector<wire::Device> choose_devices(std::vector<wire::Device> devices);

/// How an interface behaves beside the others of its worker.
struct Role {
    /// Stock's tcp is there for whatever we cannot do.
    bool is_optional = false;
    /// Nobody has asked for it, so it must do no worse than tcp.
    bool is_unasked = false;
    /// Peers on this host are left to shared memory and tcp.
    bool avoids_own_host = false;
    /// UCP gives small puts and gets to any transport that has them, even where it would otherwise
    /// send them as messages through a faster one.
    bool offers_small_rma = true;
    /// What stock's tcp says of this device, if it is open there.
    std::optional<uct_iface_attr_t> tcp;
    /// By whose addresses it may be reached too.
    std::vector<std::string> other_devices;
};

/// Empty if the interface should not open. `others` are UCP's, or null if the caller is not UCP.
std::optional<Role> role_of(uct_worker_h worker, std::string_view device,
                            const UcpInterfaces::Entries* others, const Settings& settings);

/// Says, once in a process, why the job goes on without `udp` on a device.
void explain_absence(std::string_view reason);

}  // namespace ucshim::transport::udp_offer

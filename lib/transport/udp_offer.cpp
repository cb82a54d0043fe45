#include "transport/udp_offer.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "base/log.hpp"
#include "base/parse.hpp"
#include "stock/old_abi.hpp"
#include "stock/registry.hpp"
#include "stock/variables.hpp"
#include "transport/device_list.hpp"
#include "transport/modules.hpp"

namespace ucshim::transport::udp_offer {
namespace {

// UCP spreads a peer's traffic over two devices, and any interface can use all of them for its
// paths. More would only cost descriptors, ports and space in every address.
constexpr std::size_t most_unnamed_devices = 4;

/// By transport and device.
using StockResources = stock::Registry<wire::Device, std::string>;

bool has_ucp() {
    return stock::is_loaded(stock::Library::ucp);
}

/// A setting of UCP's. Open MPI gives UCP the prefix MPI, and OpenSHMEM gives it OSHMEM.
std::array<std::string, 3> values_of(const std::string& variable) {
    return {stock::read_variable("MPI_" + variable), stock::read_variable("OSHMEM_" + variable),
            stock::read_variable(variable)};
}

bool any_list_names(std::string_view transport) {
    return std::ranges::any_of(values_of("UCX_TLS"), [&](const std::string& list) {
        return names_transport(list, transport);
    });
}

DeviceList allowed_devices() {
    for (const std::string& list : values_of("UCX_NET_DEVICES")) {
        // Newer UCP expands ranges. It then does the choosing alone.
        if (!list.empty() && list.find('[') == std::string::npos) {
            return DeviceList(list);
        }
    }
    return DeviceList("all");
}

bool is_shared_memory(std::string_view transport) {
    return transport == "posix" || transport == "sysv" || transport == "xpmem";
}

bool is_rdma(std::string_view transport) {
    return std::ranges::any_of(std::array{"rc_", "dc_", "ud_", "srd", "ugni"},
                               [&](const char* start) { return transport.starts_with(start); });
}

}  // namespace

bool names_transport(std::string_view list, std::string_view transport) {
    const std::string clean = parse::normalised(list);
    std::vector<std::string> names;
    // A backslash turns aliases off, and a colon starts a qualifier such as "aux".
    boost::split(names, clean, boost::is_any_of(",\\: \t"));
    return !clean.starts_with('^') &&
           std::find(names.begin(), names.end(), transport) != names.end();
}

bool is_named() {
    return any_list_names(udp_module.transport);
}

bool has_tcp_beside() {
    return !is_named() || any_list_names("tcp");
}

bool is_listed(const Settings& settings) {
    if (settings.offer_udp || !has_ucp() || is_named()) {
        return settings.offer_udp.value_or(true);
    }
    // Older UCP lets us neither make first contact over tcp, nor carry all our addresses.
    const std::string list = parse::normalised(stock::read_variable("UCX_TLS"));
    return !stock::is_older_than(11) && (list.empty() || list == "all" || list.starts_with('^'));
}

void note_stock_resource(const uct_tl_resource_desc_t& resource) {
    StockResources::instance().add(
        fmt::format("{}/{}", resource.tl_name, resource.dev_name),
        std::make_shared<wire::Device>(wire::Device{
            .name = resource.dev_type == UCT_DEVICE_TYPE_NET ? resource.dev_name : ""}));
}

std::vector<wire::Device> choose_devices(std::vector<wire::Device> devices) {
    if (!has_ucp() || !has_tcp_beside()) {
        return devices;
    }
    const DeviceList allowed = allowed_devices();
    // UCP refuses to start with more resources than this.
    std::size_t room = stock::is_older_than(11) ? 64 : 128;
    StockResources::instance().for_each([&](const wire::Device& each) {
        room -= room != 0 && (each.name.empty() || allowed.allows(each)) ? 1 : 0;
    });
    room = is_named() ? room : std::min(room, most_unnamed_devices);
    if (devices.size() > room) {
        std::erase_if(devices, [&](const wire::Device& each) { return !allowed.allows(each); });
        std::ranges::stable_sort(devices, std::greater(), &wire::Device::preference);
        devices.resize(std::min(devices.size(), room));
    }
    return devices;
}

std::optional<Role> role_of(uct_worker_h worker, std::string_view device,
                            const UcpInterfaces::Entries* others, const Settings& settings) {
    Role role;
    if (others == nullptr) {
        return role;
    }
    // UCP opens our component last, so stock's interfaces are there.
    bool has_shared_memory = false;
    bool has_rdma = false;
    for (const auto& [handle, other] : *others) {
        if (other.worker == worker) {
            has_shared_memory = has_shared_memory || is_shared_memory(other.transport);
            has_rdma = has_rdma || is_rdma(other.transport);
            if (other.transport == "tcp") {
                role.other_devices.push_back(other.device);
                if (other.device == device) {
                    UCSHIM_STOCK(uct, uct_iface_query)(handle, &role.tcp.emplace());
                }
            }
        }
    }
    const bool has_tcp = role.tcp.has_value();
    role.is_optional = has_tcp;
    role.is_unasked = !is_named() && !settings.offer_udp;
    role.avoids_own_host = has_shared_memory && role.is_optional;
    role.offers_small_rma = !has_rdma && (!has_shared_memory || role.avoids_own_host);

    if (role.is_unasked && settings.udp.tcp_port_range.is_set() &&
        !settings.udp.port_range.is_set()) {
        log::diag(
            "udp is off: UCX_TCP_PORT_RANGE suggests a firewall, and UCSHIM_UDP_PORT_RANGE is not "
            "set");
        return std::nullopt;
    }
    if ((role.is_unasked && !has_tcp) || (role.avoids_own_host && device == "lo")) {
        return std::nullopt;
    }
    if (role.other_devices.empty()) {
        const DeviceList allowed = allowed_devices();
        for (const wire::Device& each : value_or_fail(udp_module.provider().devices(settings))) {
            if (allowed.allows(each)) {
                role.other_devices.push_back(each.name);
            }
        }
    }
    return role;
}

void explain_absence(std::string_view reason) {
    static constinit std::atomic<bool> has_explained = false;
    if (!has_explained.exchange(true)) {
        log::warn("stock UCX keeps the traffic that udp would carry: {}", reason);
    }
}

}  // namespace ucshim::transport::udp_offer

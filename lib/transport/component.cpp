#include "transport/component.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "base/log.hpp"
#include "base/parse.hpp"
#include "base/text.hpp"
#include "stock/stock.hpp"
#include "stock/variables.hpp"
#include "transport/memory_domain.hpp"

namespace ucshim::transport {
namespace {

/// Never destroyed: stock's destructors may call us after ours have run.
struct OwnComponents {
    static OwnComponents& instance() {
        static OwnComponents& components = *new OwnComponents;
        return components;
    }

    Component udp{udp_module};
    Component ib{verbs_module};
};

/// UCP never falls back, so it must not move a working job onto ports that a firewall may block.
bool offers_udp(const Settings& settings) {
    return settings.offer_udp.value_or(!stock::is_loaded(stock::Library::ucp) || asks_for_udp());
}

std::vector<uct_component_h> stock_components() {
    uct_component_h* handles = nullptr;
    unsigned count = 0;
    if (const ucs_status_t status = UCSHIM_STOCK(uct, uct_query_components)(&handles, &count)) {
        fail(status, "stock UCX could not list its components");
    }
    std::vector<uct_component_h> components(handles, handles + count);
    UCSHIM_STOCK(uct, uct_release_component_list)(handles);
    return components;
}

uct_tl_resource_desc_t describe(const Module& module, const wire::Device& device) {
    uct_tl_resource_desc_t resource{.dev_type = UCT_DEVICE_TYPE_NET,
                                    .sys_device = UCS_SYS_DEVICE_ID_UNKNOWN};
    copy_text(resource.tl_name, module.transport);
    copy_text(resource.dev_name, device.name);
    return resource;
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

std::vector<uct_component_h> Component::list() {
    const Configuration configuration = stock::read_configuration(Transports::none);
    const bool has_stock = stock::is_loaded(stock::Library::uct);
    auto components = has_stock ? stock_components() : std::vector<uct_component_h>();
    if (!has_stock) {
        components.push_back(reinterpret_cast<uct_component_h>(&OwnComponents::instance().ib));
    }
    if (offers_udp(configuration.settings())) {
        components.push_back(reinterpret_cast<uct_component_h>(&OwnComponents::instance().udp));
    }
    return components;
}

Component* Component::from(uct_component_h handle) {
    auto* component = reinterpret_cast<Component*>(handle);
    const OwnComponents& own = OwnComponents::instance();
    return component == &own.udp || component == &own.ib ? component : nullptr;
}

const std::vector<std::string>& Component::domains() {
    const std::lock_guard lock(mutex_);
    if (domains_) {
        return *domains_;
    }
    domains_.emplace();
    const auto devices = attempt([&] { return module_.usable_devices(); });
    if (!devices) {
        // A machine without rdma-core is ordinary. A bad setting or a missing UDP module is not.
        const bool is_ordinary =
            &module_ == &verbs_module && devices.error().status == UCS_ERR_NO_DEVICE;
        log::write(is_ordinary ? log::Level::diag : log::Level::warn, "{}",
                   fmt::make_format_args(devices.error().message));
        return *domains_;
    }
    for (const wire::Device& device : *devices) {
        if (std::find(domains_->begin(), domains_->end(), device.domain) == domains_->end()) {
            domains_->push_back(device.domain);
        }
    }
    return *domains_;
}

void Component::query(uct_component_attr_t& attributes) {
    if (attributes.field_mask & UCT_COMPONENT_ATTR_FIELD_NAME) {
        copy_text(attributes.name, module_.component);
    }
    if (attributes.field_mask & UCT_COMPONENT_ATTR_FIELD_FLAGS) {
        attributes.flags = 0;
    }
    if (attributes.field_mask & UCT_COMPONENT_ATTR_FIELD_MD_RESOURCE_COUNT) {
        attributes.md_resource_count = domains().size();
    }
    if (attributes.field_mask & UCT_COMPONENT_ATTR_FIELD_MD_RESOURCES) {
        uct_md_resource_desc_t* next = attributes.md_resources;
        for (const std::string& name : domains()) {
            copy_text(next++->md_name, name);
        }
    }
}

uct_md_h Component::open_domain(std::string_view name) {
    const auto domain = std::find_if(domains().begin(), domains().end(), [&](const auto& each) {
        return each.substr(0, UCT_MD_NAME_MAX - 1) == name;
    });
    if (domain == domains().end()) {
        fail(UCS_ERR_NO_DEVICE, "component {} has no memory domain {:?}", module_.component, name);
    }
    Offer offer{.domain = *domain};
    for (const wire::Device& device : module_.usable_devices()) {
        if (device.domain == *domain) {
            offer.resources.push_back(describe(module_, device));
        }
    }
    return MemoryDomain::open(module_, std::move(offer));
}

bool asks_for_udp() {
    // Open MPI gives UCP the prefix MPI, and OpenSHMEM gives it OSHMEM.
    return std::ranges::any_of(
        std::array{"UCX_TLS", "MPI_UCX_TLS", "OSHMEM_UCX_TLS"}, [](const char* variable) {
            return names_transport(stock::read_variable(variable), udp_module.transport);
        });
}

}  // namespace ucshim::transport

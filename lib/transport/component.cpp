#include "transport/component.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "stock/stock.hpp"
#include "stock/variables.hpp"
#include "transport/memory_domain.hpp"
#include "transport/udp_offer.hpp"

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

std::vector<uct_component_h> Component::list() {
    const Configuration configuration = stock::read_configuration(Transports::none);
    const bool has_stock = stock::is_loaded(stock::Library::uct);
    auto components = has_stock ? stock_components() : std::vector<uct_component_h>();
    if (!has_stock) {
        components.push_back(reinterpret_cast<uct_component_h>(&OwnComponents::instance().ib));
    }
    if (udp_offer::is_listed(configuration.settings())) {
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
        const Error& error = devices.error();
        if (&module_ == &udp_module && stock::is_loaded(stock::Library::ucp) &&
            udp_offer::has_tcp_beside()) {
            udp_offer::explain_absence(error.message);
        } else if (&module_ == &verbs_module && error.status == UCS_ERR_NO_DEVICE) {
            log::diag("{}", error.message);
        } else {
            log::warn("{}", error.message);
        }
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
    const std::vector<wire::Device> devices = module_.usable_devices();
    for (const wire::Device& device :
         &module_ == &udp_module ? udp_offer::choose_devices(devices) : devices) {
        if (device.domain == *domain) {
            offer.resources.push_back(describe(module_, device));
        }
    }
    return MemoryDomain::open(module_, std::move(offer));
}

}  // namespace ucshim::transport

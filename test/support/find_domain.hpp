#pragma once

#include <uct/api/uct.h>

#include <span>
#include <stdexcept>
#include <string>
#include <vector>

/// Finds a transport as any UCT program must. It works with the host's headers and with ours.
namespace ucshim::test {

/// Throws unless the status is UCS_OK. Unlike Catch2's macros, any thread or child may use it.
inline void check(ucs_status_t status) {
    if (status != UCS_OK) {
        throw std::runtime_error(ucs_status_string(status));
    }
}

/// The name of the domain's device for the transport, if it has the one wanted or any will do.
inline std::string find_device(uct_md_h domain, const std::string& transport,
                               const std::string& wanted) {
    uct_tl_resource_desc_t* resources = nullptr;
    unsigned count = 0;
    check(uct_md_query_tl_resources(domain, &resources, &count));
    std::string found;
    for (const uct_tl_resource_desc_t& resource : std::span(resources, count)) {
        if (found.empty() && resource.tl_name == transport &&
            (wanted.empty() || wanted == resource.dev_name)) {
            found = resource.dev_name;
        }
    }
    uct_release_tl_resource_list(resources);
    return found;
}

inline std::vector<uct_md_resource_desc_t> domains_of(uct_component_h component,
                                                      const std::string& transport) {
    uct_component_attr_t attributes{.field_mask = UCT_COMPONENT_ATTR_FIELD_NAME |
                                                  UCT_COMPONENT_ATTR_FIELD_MD_RESOURCE_COUNT};
    check(uct_component_query(component, &attributes));
    if (attributes.name != (transport == "ud_verbs" ? "ib" : transport)) {
        return {};
    }
    std::vector<uct_md_resource_desc_t> domains(attributes.md_resource_count);
    attributes.field_mask = UCT_COMPONENT_ATTR_FIELD_MD_RESOURCES;
    attributes.md_resources = domains.data();
    check(uct_component_query(component, &attributes));
    return domains;
}

struct FoundDomain {
    uct_md_h domain;
    std::string device;
    uct_component_h component;
};

/// Opens the domain that has the device, or the first device if none is named.
inline FoundDomain open_domain(const std::string& transport, const std::string& device) {
    uct_component_h* list = nullptr;
    unsigned count = 0;
    check(uct_query_components(&list, &count));
    const std::vector<uct_component_h> components(list, list + count);
    uct_release_component_list(list);

    for (uct_component_h component : components) {
        for (const uct_md_resource_desc_t& resource : domains_of(component, transport)) {
            uct_md_config_t* config = nullptr;
            uct_md_h domain = nullptr;
            check(uct_md_config_read(component, nullptr, nullptr, &config));
            check(uct_md_open(component, resource.md_name, config, &domain));
            uct_config_release(config);
            if (std::string found = find_device(domain, transport, device); !found.empty()) {
                return {domain, std::move(found), component};
            }
            uct_md_close(domain);
        }
    }
    throw std::runtime_error("no device for " + transport);
}

}  // namespace ucshim::test

// Components, and the remote keys that they unpack.

#include "transport/component.hpp"

#include "dispatch.hpp"
#include "transport/takeover.hpp"

using namespace ucshim;
using transport::Component;

extern "C" {

ucs_status_t uct_query_components(uct_component_h** components_p, unsigned* num_components_p) {
    if (stock::detect().support == stock::Support::unsupported) {
        return UCSHIM_FORWARD(uct_query_components, components_p, num_components_p);
    }
    return guard([&] { return abi::give_list(Component::list(), components_p, num_components_p); });
}

void uct_release_component_list(uct_component_h* components) {
    if (stock::passes_through()) {
        return UCSHIM_FORWARD(uct_release_component_list, components);
    }
    delete[] components;
}

ucs_status_t uct_component_query(uct_component_h component, uct_component_attr_t* component_attr) {
    if (stock::passes_through()) {
        return UCSHIM_FORWARD(uct_component_query, component, component_attr);
    }
    if (Component* ours = Component::from(component)) {
        return status_of([&] { ours->query(*component_attr); });
    }
    return guard([&] { return transport::takeover::component_query(component, *component_attr); });
}

ucs_status_t uct_md_open(uct_component_h component, const char* md_name,
                         const uct_md_config_t* config, uct_md_h* md_p) {
    if (stock::passes_through()) {
        return UCSHIM_FORWARD(uct_md_open, component, md_name, config, md_p);
    }
    if (Component* ours = Component::from(component)) {
        return status_of([&] { *md_p = ours->open_domain(md_name ?: ""); });
    }
    return guard([&] { return transport::takeover::md_open(component, md_name, config, *md_p); });
}

ucs_status_t uct_rkey_unpack(uct_component_h component, const void* rkey_buffer,
                             uct_rkey_bundle_t* rkey_ob) {
    const Component* ours = Component::from(component);
    if (ours == nullptr) {
        return UCSHIM_FORWARD(uct_rkey_unpack, component, rkey_buffer, rkey_ob);
    }
    *rkey_ob = {.rkey = ours->module().registers_memory ? 0 : load<uct_rkey_t>(rkey_buffer)};
    return UCS_OK;
}

ucs_status_t uct_rkey_unpack_v2(uct_component_h component, const void* rkey_buffer,
                                const void* params, uct_rkey_bundle_t* rkey_ob) {
    return Component::from(component) != nullptr
               ? uct_rkey_unpack(component, rkey_buffer, rkey_ob)
               : UCSHIM_FORWARD(uct_rkey_unpack_v2, component, rkey_buffer, params, rkey_ob);
}

ucs_status_t uct_rkey_compare(uct_component_h component, uct_rkey_t rkey1, uct_rkey_t rkey2,
                              const void* params, int* result) {
    if (Component::from(component) == nullptr) {
        return UCSHIM_FORWARD(uct_rkey_compare, component, rkey1, rkey2, params, result);
    }
    *result = static_cast<int>(rkey1 > rkey2) - static_cast<int>(rkey1 < rkey2);
    return UCS_OK;
}

ucs_status_t uct_rkey_release(uct_component_h component, const uct_rkey_bundle_t* rkey_ob) {
    return Component::from(component) != nullptr
               ? UCS_OK
               : UCSHIM_FORWARD(uct_rkey_release, component, rkey_ob);
}

}  // extern "C"

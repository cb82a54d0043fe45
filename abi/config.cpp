// Configurations of memory domains and interfaces. As upstream, we ignore the file name.

#include "transport/config.hpp"

#include "dispatch.hpp"
#include "transport/component.hpp"
#include "transport/memory_domain.hpp"

using namespace ucshim;
using transport::Config;

extern "C" {

ucs_status_t uct_md_config_read(uct_component_h component, const char* env_prefix,
                                const char* filename, uct_md_config_t** config_p) {
    const auto* ours = transport::Component::from(component);
    if (ours == nullptr) {
        return UCSHIM_FORWARD(uct_md_config_read, component, env_prefix, filename, config_p);
    }
    return status_of(
        [&] { *config_p = Config::read<uct_md_config_t>(ours->module().settings, env_prefix); });
}

ucs_status_t uct_md_iface_config_read(uct_md_h md, const char* tl_name, const char* env_prefix,
                                      const char* filename, uct_iface_config_t** config_p) {
    const auto* ours = transport::MemoryDomain::from(md);
    if (ours == nullptr) {
        return UCSHIM_FORWARD(uct_md_iface_config_read, md, tl_name, env_prefix, filename,
                              config_p);
    }
    return status_of([&] {
        ours->check_transport(tl_name);
        *config_p = Config::read<uct_iface_config_t>(ours->module().settings, env_prefix);
    });
}

ucs_status_t uct_config_get(void* config, const char* name, char* value, size_t max) {
    if (const Config* ours = Config::from(config)) {
        return guard([&] { return ours->get(name, {value, max}); });
    }
    return UCSHIM_FORWARD(uct_config_get, config, name, value, max);
}

ucs_status_t uct_config_modify(void* config, const char* name, const char* value) {
    if (Config* ours = Config::from(config)) {
        return guard([&] { return ours->modify(name, value); });
    }
    return UCSHIM_FORWARD(uct_config_modify, config, name, value);
}

void uct_config_release(void* config) {
    Config* ours = Config::from(config);
    return ours != nullptr ? ours->release() : UCSHIM_FORWARD(uct_config_release, config);
}

}  // extern "C"

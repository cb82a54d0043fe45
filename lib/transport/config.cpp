#include "transport/config.hpp"

#include "base/text.hpp"
#include "stock/registry.hpp"
#include "stock/variables.hpp"

namespace ucshim::transport {

// A config of stock's may be zero bytes long, so nothing can be read through the handle.
using Configs = stock::Registry<Config>;

Config* Config::create(Transports transports, const char* prefix) {
    const auto config = std::make_shared<Config>();
    config->configuration_ = stock::read_configuration(transports, prefix);
    Configs::instance().add(config.get(), config);
    return config.get();
}

Config* Config::from(const void* handle) {
    return Configs::instance().find(handle).get();
}

void Config::release() {
    Configs::instance().remove(this);
}

ucs_status_t Config::modify(std::string_view name, std::string_view value) {
    const std::vector<const Setting*> settings = Configuration::find_all(name);
    for (const Setting* setting : settings) {
        configuration_.set(*setting, value);
    }
    return settings.empty() ? UCS_ERR_NO_ELEM : UCS_OK;
}

ucs_status_t Config::get(std::string_view name, std::span<char> value) const {
    // Stock also takes the beginning of a name.
    const Setting* setting =
        Configuration::find(name) ?: Configuration::find(std::string(name) + '*');
    if (setting == nullptr) {
        return UCS_ERR_NO_ELEM;
    }
    copy_text(value, configuration_.get(*setting));
    return UCS_OK;
}

}  // namespace ucshim::transport

#pragma once

#include <ucs/type/status.h>

#include <span>

#include "base/setting_table.hpp"

namespace ucshim::transport {

/// What a uct_md_config_t or a uct_iface_config_t of ours points at.
class Config {
public:
    /// Reads the environment. `prefix` is a UCX `env_prefix`, and may be null.
    template <class Handle>
    static Handle* read(Transports transports, const char* prefix) {
        return reinterpret_cast<Handle*>(create(transports, prefix));
    }

    /// Null for stock's.
    static Config* from(const void* handle);
    void release();

    /// Both return UCS_ERR_NO_ELEM quietly, since UCP tries each of its keys on every config.
    ucs_status_t modify(std::string_view name, std::string_view value);
    ucs_status_t get(std::string_view name, std::span<char> value) const;

    const Settings& settings() const { return configuration_.settings(); }

private:
    static Config* create(Transports transports, const char* prefix);

    Configuration configuration_;
};

}  // namespace ucshim::transport

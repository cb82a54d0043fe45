#pragma once

#include <string_view>

#include "base/setting_table.hpp"
#include "wire/wire.hpp"

namespace ucshim::transport {

/// One of our two transports, and the wire module that carries it.
struct Module {
    std::string_view transport;
    std::string_view component;
    /// In the folder `ucshim` beside the library.
    std::string_view file;
    /// Whether zero-copy sends need registered memory.
    bool registers_memory;
    /// Whose settings it reads.
    Transports settings;

    /// Loads the module at the first call, for good. Fails with the loader's reason.
    const wire::Provider& provider() const;
    /// The same, for a program that has not loaded the library but knows its folder.
    const wire::Provider& provider_beside(std::string_view library_folder) const;

    /// The devices that can be used. The reason for each other one is logged.
    std::vector<wire::Device> usable_devices() const;
    std::vector<wire::Device> usable_among(std::vector<wire::Device> devices) const;
};

inline constexpr Module udp_module{"udp", "udp", "udp.so", false, Transports::udp};
inline constexpr Module verbs_module{"ud_verbs", "ib", "verbs.so", true, Transports::ud_verbs};

}  // namespace ucshim::transport

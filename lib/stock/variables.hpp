#pragma once

#include <string>

#include "base/setting_table.hpp"

namespace ucshim::stock {

/// Reads through stock's parser where there is one. That brings in ucx.conf, and keeps the
/// variable out of stock's warning about unused ones. Empty if unset.
std::string read_variable(const std::string& name);

/// `prefix` is a UCX `env_prefix`, and may be null.
Configuration read_configuration(Transports = Transports::both, const char* prefix = nullptr);

}  // namespace ucshim::stock

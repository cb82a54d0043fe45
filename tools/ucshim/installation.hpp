#pragma once

#include <array>
#include <string>

#include "transport/modules.hpp"

/// The parts of ucshim that lie around this program, installed or in the build tree.
namespace ucshim::tool {

inline constexpr std::array modules{&transport::udp_module, &transport::verbs_module};

/// Fails with the names that there are.
const transport::Module& module_of(std::string_view transport);

/// Absolute. Fails with the place where it should be.
std::string library_path();

const wire::Provider& provider_of(const transport::Module& module);

}  // namespace ucshim::tool

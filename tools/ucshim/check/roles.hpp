#pragma once

#include "commands.hpp"
#include "ping/control.hpp"

namespace ucshim::tool {

/// Calls every host, has all pairs tested, prints the findings, and tells every member the verdict.
/// True if there was no fault.
bool coordinate(const CheckOptions& options);

/// Waits for the coordinator's call, and carries out its orders. Returns its verdict.
bool take_part(const CheckOptions& options, const Listener& listener);

std::uint32_t checksum_of(const std::vector<std::string>& hosts);

}  // namespace ucshim::tool

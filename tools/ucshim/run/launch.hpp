#pragma once

#include <string>
#include <vector>

#include "commands.hpp"

namespace ucshim::tool {

using Command = std::vector<std::string>;

/// Sets this process's environment so that the command, and any ranks that it starts on other
/// hosts, run on the chosen transport. Returns the command to execute, which differs from the
/// user's only where a launcher's option would undo that.
Command prepare_launch(const RunOptions& options);

/// After `prepare_launch`: whether the user's own `pml` parameter leaves UCX out.
bool open_mpi_avoids_ucx(const Command& command);

}  // namespace ucshim::tool

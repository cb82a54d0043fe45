#pragma once

#include "run/launch.hpp"
#include "run/tally.hpp"

namespace ucshim::tool {

/// Becomes the command, or exits as a shell would if it cannot.
[[noreturn]] void execute(const Command& command);

/// Runs the command as a child that gets our signals, with its stderr going through `tally`.
/// Returns its status as `waitpid` gives it.
int supervise(const Command& command, Tally& tally);

/// Dies of the signal that the command died of, or else returns its exit status.
int end_like(int wait_status);

}  // namespace ucshim::tool

#pragma once

#include <stdexcept>

namespace ucshim::protocol {

/// For the `check_invariants` functions, which the simulator and the fuzzer call after every step.
/// The library itself never calls them.
inline void invariant(bool holds, const char* statement) {
    if (!holds) {
        throw std::logic_error(statement);
    }
}

}  // namespace ucshim::protocol

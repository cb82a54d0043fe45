#pragma once

#include <cstdint>

namespace ucshim::simulation {

struct Totals {
    std::uint64_t messages = 0;
    std::uint64_t digest = 0;
    std::uint64_t packets = 0;
    std::uint64_t failed_connections = 0;
    std::uint64_t moves = 0;
};

/// Plays the random schedule of one seed. Throws the first invariant that is broken.
void play_schedule(std::uint64_t seed, bool verbose, Totals& totals);

}  // namespace ucshim::simulation

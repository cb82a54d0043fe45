#pragma once

#include "base/bytes.hpp"

/// Each takes any bytes at all, and reports a broken invariant with `simulation::require`.
namespace ucshim::fuzz {

void parse_packet(Bytes input);
void parse_addresses(Bytes input);
void parse_frames(Bytes input);
void drive_engine(Bytes input);
void drive_transfers(Bytes input);

}  // namespace ucshim::fuzz

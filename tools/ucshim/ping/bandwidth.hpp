#pragma once

#include "ping/session.hpp"

namespace ucshim::tool {

/// One direction's transfer, as its sender saw it.
struct Transfer {
    std::uint64_t bytes;
    Duration time;
    std::uint64_t datagrams;
    std::uint64_t resends;
};

struct Bandwidth {
    Transfer out;
    Transfer back;
};

/// Streams messages through the protocol engine, each way in turn, and so finds what a job would
/// get. Datagrams stay within `largest_datagram`.
Bandwidth measure_bandwidth(const Session& session, std::uint32_t largest_datagram);

/// The listener's part in `measure_bandwidth`.
void serve_bandwidth(const Session& session);

/// Such as "9.41 Gbit/s".
std::string format_rate(std::uint64_t bytes, Duration time);

}  // namespace ucshim::tool

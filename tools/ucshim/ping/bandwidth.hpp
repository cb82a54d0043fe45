#pragma once

#include "ping/session.hpp"

namespace ucshim::tool {

/// One direction's transfer, as its sender saw it.
struct Transfer {
    double bytes_per_second() const { return static_cast<double>(bytes) / in_seconds(time); }

    std::uint64_t bytes;
    Duration time;
    std::uint64_t datagrams;
    std::uint64_t retransmits;
};

struct Bandwidth {
    Transfer out;
    Transfer back;
    /// The one that the engine has ended up on.
    std::string path;
};

/// Streams messages through the protocol engine, each way in turn, and so finds what a job would
/// get. Datagrams stay within `largest_datagram`.
Bandwidth measure_bandwidth(const Session& session, std::uint32_t largest_datagram);

/// The listener's part in `measure_bandwidth`.
void serve_bandwidth(const Session& session);

/// Such as "9.41 Gbit/s".
std::string format_rate(double bytes_per_second);

}  // namespace ucshim::tool

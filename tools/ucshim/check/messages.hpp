#pragma once

#include <array>
#include <cstdint>

#include "ping/session.hpp"

/// What passes over TCP between the coordinator of a check, which is the first host in the list,
/// and the member on each host. The coordinator calls, sends a Call and gets a Report. Then each
/// Order but the last gets a Report.
namespace ucshim::tool {

struct Call {
    /// Of the list of hosts, which Orders index.
    std::uint32_t hosts_checksum;
    std::array<char, 16> transport;
};

struct Order {
    enum class Kind : std::uint32_t {
        lead,    ///< Connect to `partner`, and test the path.
        follow,  ///< Serve that test.
        pass,    ///< The check is over, and found no fault.
        fail,
    };

    Kind kind;
    std::uint32_t partner;
    Plan plan;
};

struct Report {
    /// Empty if there is none.
    std::array<char, 512> fault;
    // From a test's leader, if there is no fault.
    std::uint32_t path_mtu;
    Duration median_rtt;
    /// Of the slower direction.
    double bytes_per_second;

    bool has_fault() const { return fault.front() != '\0'; }
};

}  // namespace ucshim::tool

#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "base/time.hpp"

/// The subcommands. Each returns its exit status, or fails with a sentence for the user.
namespace ucshim::tool {

namespace status {
inline constexpr int ok = 0;
inline constexpr int failed = 1;
inline constexpr int usage = 2;
inline constexpr int degraded = 3;
// `run` keeps clear of its command's statuses, as env(1) does.
inline constexpr int run_failed = 125;
inline constexpr int not_executable = 126;
inline constexpr int not_found = 127;
}  // namespace status

struct RunOptions {
    std::string transport;  ///< empty leaves the choice to UCX
    bool all_traffic = false;
    bool no_summary = false;
    std::vector<std::string> command;
};

struct InfoOptions {
    bool json = false;
};

struct PingOptions {
    static constexpr Duration shortest_time = std::chrono::milliseconds(1);
    static constexpr Duration longest_time = std::chrono::hours(24);

    bool listen = false;
    std::string host;  ///< the listener's; empty listens on every address
    std::uint16_t port = 13338;
    std::string transport = "udp";
    std::string devices;  ///< as in UCX_NET_DEVICES; empty leaves the choice to that
    Duration duration = std::chrono::seconds(2);
    Duration timeout = std::chrono::seconds(10);
};

int run(const RunOptions& options);
int info(const InfoOptions& options);
int ping(const PingOptions& options);

}  // namespace ucshim::tool

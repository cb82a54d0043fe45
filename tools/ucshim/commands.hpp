#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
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

/// The range of every option that is a time.
inline constexpr Duration shortest_time = std::chrono::milliseconds(1);
inline constexpr Duration longest_time = std::chrono::hours(24);

/// The TCP port on which `ping` and `check` meet their other ends.
inline constexpr std::uint16_t default_port = 13338;

struct RunOptions {
    /// Stock UCX's transport, which `run` offers for comparison.
    static constexpr std::string_view stock_transport = "tcp";

    bool is_on_stock() const { return transport == stock_transport; }

    std::string transport;  ///< empty leaves the choice to UCX
    bool all_traffic = false;
    bool no_summary = false;
    std::vector<std::string> command;
};

struct InfoOptions {
    bool json = false;
    bool all = false;
};

struct TopOptions {
    bool once = false;
    bool json = false;
    Duration interval = std::chrono::seconds(1);
};

struct PingOptions {
    bool listen = false;
    std::string host;  ///< the listener's; empty listens on every address
    std::uint16_t port = default_port;
    std::string transport = "udp";
    std::string devices;  ///< as in UCX_NET_DEVICES; empty leaves the choice to that
    Duration duration = std::chrono::seconds(2);
    Duration timeout = std::chrono::seconds(10);
};

struct CheckOptions {
    std::vector<std::string> hosts;  ///< at least two; the first coordinates
    std::uint16_t port = default_port;
    std::string transport = "udp";
    std::string devices;  ///< as for `ping`
    Duration duration = std::chrono::milliseconds(200);
    Duration timeout = std::chrono::seconds(3);
    Duration wait = std::chrono::seconds(30);
};

int run(const RunOptions& options);
int info(const InfoOptions& options);
int top(const TopOptions& options);
int ping(const PingOptions& options);
int check(const CheckOptions& options);

}  // namespace ucshim::tool

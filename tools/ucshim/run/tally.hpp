#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace ucshim::tool {

/// The sum of some UCSHIM_STATS lines.
struct Traffic {
    std::uint64_t interfaces = 0;
    std::uint64_t messages = 0;
    std::uint64_t datagrams = 0;
    std::uint64_t retransmits = 0;
    std::uint64_t drops = 0;
    std::uint64_t moves = 0;
    std::uint64_t tcp_peers = 0;
    std::uint64_t stream_bytes = 0;
};

/// Adds up the UCSHIM_STATS lines in a stream of bytes, and passes the rest on. A launcher's
/// stderr is the one way back from its ranks that every cluster has.
class Tally {
public:
    explicit Tally(bool passes_stats_on) : passes_stats_on_(passes_stats_on) {}

    /// Returns what can be passed on now: all but a tail that may become a line of ours.
    std::string filter(std::string_view bytes);
    bool is_holding() const { return passed_ < line_.size(); }
    /// Gives up that tail. If it does become a line of ours, it still counts.
    std::string release();

    /// Of the interfaces that sent or received, by names such as "udp on eth0".
    const std::map<std::string, Traffic>& busy() const { return busy_; }
    std::uint64_t idle_interfaces() const { return idle_interfaces_; }
    bool saw_unsupported_ucx() const { return saw_unsupported_ucx_; }

private:
    void finish_line(std::string& output);
    bool count(const char* stats);
    std::size_t first_to_hold() const;

    bool passes_stats_on_;
    /// The end of the current line, of which `passed_` bytes have been passed on.
    std::string line_;
    std::size_t passed_ = 0;
    std::map<std::string, Traffic> busy_;
    std::uint64_t idle_interfaces_ = 0;
    bool saw_unsupported_ucx_ = false;
};

}  // namespace ucshim::tool

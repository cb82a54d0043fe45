#pragma once

#include <map>
#include <string>
#include <vector>

#include "check/messages.hpp"

namespace ucshim::tool {

/// Indexes into the list of hosts: the leader of a test, and its follower.
using HostPair = std::pair<std::uint32_t, std::uint32_t>;

/// What a check has found, and which host or link is to blame.
class Findings {
public:
    explicit Findings(const std::vector<std::string>& hosts) : hosts_(hosts) {}

    /// The host can take no part, or no more. Its pairs no longer count.
    void add_absent(std::uint32_t host, std::string cause);
    /// Replaces any earlier report on that pair.
    void add(HostPair pair, const Report& report);

    /// Pairs that work, but with a small part of the median pair's bandwidth.
    std::vector<HostPair> slow_pairs() const;
    bool is_sound() const;
    void print(std::string_view transport) const;

private:
    /// A Report, in a fraction of the memory: pairs number in the square of the hosts.
    struct Path {
        std::string fault;
        std::uint32_t mtu;
        Duration rtt;
        double bytes_per_second;
    };

    /// The least, the median and the greatest over the pairs that work. Needs such a pair.
    template <class Value>
    std::array<Value, 3> spread_of(Value Path::*figure) const;
    bool has_working_pair() const;
    std::map<HostPair, std::string> faults() const;
    std::vector<std::string> assign_blame() const;

    const std::vector<std::string>& hosts_;
    std::map<std::uint32_t, std::string> absent_;
    std::map<HostPair, Path> paths_;
};

}  // namespace ucshim::tool

#include "check/findings.hpp"

#include <algorithm>

#include "output.hpp"
#include "ping/bandwidth.hpp"

namespace ucshim::tool {
namespace {

/// A link that has come up at a lower speed is usually 4 or 10 times slower. Busy hosts differ by
/// less.
constexpr double slow_factor = 3;
constexpr std::size_t most_links_shown = 20;

bool includes(HostPair pair, std::uint32_t host) {
    return pair.first == host || pair.second == host;
}

}  // namespace

void Findings::add_absent(std::uint32_t host, std::string cause) {
    absent_.emplace(host, std::move(cause));
    std::erase_if(paths_, [&](const auto& entry) { return includes(entry.first, host); });
}

void Findings::add(HostPair pair, const Report& report) {
    paths_[pair] = {printable(report.fault), report.path_mtu, report.median_rtt,
                    report.bytes_per_second};
}

template <class Value>
std::array<Value, 3> Findings::spread_of(Value Path::*figure) const {
    std::vector<Value> values;
    for (const auto& [pair, path] : paths_) {
        if (path.fault.empty()) {
            values.push_back(path.*figure);
        }
    }
    std::ranges::sort(values);
    return {values.front(), values[values.size() / 2], values.back()};
}

bool Findings::has_working_pair() const {
    return std::ranges::any_of(paths_, [](const auto& each) { return each.second.fault.empty(); });
}

std::vector<HostPair> Findings::slow_pairs() const {
    std::vector<HostPair> slow;
    const double median = has_working_pair() ? spread_of(&Path::bytes_per_second)[1] : 0;
    for (const auto& [pair, path] : paths_) {
        if (path.fault.empty() && path.bytes_per_second * slow_factor < median) {
            slow.push_back(pair);
        }
    }
    return slow;
}

std::map<HostPair, std::string> Findings::faults() const {
    std::map<HostPair, std::string> faults;
    for (const auto& [pair, path] : paths_) {
        if (!path.fault.empty()) {
            faults[pair] = path.fault;
        }
    }
    const double median = has_working_pair() ? spread_of(&Path::bytes_per_second)[1] : 0;
    for (const HostPair& pair : slow_pairs()) {
        faults[pair] =
            fmt::format("it carries {}, and the median pair {}",
                        format_rate(paths_.at(pair).bytes_per_second), format_rate(median));
    }
    return faults;
}

bool Findings::is_sound() const {
    return absent_.empty() && faults().empty();
}

/// A host is to blame if all its pairs are bad, while some pair of others is sound. What remains
/// is put down to links.
std::vector<std::string> Findings::assign_blame() const {
    std::vector<std::string> lines;
    for (const auto& [host, cause] : absent_) {
        lines.push_back(fmt::format("bad host {}: {}", hosts_[host], cause));
    }
    std::map<HostPair, std::string> unexplained = faults();
    const bool has_sound_pair = unexplained.size() < paths_.size();
    std::vector<std::size_t> bad_pairs(hosts_.size());
    for (const auto& [pair, cause] : unexplained) {
        ++bad_pairs[pair.first];
        ++bad_pairs[pair.second];
    }
    const auto describe = [&](const auto& fault) {
        return fmt::format("from {} to {}: {}", hosts_[fault.first.first],
                           hosts_[fault.first.second], fault.second);
    };
    const std::size_t partners = hosts_.size() - absent_.size() - 1;
    for (std::uint32_t host = 0; has_sound_pair && host < hosts_.size(); ++host) {
        if (bad_pairs[host] == partners) {
            const auto is_its = [&](const auto& fault) { return includes(fault.first, host); };
            // An example with a sound host at the other end shows this one's fault alone.
            const auto example = std::ranges::find_if(unexplained, [&](const auto& fault) {
                return is_its(fault) &&
                       bad_pairs[fault.first.first] != bad_pairs[fault.first.second];
            });
            lines.push_back(fmt::format("bad host {}: all its {} pairs are bad, as {}",
                                        hosts_[host], partners, describe(*example)));
            std::erase_if(unexplained, is_its);
        }
    }
    if (!has_sound_pair && unexplained.size() > 1) {
        lines.emplace_back("every pair is bad, so look for a cause that the hosts have in common");
    }
    std::size_t shown = 0;
    for (const auto& fault : unexplained) {
        if (shown++ == most_links_shown) {
            lines.push_back(fmt::format("... of {} bad links", unexplained.size()));
            break;
        }
        lines.push_back("bad link " + describe(fault));
    }
    return lines;
}

void Findings::print(std::string_view transport) const {
    print_row("tested", fmt::format("{} of {}, on {}", counted(paths_.size(), "pair"),
                                    counted(hosts_.size() - absent_.size(), "host"), transport));
    if (has_working_pair()) {
        const auto print_spread = [](const char* name, const auto& values, const auto& format) {
            print_row(name, fmt::format("min {}, median {}, max {}", format(values[0]),
                                        format(values[1]), format(values[2])));
        };
        print_spread("path MTU", spread_of(&Path::mtu), std::identity());
        print_spread("RTT", spread_of(&Path::rtt),
                     [](Duration rtt) { return fmt::format("{:g} us", in_seconds(rtt) * 1e6); });
        print_spread("bandwidth", spread_of(&Path::bytes_per_second), format_rate);
    }
    const std::vector<std::string> faults = assign_blame();
    for (const std::string& line : faults) {
        fmt::print("{}\n", line);
    }
    print_row("result", faults.empty() ? "sound" : "faulty");
}

}  // namespace ucshim::tool

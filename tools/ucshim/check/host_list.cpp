#include "check/host_list.hpp"

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <charconv>
#include <string_view>

#include "base/error.hpp"

namespace ucshim::tool {
namespace {

using Hosts = std::vector<std::string>;

/// The first host keeps a thread and a socket for each, and the test takes a round for each.
constexpr std::size_t most_hosts = 4096;

[[noreturn]] void refuse(std::string_view text) {
    fail(UCS_ERR_INVALID_PARAM, "{:?} is not a list of hosts, such as node[01-04,09],login", text);
}

unsigned number_in(std::string_view digits, std::string_view pattern) {
    unsigned number = 0;
    const char* const end = digits.data() + digits.size();
    if (const auto [stop, error] = std::from_chars(digits.data(), end, number);
        stop != end || error != std::errc()) {
        refuse(pattern);
    }
    return number;
}

/// NOLINTNEXTLINE(misc-no-recursion): once for each pair of brackets.
void expand(const std::string& pattern, Hosts& hosts) {
    const std::size_t open = pattern.find('[');
    const std::size_t close = pattern.find(']');
    if (open == pattern.npos && close == pattern.npos) {
        if (hosts.size() == most_hosts) {
            fail(UCS_ERR_EXCEEDS_LIMIT, "more than {} hosts; check them in groups", most_hosts);
        }
        return hosts.push_back(pattern);
    }
    if (close == pattern.npos || close < open) {
        refuse(pattern);
    }
    std::vector<std::string> ranges;
    const std::string inside = pattern.substr(open + 1, close - open - 1);
    for (const std::string& range : boost::split(ranges, inside, boost::is_any_of(","))) {
        const std::size_t dash = range.find('-');
        const std::string low = range.substr(0, dash);
        const std::uint64_t first = number_in(low, pattern);
        const std::uint64_t last =
            dash == range.npos ? first : number_in(range.substr(dash + 1), pattern);
        if (last < first) {
            refuse(pattern);
        }
        for (std::uint64_t number = first; number <= last; ++number) {
            expand(fmt::format("{}{:0{}}{}", pattern.substr(0, open), number, low.size(),
                               pattern.substr(close + 1)),
                   hosts);
        }
    }
}

}  // namespace

Hosts expand_hosts(const std::vector<std::string>& words) {
    Hosts all;
    for (const std::string& word : words) {
        std::string pattern;
        bool in_brackets = false;
        for (const char each : word + ' ') {
            in_brackets = each == '[' || (in_brackets && each != ']');
            if (std::isspace(static_cast<unsigned char>(each)) == 0 &&
                (each != ',' || in_brackets)) {
                pattern += each;
            } else if (!pattern.empty()) {
                expand(std::exchange(pattern, {}), all);
            }
        }
    }
    Hosts distinct;
    for (const std::string& host : all) {
        if (std::ranges::find(distinct, host) == distinct.end()) {
            distinct.push_back(host);
        }
    }
    return distinct;
}

}  // namespace ucshim::tool

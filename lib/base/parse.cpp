#include "base/parse.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <limits>

namespace ucshim::parse {
namespace {

struct Unit {
    std::initializer_list<std::string_view> names;
    double factor;
};

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::find(words.begin(), words.end(), word) != words.end();
}

/// A number that is not negative, times its unit. Reads "inf" as infinity.
std::optional<double> quantity(std::string_view text, std::initializer_list<Unit> units) {
    const std::string clean = normalised(text);
    const char* end = clean.data() + clean.size();
    double number = 0;
    const auto [rest, error] = std::from_chars(clean.data(), end, number);
    if (error != std::errc() || std::isnan(number) || number < 0) {
        return std::nullopt;
    }
    const std::string suffix = normalised({rest, end});
    for (const Unit& unit : units) {
        if (is_one_of(suffix, unit.names)) {
            return number * unit.factor;
        }
    }
    return std::nullopt;
}

}  // namespace

std::string normalised(std::string_view text) {
    const std::locale& locale = std::locale::classic();
    return boost::to_lower_copy(boost::trim_copy(std::string(text), locale), locale);
}

std::optional<bool> boolean(std::string_view text) {
    const std::string word = normalised(text);
    if (is_one_of(word, {"y", "yes", "on", "true", "1"})) {
        return true;
    }
    if (is_one_of(word, {"n", "no", "off", "false", "0"})) {
        return false;
    }
    return std::nullopt;
}

std::optional<unsigned> count(std::string_view text) {
    const std::string clean = normalised(text);
    if (clean == "inf") {
        return std::numeric_limits<unsigned>::max();
    }
    const bool hexadecimal = clean.starts_with("0x");
    const char* end = clean.data() + clean.size();
    unsigned number = 0;
    const auto [rest, error] =
        std::from_chars(clean.data() + (hexadecimal ? 2 : 0), end, number, hexadecimal ? 16 : 10);
    return error == std::errc() && rest == end ? std::optional(number) : std::nullopt;
}

std::optional<double> real(std::string_view text) {
    const auto number = quantity(text, {{{""}, 1}});
    return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<std::size_t> size(std::string_view text) {
    const auto bytes = quantity(text, {{{"", "b"}, 1},
                                       {{"k", "kb", "kib"}, 0x1p10},
                                       {{"m", "mb", "mib"}, 0x1p20},
                                       {{"g", "gb", "gib"}, 0x1p30},
                                       {{"t", "tb", "tib"}, 0x1p40}});
    if (!bytes) {
        return std::nullopt;
    }
    return *bytes < 0x1p64 ? static_cast<std::size_t>(*bytes)
                           : std::numeric_limits<std::size_t>::max();
}

std::optional<Duration> duration(std::string_view text) {
    const auto seconds = quantity(text, {{{"ns"}, 1e-9},
                                         {{"us", "µs"}, 1e-6},
                                         {{"ms"}, 1e-3},
                                         {{"", "s", "sec"}, 1},
                                         {{"m", "min"}, 60},
                                         {{"h"}, 3600}});
    if (!seconds) {
        return std::nullopt;
    }
    const double longest = in_seconds(std::chrono::years(100));
    return std::chrono::round<Duration>(std::chrono::duration<double>(std::min(*seconds, longest)));
}

}  // namespace ucshim::parse

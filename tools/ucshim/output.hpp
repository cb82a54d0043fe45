#pragma once

#include <algorithm>
#include <array>
#include <cstdio>
#include <string>
#include <string_view>

#include "base/error.hpp"

/// Text for the user, as all subcommands write it.
namespace ucshim::tool {

/// Text from another process, safe to send to a terminal.
inline std::string printable(std::string_view text) {
    std::string clean(text.substr(0, text.find('\0')));
    std::ranges::replace_if(
        clean, [](char each) { return each < ' ' || each > '~'; }, '?');
    return clean;
}

/// The same for a C string field, which may lack its terminator.
template <std::size_t size>
std::string printable(const std::array<char, size>& field) {
    return printable({field.data(), size});
}

/// "1 host" or "2 hosts".
inline std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

inline double percent(std::uint64_t part, std::uint64_t whole) {
    return whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole);
}

inline void flush_report() {
    check_errno(std::fflush(stdout), "cannot write the report");
}

/// A named row of a report, shown at once.
inline void print_row(std::string_view name, std::string_view value) {
    fmt::print("{:<12} {}\n", name, value);
    flush_report();
}

}  // namespace ucshim::tool

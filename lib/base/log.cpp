#include "base/log.hpp"

#include <fmt/format.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <climits>
#include <cstdlib>
#include <string>

namespace ucshim::log {
namespace {

constexpr std::array<std::string_view, 6> level_names{"fatal", "error", "warn",
                                                      "diag",  "info",  "debug"};

// UCX's levels past debug, which all include it.
constexpr std::array<std::string_view, 6> deeper_levels{"trace", "req",  "data",
                                                        "async", "func", "poll"};

Level level_from_environment() {
    const char* setting = std::getenv("UCX_LOG_LEVEL");
    const std::string name = boost::to_lower_copy(boost::trim_copy(std::string(setting ?: "")));
    if (std::ranges::find(deeper_levels, name) != deeper_levels.end()) {
        return Level::debug;
    }
    const auto* found = std::ranges::find(level_names, name);
    return found == level_names.end() ? Level::warn
                                      : static_cast<Level>(found - level_names.begin());
}

}  // namespace

bool enabled(Level level) noexcept {
    static const Level threshold = level_from_environment();
    return level <= threshold;
}

void write_line(std::string_view line) noexcept {
    char newline = '\n';
    const std::array<iovec, 2> parts{
        {{const_cast<char*>(line.data()), line.size()}, {&newline, 1}}};
    std::ignore = writev(STDERR_FILENO, parts.data(), parts.size());
}

void write(Level level, fmt::string_view format, fmt::format_args args) noexcept {
    if (!enabled(level)) {
        return;
    }
    std::array<char, HOST_NAME_MAX + 1> host{};
    gethostname(host.data(), HOST_NAME_MAX);
    try {
        fmt::memory_buffer line;
        fmt::format_to(fmt::appender(line), "[{}:{}] ucshim {}: ", host.data(), getpid(),
                       level_names[static_cast<std::size_t>(level)]);
        fmt::vformat_to(fmt::appender(line), format, args);
        write_line({line.data(), line.size()});
    } catch (...) {
        write_line({format.data(), format.size()});  // With no memory, this still says something.
    }
}

}  // namespace ucshim::log

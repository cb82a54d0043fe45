#pragma once

#include <string_view>

#include "base/format.hpp"

/// Lines on stderr, filtered by UCX_LOG_LEVEL.
namespace ucshim::log {

enum class Level { fatal, error, warn, diag, info, debug };

bool enabled(Level level) noexcept;

/// Writes one line with a single system call, so that ranks do not interleave.
void write_line(std::string_view line) noexcept;

void write(Level level, fmt::string_view format, fmt::format_args args) noexcept;

template <Level level>
struct Writer {
    template <class... Args>
    void operator()(fmt::format_string<Args...> format, Args&&... args) const noexcept {
        write(level, format_text(format), fmt::make_format_args(args...));
    }
};

inline constexpr Writer<Level::fatal> fatal;
inline constexpr Writer<Level::error> error;
inline constexpr Writer<Level::warn> warn;
inline constexpr Writer<Level::diag> diag;
inline constexpr Writer<Level::info> info;
inline constexpr Writer<Level::debug> debug;

}  // namespace ucshim::log

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.hpp"

/// Values as UCX users type them. Case and spaces do not matter; a malformed value gives nothing.
namespace ucshim::parse {

/// `text` in lower case, without the spaces around it.
std::string normalised(std::string_view text);

/// y, yes, on, true or 1; n, no, off, false or 0.
std::optional<bool> boolean(std::string_view text);

/// Decimal, hexadecimal after 0x, or inf for the largest.
std::optional<unsigned> count(std::string_view text);

std::optional<double> real(std::string_view text);

/// Bytes, or binary multiples: 64, 8k, 1.5 MB, 4MiB.
std::optional<std::size_t> size(std::string_view text);

/// Seconds, or a number with ns, us, ms, s, m or h. Inf is a century, so that sums cannot overflow.
std::optional<Duration> duration(std::string_view text);

}  // namespace ucshim::parse

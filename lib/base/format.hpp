#pragma once

#include <fmt/format.h>

namespace ucshim {

/// The text of a checked format string. fmt 9 has only the conversion, which later ones deprecate.
template <class FormatString>
constexpr fmt::string_view format_text(const FormatString& format) {
#if FMT_VERSION >= 100000
    return format.get();
#else
    return format;
#endif
}

}  // namespace ucshim

#pragma once

#include <span>
#include <string_view>

namespace ucshim {

/// Fills a C string field, cutting `text` short if it must.
inline void copy_text(std::span<char> field, std::string_view text) {
    if (!field.empty()) {
        field[text.copy(field.data(), field.size() - 1)] = '\0';
    }
}

}  // namespace ucshim

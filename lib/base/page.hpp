#pragma once

#include <cstddef>

namespace ucshim {

/// The alignment of whatever a fork handler touches. On older kernels libibverbs hides the whole
/// pages of a pinned buffer from a child, so such an object must share none with the user's.
inline constexpr std::size_t own_pages = 4096;

}  // namespace ucshim

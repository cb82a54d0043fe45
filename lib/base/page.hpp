#pragma once

#include <cstddef>

namespace ucshim {

/// The alignment of any object that a fork handler touches. On older kernels libibverbs marks an
/// MR's whole pages MADV_DONTFORK, so such an object must share no page with the user's buffers.
inline constexpr std::size_t own_pages = 4096;

}  // namespace ucshim

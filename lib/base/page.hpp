#pragma once

#include <cstddef>

namespace ucshim {

/// The alignment of any object that a fork handler touches. On older kernels libibverbs marks an
/// MR's whole pages MADV_DONTFORK, so such an object must share no page with the user's buffers.
/// It is the largest page that the architecture's kernels may be built with.
#ifdef __x86_64__
inline constexpr std::size_t own_pages = 4096;
#else
inline constexpr std::size_t own_pages = 65536;
#endif

}  // namespace ucshim

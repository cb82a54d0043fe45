#pragma once

#include <sanitizer/asan_interface.h>
#if UCSHIM_VALGRIND
#include <valgrind/memcheck.h>
#endif

#include "base/bytes.hpp"

/// Tells Valgrind and AddressSanitizer about memory that we recycle or that a device writes.
namespace ucshim::annotate {

inline void forbidden([[maybe_unused]] Bytes memory) {
    ASAN_POISON_MEMORY_REGION(memory.data(), memory.size());
#if UCSHIM_VALGRIND
    VALGRIND_MAKE_MEM_NOACCESS(memory.data(), memory.size());
#endif
}

inline void undefined([[maybe_unused]] Bytes memory) {
    ASAN_UNPOISON_MEMORY_REGION(memory.data(), memory.size());
#if UCSHIM_VALGRIND
    VALGRIND_MAKE_MEM_UNDEFINED(memory.data(), memory.size());
#endif
}

inline void written_by_device([[maybe_unused]] Bytes memory) {
#if UCSHIM_VALGRIND
    VALGRIND_MAKE_MEM_DEFINED(memory.data(), memory.size());
#endif
}

}  // namespace ucshim::annotate

#pragma once

// What the shims of the three containers share.

#include <atomic>
#include <cstdlib>
#include <type_traits>

#include "base/log.hpp"
#include "stock/stock.hpp"

namespace ucshim::abi {

/// Set by the first call, unless the host is unsupported. It never changes back, because the
/// host's code could not take over the containers that ours has filled.
[[gnu::visibility("hidden")]] inline constinit std::atomic<bool> containers_are_ours = false;

/// Makes the host's call, or else settles that the containers are ours and makes ours again.
template <class Return, class... Args>
[[gnu::cold, gnu::noinline]] Return decide(Return (*ours)(Args...),
                                           stock::Function<Return(Args...)>& theirs,
                                           std::type_identity_t<Args>... args) {
    if (stock::passes_through()) {
        return theirs(args...);
    }
    containers_are_ours.store(true, std::memory_order_relaxed);
    return ours(args...);
}

/// The C++ object that lives in the bytes of a C struct.
template <class Class, class Struct>
Class& object_in(Struct* bytes) {
    static_assert(sizeof(Class) <= sizeof(Struct));
    static_assert(std::alignment_of_v<Class> <= alignof(Struct));
    return *reinterpret_cast<Class*>(bytes);
}

/// Whether a C++ enumerator has the value of a C one.
constexpr bool same_value(auto ours, auto theirs) {
    return static_cast<int>(ours) == static_cast<int>(theirs);
}

/// Ends the process, as UCX does, when the caller's mistake would otherwise corrupt memory.
inline void require(bool condition, const char* function, const char* mistake) {
    if (!condition) [[unlikely]] {
        log::fatal("{}: {}", function, mistake);
        std::abort();
    }
}

}  // namespace ucshim::abi

/// Opens every container function. Under an unsupported host, it returns the host's answer.
#define UCSHIM_OURS_OR_HOSTS(name, ...)                                                     \
    if (!::ucshim::abi::containers_are_ours.load(std::memory_order_relaxed)) [[unlikely]] { \
        return ::ucshim::abi::decide(name, UCSHIM_STOCK(ucs, name), __VA_ARGS__);           \
    }

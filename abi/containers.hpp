#pragma once

// What the shims of the three containers share.

#include <atomic>
#include <cstdlib>
#include <type_traits>

#include "base/log.hpp"
#include "stock/old_abi.hpp"

namespace ucshim::abi {

/// Who implements a kind of container in this process: we or stock UCX.
struct Ownership {
    bool (*const stock_keeps_it)() noexcept;
    /// Set by the first call, unless stock keeps it. It never changes back, because stock's code
    /// could not take over a container that ours has filled.
    std::atomic<bool> is_ours = false;
};

[[gnu::visibility("hidden")]] inline constinit Ownership containers{stock::passes_through};

/// A UCX with the older ucs_conn_match keeps its own. None of its functions has more arguments than
/// ours, so their registers pass through unchanged.
[[gnu::visibility("hidden")]] inline constinit Ownership matching{
    []() noexcept { return stock::passes_through() || stock::has_old_conn_match(); }};

/// Makes stock's call, or else settles that the container is ours and makes ours again.
template <class Return, class... Args>
[[gnu::cold, gnu::noinline]] Return decide(Ownership& ownership, Return (*ours)(Args...),
                                           stock::Function<Return(Args...)>& theirs,
                                           std::type_identity_t<Args>... args) {
    if (ownership.stock_keeps_it()) {
        return theirs(args...);
    }
    ownership.is_ours.store(true, std::memory_order_relaxed);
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

/// Opens every container function. If stock keeps the container, it returns stock's answer.
#define UCSHIM_OURS_OR_STOCK(ownership, name, ...)                                           \
    if (!(ownership).is_ours.load(std::memory_order_relaxed)) [[unlikely]] {                 \
        return ::ucshim::abi::decide(ownership, name, UCSHIM_STOCK(ucs, name), __VA_ARGS__); \
    }

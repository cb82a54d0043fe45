#pragma once

#include <atomic>
#include <cstdint>
#include <type_traits>

#include "base/error.hpp"

/// Stock UCX's own definitions, including those that ours hide from everyone else.
namespace ucshim::stock {

enum class Library { ucs, uct, ucp, uct_ib };

/// Whether the process has loaded it, in any scope. Once seen, it is kept loaded.
bool is_loaded(Library library) noexcept;

/// Null if the library is not loaded or has no such symbol. Never loads anything.
void* find_symbol(Library library, const char* name) noexcept;

/// An integer or pointer argument that we pass on unread, where signatures vary by release.
using Word = std::uintptr_t;

[[gnu::cold]] void report_missing(const char* name) noexcept;

template <class Signature>
class Function;

/// One of stock's functions, looked up at its first call. Needs no constructor at load time.
template <class Return, class... Args>
class Function<Return(Args...)> {
public:
    using Pointer = Return (*)(Args...);

    constexpr Function(Library library, const char* name) : library_(library), name_(name) {}

    /// Null if stock UCX has none.
    Pointer get() noexcept {
        Pointer pointer = pointer_.load(std::memory_order_acquire);
        if (pointer == nullptr) [[unlikely]] {
            pointer = reinterpret_cast<Pointer>(find_symbol(library_, name_));
            pointer_.store(pointer, std::memory_order_release);
        }
        return pointer;
    }

    /// If stock UCX has none, logs that and returns an error status, or else zero.
    Return operator()(Args... args) {
        if (const Pointer pointer = get()) [[likely]] {
            return pointer(args...);
        }
        report_missing(name_);
        if constexpr (std::is_same_v<Return, ucs_status_t>) {
            return UCS_ERR_UNSUPPORTED;
        } else {
            return Return();
        }
    }

private:
    std::atomic<Pointer> pointer_ = nullptr;
    Library library_;
    const char* name_;
};

}  // namespace ucshim::stock

/// Stock UCX's own definition of a declared function: `UCSHIM_STOCK(uct, uct_md_close)(md)`.
#define UCSHIM_STOCK(library, name)                                          \
    ([]() -> auto& {                                                         \
        static constinit ::ucshim::stock::Function<decltype(name)> function( \
            ::ucshim::stock::Library::library, #name);                       \
        return function;                                                     \
    }())

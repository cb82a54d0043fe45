#pragma once

#include <atomic>
#include <string>

#include "stock/library.hpp"
#include "stock/release.hpp"

/// The stock UCX that the process has loaded, if any. It is looked for at the first call into
/// the library, never at load time.
namespace ucshim::stock {

enum class Support { absent, supported, unsupported };

struct Ucx {
    Support support = Support::absent;
    /// Built with statistics: ucs_frag_list_t is longer, and its init has one more argument.
    bool has_stats = false;
    /// `own_release` unless stock UCX is supported.
    Release release = own_release;
    /// For people: "1.13.1", "1.16" or "older than 1.9". Empty without stock UCX.
    std::string version;

    bool checks_routes() const { return support != Support::supported || release.checks_routes; }
};

/// Looks again if there was no stock UCX last time, since a program may load one late. Says once,
/// in one line, if stock UCX is unsupported.
const Ucx& detect() noexcept;

[[gnu::visibility("hidden")]] extern constinit std::atomic<const Ucx*> detected;

inline const Ucx& current() noexcept {
    const Ucx* ucx = detected.load(std::memory_order_acquire);
    return ucx != nullptr ? *ucx : detect();
}

/// Whether every call must go to stock UCX unchanged.
inline bool passes_through() noexcept {
    return current().support == Support::unsupported;
}

}  // namespace ucshim::stock

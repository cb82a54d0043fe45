#include "stock/stock.hpp"

#include <algorithm>
#include <memory>

#include "base/log.hpp"

namespace ucshim::stock {
namespace {

constexpr unsigned oldest = releases.front().minor;
constexpr unsigned newest = releases.back().minor;

bool libucs_defines(const char* name) {
    return find_symbol(Library::ucs, name) != nullptr;
}

/// Identifies the release by the marker functions that libucs defines.
Ucx from_markers() {
    Ucx ucx{.support = Support::unsupported, .has_stats = libucs_defines("ucs_stats_node_alloc")};
    const auto row = std::find_if(releases.rbegin(), releases.rend(),
                                  [](const Release& each) { return libucs_defines(each.marker); });
    if (row == releases.rend()) {
        ucx.version = fmt::format("older than 1.{}", oldest);
    } else {
        ucx.support = Support::supported;
        ucx.release = *row;
        ucx.version = fmt::format("1.{}", row->minor);
    }
    return ucx;
}

/// Where libucp is loaded, the version that it states must agree with the markers.
Ucx identify() {
    Ucx ucx = from_markers();
    Function<void(unsigned*, unsigned*, unsigned*)> get_version(Library::ucp, "ucp_get_version");
    if (get_version.get() == nullptr) {
        return ucx;
    }
    unsigned major = 0;
    unsigned minor = 0;
    unsigned patch = 0;
    get_version(&major, &minor, &patch);
    std::string stated = fmt::format("{}.{}.{}", major, minor, patch);
    const bool known = major == 1 && minor >= oldest && minor <= newest;
    const bool agrees = known && ucx.support == Support::supported && ucx.release.minor == minor;
    if (known && !agrees) {
        stated += fmt::format(" over a libucs that is {}", ucx.version);
    }
    if (!agrees) {
        ucx.support = Support::unsupported;
        ucx.release = own_release;
    }
    ucx.version = stated;
    return ucx;
}

}  // namespace

constinit std::atomic<const Ucx*> detected = nullptr;

const Ucx& detect() noexcept {
    const Ucx* before = detected.load();
    if (before != nullptr && (before->support != Support::absent || !is_loaded(Library::ucs))) {
        return *before;
    }
    // Threads may race to here, for the reason in library.cpp. The first answer stands for good.
    auto ucx = std::make_unique<Ucx>(is_loaded(Library::ucs) ? identify() : Ucx());
    if (!detected.compare_exchange_strong(before, ucx.get())) {
        return *before;
    }
    if (ucx->support == Support::unsupported) {
        log::warn("UCX {} is not supported (1.{} to 1.{} are), so it runs unchanged", ucx->version,
                  oldest, newest);
    } else if (ucx->support == Support::supported) {
        log::info("version {} on UCX {}", UCSHIM_VERSION, ucx->version);
    }
    return *ucx.release();
}

}  // namespace ucshim::stock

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
    Ucx host{.support = Support::unsupported, .has_stats = libucs_defines("ucs_stats_node_alloc")};
    const auto row = std::find_if(releases.rbegin(), releases.rend(),
                                  [](const Release& each) { return libucs_defines(each.marker); });
    if (row == releases.rend()) {
        host.version = fmt::format("older than 1.{}", oldest);
    } else {
        host.support = Support::supported;
        host.release = *row;
        host.version = fmt::format("1.{}", row->minor);
    }
    return host;
}

/// Where libucp is loaded, the version that it states must agree with the markers.
Ucx identify() {
    Ucx host = from_markers();
    Function<void(unsigned*, unsigned*, unsigned*)> get_version(Library::ucp, "ucp_get_version");
    if (get_version.get() == nullptr) {
        return host;
    }
    unsigned major = 0;
    unsigned minor = 0;
    unsigned patch = 0;
    get_version(&major, &minor, &patch);
    std::string stated = fmt::format("{}.{}.{}", major, minor, patch);
    const bool known = major == 1 && minor >= oldest && minor <= newest;
    const bool agrees = known && host.support == Support::supported && host.release.minor == minor;
    if (known && !agrees) {
        stated += fmt::format(" over a libucs that is {}", host.version);
    }
    if (!agrees) {
        host.support = Support::unsupported;
        host.release = own_release;
    }
    host.version = stated;
    return host;
}

}  // namespace

constinit std::atomic<const Ucx*> detected = nullptr;

const Ucx& detect() noexcept {
    const Ucx* before = detected.load();
    if (before != nullptr && (before->support != Support::absent || !is_loaded(Library::ucs))) {
        return *before;
    }
    // Threads may race to here, for the reason in library.cpp. The first answer stands for good.
    auto host = std::make_unique<Ucx>(is_loaded(Library::ucs) ? identify() : Ucx());
    if (!detected.compare_exchange_strong(before, host.get())) {
        return *before;
    }
    if (host->support == Support::unsupported) {
        log::warn("UCX {} is not supported (1.{} to 1.{} are), so it runs unchanged", host->version,
                  oldest, newest);
    } else if (host->support == Support::supported) {
        log::info("version {} on UCX {}", UCSHIM_VERSION, host->version);
    }
    return *host.release();
}

}  // namespace ucshim::stock

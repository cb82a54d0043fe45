#pragma once

#include <map>

#include "base/descriptor.hpp"
#include "wire/netlink/netlink.hpp"

namespace ucshim::wire::netlink {

/// Remembers the kernel's answers until it announces a change to any link, address, route, rule
/// or nexthop. UCP asks about every pair of devices several times for each endpoint, and a route
/// request takes a lock that all processes of the host share. Calls may overlap.
class RouteCache {
public:
    /// Answers that are no older than the last change before it was made. It locks the cache.
    class View {
    public:
        /// As `Socket`'s.
        std::optional<Route> route(const RouteQuery&) const;
        const Link& link(int index) const;
        const std::vector<Address>& addresses() const;

    private:
        friend RouteCache;
        explicit View(const RouteCache& cache) : lock_(cache.mutex_), cache_(cache) {}

        std::unique_lock<std::mutex> lock_;
        const RouteCache& cache_;
    };

    /// For the calling thread's network namespace.
    RouteCache();

    View view() const;
    /// For a change that the kernel does not announce, such as a newly discovered path MTU.
    void invalidate() const;
    /// For questions that are asked once.
    const Socket& uncached() const { return kernel_; }

private:
    struct Answers {
        std::map<RouteQuery, std::optional<Route>> routes;
        std::map<int, Link> links;
        std::optional<std::vector<Address>> addresses;
    };

    bool has_changed() const;

    Socket kernel_;
    /// Empty where the kernel gives no notifications, as in some sandboxes. Nothing is kept then.
    std::optional<Descriptor> notifications_;
    mutable std::mutex mutex_;
    mutable Answers answers_;
};

}  // namespace ucshim::wire::netlink

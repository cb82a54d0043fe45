#include "wire/netlink/route_cache.hpp"

#include <linux/rtnetlink.h>
#include <sys/socket.h>

namespace ucshim::wire::netlink {
namespace {

/// Bounds the memory of a server whose clients come and go.
constexpr std::size_t max_routes = 1 << 16;

Descriptor subscribe() {
    // RTNLGRP_NEXTHOP, which headers before Linux 5.3 lack. An older kernel ignores its bit.
    constexpr unsigned nexthop_group = 32;
    sockaddr_nl address{.nl_family = AF_NETLINK, .nl_groups = 1U << (nexthop_group - 1)};
    for (const unsigned group :
         {RTNLGRP_LINK, RTNLGRP_IPV4_IFADDR, RTNLGRP_IPV4_ROUTE, RTNLGRP_IPV4_RULE,
          RTNLGRP_IPV6_IFADDR, RTNLGRP_IPV6_ROUTE, RTNLGRP_IPV6_RULE}) {
        address.nl_groups |= 1U << (group - 1);
    }
    Descriptor listener(socket(AF_NETLINK, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, NETLINK_ROUTE),
                        "socket");
    // Any notification, or an overflow, invalidates the whole cache, so the smallest buffer will
    // do.
    const int smallest = 0;
    setsockopt(listener.get(), SOL_SOCKET, SO_RCVBUF, &smallest, sizeof smallest);
    check_errno(bind(listener.get(), reinterpret_cast<sockaddr*>(&address), sizeof address),
                "bind");
    return listener;
}

const auto& find_or_ask(auto& answers, const auto& question, auto ask) {
    const auto found = answers.find(question);
    return (found != answers.end() ? found : answers.emplace(question, ask()).first)->second;
}

}  // namespace

RouteCache::RouteCache() {
    if (auto listener = attempt(subscribe)) {
        notifications_.emplace(std::move(*listener));
    }
}

RouteCache::View RouteCache::view() const {
    View view(*this);
    if (has_changed() || answers_.routes.size() >= max_routes) {
        answers_ = {};
    }
    return view;
}

void RouteCache::invalidate() const {
    const std::scoped_lock lock(mutex_);
    answers_ = {};
}

/// Consumes the notifications unread.
bool RouteCache::has_changed() const {
    if (!notifications_) {
        return true;
    }
    bool found = false;
    while (recv(notifications_->get(), nullptr, 0, 0) >= 0 || errno == ENOBUFS) {
        found = true;
    }
    return found || errno != EAGAIN;
}

std::optional<Route> RouteCache::View::route(const RouteQuery& query) const {
    return find_or_ask(cache_.answers_.routes, query, [&] { return cache_.kernel_.route(query); });
}

const Link& RouteCache::View::link(int index) const {
    return find_or_ask(cache_.answers_.links, index, [&] { return cache_.kernel_.link(index); });
}

const std::vector<Address>& RouteCache::View::addresses() const {
    auto& addresses = cache_.answers_.addresses;
    return addresses ? *addresses : addresses.emplace(cache_.kernel_.addresses());
}

}  // namespace ucshim::wire::netlink

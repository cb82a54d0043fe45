#include "wire/netlink/netlink.hpp"

#include <net/if.h>
#include <net/if_arp.h>
#include <netlink/msg.h>
#include <netlink/netlink.h>
#include <netlink/route/addr.h>
#include <netlink/route/link.h>
#include <netlink/route/route.h>

#include "base/error.hpp"

namespace ucshim::wire::netlink {
namespace {

template <class T, auto release>
using Owned = std::unique_ptr<T, std::integral_constant<decltype(release), release>>;

void check(int result, const char* what) {
    if (result < 0) {
        fail(UCS_ERR_IO_ERROR, "netlink: cannot {}: {}", what, nl_geterror(result));
    }
}

template <class T>
T* allocated(T* object) {
    return object != nullptr ? object : throw std::bad_alloc();
}

/// Calls `visit` with each object of the cache that `fill` makes.
template <class Object>
void dump(const char* what, auto fill, auto visit) {
    nl_cache* cache = nullptr;
    check(fill(&cache), what);
    const Owned<nl_cache, nl_cache_free> owner(cache);
    for (nl_object* each = nl_cache_get_first(cache); each != nullptr;
         each = nl_cache_get_next(each)) {
        visit(reinterpret_cast<Object*>(each));
    }
}

std::string hardware_address_of(rtnl_link* link) {
    const nl_addr* address = rtnl_link_get_addr(link);
    if (address == nullptr) {
        return {};
    }
    return {static_cast<const char*>(nl_addr_get_binary_addr(address)), nl_addr_get_len(address)};
}

Link to_link(rtnl_link* link) {
    const unsigned flags = rtnl_link_get_flags(link);
    return {.index = rtnl_link_get_ifindex(link),
            .name = rtnl_link_get_name(link),
            .mtu = rtnl_link_get_mtu(link),
            .is_up = (flags & IFF_UP) != 0,
            .has_carrier = (flags & IFF_RUNNING) != 0,
            .is_loopback = (flags & IFF_LOOPBACK) != 0,
            .is_ethernet = rtnl_link_get_arptype(link) == ARPHRD_ETHER,
            .hardware_address = hardware_address_of(link)};
}

Address to_address(rtnl_addr* address) {
    const nl_addr* ip = rtnl_addr_get_local(address);
    const unsigned flags = rtnl_addr_get_flags(address);
    const std::string_view label = rtnl_addr_get_label(address) ?: "";
    return {.link = rtnl_addr_get_ifindex(address),
            .ip = IpAddress(bytes_at(nl_addr_get_binary_addr(ip), nl_addr_get_len(ip))),
            .is_ready = (flags & (IFA_F_TENTATIVE | IFA_F_DADFAILED)) == 0,
            .is_transient = (flags & (IFA_F_SECONDARY | IFA_F_DEPRECATED)) != 0,
            .is_auxiliary =
                rtnl_addr_get_scope(address) == RT_SCOPE_LINK || label.find(':') != label.npos,
            .prefix_length = static_cast<unsigned>(rtnl_addr_get_prefixlen(address))};
}

/// One Route for each next hop.
std::vector<Route> to_routes(rtnl_route* route) {
    const int type = rtnl_route_get_type(route);
    if (type != RTN_UNICAST && type != RTN_LOCAL) {
        return {};
    }
    std::uint32_t mtu = 0;
    const bool has_mtu = rtnl_route_get_metric(route, RTAX_MTU, &mtu) == 0;
    const nl_addr* source = rtnl_route_get_pref_src(route);
    std::vector<Route> routes;
    for (int index = 0; index < rtnl_route_get_nnexthops(route); ++index) {
        rtnl_nexthop* hop = rtnl_route_nexthop_n(route, index);
        routes.push_back(
            {.link = rtnl_route_nh_get_ifindex(hop),
             .is_local = type == RTN_LOCAL,
             .has_gateway =
                 rtnl_route_nh_get_gateway(hop) != nullptr || rtnl_route_nh_get_via(hop) != nullptr,
             .mtu = has_mtu ? std::optional(mtu) : std::nullopt,
             .source = source != nullptr
                           ? std::optional(IpAddress(bytes_at(nl_addr_get_binary_addr(source),
                                                              nl_addr_get_len(source))))
                           : std::nullopt});
    }
    return routes;
}

Owned<nl_msg, nlmsg_free> to_request(const RouteQuery& query) {
    constexpr auto what = "build a route request";
    Owned<nl_msg, nlmsg_free> request(allocated(nlmsg_alloc_simple(RTM_GETROUTE, 0)));
    const auto put = [&](int attribute, Bytes value) {
        check(nla_put(request.get(), attribute, static_cast<int>(value.size()), value.data()),
              what);
    };

    // Given a link and no matching entry, IPv4 would otherwise assume a neighbour.
    rtmsg header{.rtm_family = static_cast<unsigned char>(query.destination.family()),
                 .rtm_flags = query.link ? RTM_F_FIB_MATCH : 0U};
    check(nlmsg_append(request.get(), &header, sizeof header, NLMSG_ALIGNTO), what);
    put(RTA_DST, query.destination.bytes());
    if (query.source) {
        put(RTA_SRC, query.source->bytes());
    }
    if (query.link) {
        put(RTA_OIF, bytes_of(*query.link));
    }
    return request;
}

}  // namespace

Socket::Socket() : socket_(allocated(nl_socket_alloc()), nl_socket_free) {
    check(nl_connect(socket_.get(), NETLINK_ROUTE), "connect");
    // Every request here has an answer of its own.
    nl_socket_disable_auto_ack(socket_.get());
    // libnl would count only the answers that it parses itself.
    nl_socket_disable_seq_check(socket_.get());
}

std::vector<Link> Socket::links() const {
    const std::scoped_lock lock(mutex_);
    std::vector<Link> links;
    dump<rtnl_link>(
        "list links",
        [&](nl_cache** cache) { return rtnl_link_alloc_cache(socket_.get(), AF_UNSPEC, cache); },
        [&](rtnl_link* link) { links.push_back(to_link(link)); });
    return links;
}

Link Socket::link(int index) const {
    const std::scoped_lock lock(mutex_);
    rtnl_link* link = nullptr;
    check(rtnl_link_get_kernel(socket_.get(), index, nullptr, &link), "find a link");
    return to_link(Owned<rtnl_link, rtnl_link_put>(link).get());
}

std::vector<Address> Socket::addresses() const {
    const std::scoped_lock lock(mutex_);
    std::vector<Address> addresses;
    dump<rtnl_addr>(
        "list addresses",
        [&](nl_cache** cache) { return rtnl_addr_alloc_cache(socket_.get(), cache); },
        [&](rtnl_addr* address) {
            const int family = rtnl_addr_get_family(address);
            if (family == AF_INET || family == AF_INET6) {
                addresses.push_back(to_address(address));
            }
        });
    return addresses;
}

std::optional<Route> Socket::route(const RouteQuery& query) const {
    const std::scoped_lock lock(mutex_);
    check(nl_send_auto(socket_.get(), to_request(query).get()), "ask for a route");

    sockaddr_nl sender{};
    unsigned char* bytes = nullptr;
    check(nl_recv(socket_.get(), &sender, &bytes, nullptr), "receive a route");
    const Owned<nlmsghdr, free> answer(reinterpret_cast<nlmsghdr*>(bytes));
    if (answer == nullptr || answer->nlmsg_type != RTM_NEWROUTE) {
        return std::nullopt;
    }

    rtnl_route* route = nullptr;
    check(rtnl_route_parse(answer.get(), &route), "parse a route");
    const Owned<rtnl_route, rtnl_route_put> owner(route);
    if (query.link && rtnl_route_get_type(route) == RTN_UNICAST &&
        rtnl_route_get_nnexthops(route) == 0) {
        // The entry only names a nexthop object, which the kernel has matched with the link.
        return Route{.link = *query.link};
    }
    for (const Route& hop : to_routes(route)) {
        if (hop.is_local || hop.link == query.link.value_or(hop.link)) {
            return hop;
        }
    }
    return std::nullopt;
}

bool Socket::has_gateway(int link, int family) const {
    const std::scoped_lock lock(mutex_);
    bool found = false;
    dump<rtnl_route>(
        "list routes",
        [&](nl_cache** cache) { return rtnl_route_alloc_cache(socket_.get(), family, 0, cache); },
        [&](rtnl_route* route) {
            for (const Route& hop : to_routes(route)) {
                found = found || (hop.link == link && hop.has_gateway);
            }
        });
    return found;
}

}  // namespace ucshim::wire::netlink

#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "wire/netlink/ip_address.hpp"

struct nl_sock;

/// The kernel's links, addresses and routes, as plain values.
namespace ucshim::wire::netlink {

struct Link {
    int index;
    std::string name;
    unsigned mtu;
    bool is_up;
    bool has_carrier;
    bool is_loopback;
    bool is_ethernet;
    /// Raw bytes; empty or all zeros if it has none.
    std::string hardware_address;
};

struct Address {
    int link;
    IpAddress ip;
    /// False until duplicate address detection has passed.
    bool is_ready;
    /// Temporary, deprecated or secondary: the link's other addresses will outlast it.
    bool is_transient;
    /// Of link scope, or with a label such as "eth0:1": not the host's main address.
    bool is_auxiliary;
    unsigned prefix_length;
};

struct Route {
    int link;
    /// The destination is one of this network namespace's own addresses.
    bool is_local;
    bool has_gateway;
    /// The route's own MTU, set or discovered, if it has one.
    std::optional<unsigned> mtu;
    /// What a socket that is bound to no address would send from.
    std::optional<IpAddress> source;
};

struct RouteQuery {
    IpAddress destination;
    std::optional<IpAddress> source;
    /// Considers only the routing table's entries for this link.
    std::optional<int> link;

    // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the generated comparison with 0.
    auto operator<=>(const RouteQuery&) const = default;
};

/// Asks about the network namespace in which it was made. Nothing is cached, calls may overlap,
/// and each fails if the kernel cannot be asked.
class Socket {
public:
    Socket();

    std::vector<Link> links() const;
    Link link(int index) const;
    std::vector<Address> addresses() const;

    /// Empty if the kernel would refuse to send there.
    std::optional<Route> route(const RouteQuery&) const;
    /// Whether any route leaves `link` through a gateway.
    bool has_gateway(int link, int family) const;

private:
    std::unique_ptr<nl_sock, void (*)(nl_sock*)> socket_;
    mutable std::mutex mutex_;
};

}  // namespace ucshim::wire::netlink

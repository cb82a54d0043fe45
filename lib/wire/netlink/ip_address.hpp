#pragma once

#include <arpa/inet.h>
#include <netinet/in.h>

#include <array>
#include <string>

#include "base/bytes.hpp"

namespace ucshim::wire {

/// An IPv6 address, or an IPv4 address in the mapped form that RoCE GIDs also use.
class IpAddress {
public:
    IpAddress() = default;

    /// From 4 or 16 bytes in network order.
    explicit IpAddress(Bytes bytes) {
        if (bytes.size() == sizeof(in_addr)) {
            octets_[10] = octets_[11] = std::byte{0xff};
        }
        append(octets_.data() + octets_.size() - bytes.size(), bytes);
    }

    // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the generated comparison with 0.
    auto operator<=>(const IpAddress&) const = default;

    bool is_v4() const {
        const in6_addr address = as_v6();
        return IN6_IS_ADDR_V4MAPPED(&address);
    }
    int family() const { return is_v4() ? AF_INET : AF_INET6; }

    /// The 4 or 16 bytes of its family.
    Bytes bytes() const { return Bytes(octets_).last(is_v4() ? sizeof(in_addr) : octets_.size()); }

    bool is_loopback() const {
        const in6_addr address = as_v6();
        return is_v4() ? as_v4() >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET
                       : IN6_IS_ADDR_LOOPBACK(&address);
    }

    /// In fe80::/10, and so meaningless without a link.
    bool is_link_local() const {
        const in6_addr address = as_v6();
        return IN6_IS_ADDR_LINKLOCAL(&address);
    }

    /// In 169.254/16, which no router forwards.
    bool is_v4_link_local() const { return is_v4() && as_v4() >> 16U == 0xa9feU; }

    bool is_unicast() const {
        if (is_v4()) {
            return as_v4() != INADDR_ANY && as_v4() != INADDR_BROADCAST && !IN_MULTICAST(as_v4());
        }
        const in6_addr address = as_v6();
        return !IN6_IS_ADDR_UNSPECIFIED(&address) && !IN6_IS_ADDR_MULTICAST(&address);
    }

    std::string to_string() const {
        std::array<char, INET6_ADDRSTRLEN> text{};
        return inet_ntop(family(), bytes().data(), text.data(), text.size());
    }

private:
    in_addr_t as_v4() const { return ntohl(load<in_addr_t>(bytes().data())); }
    in6_addr as_v6() const { return load<in6_addr>(octets_.data()); }

    std::array<std::byte, sizeof(in6_addr)> octets_{};
};

}  // namespace ucshim::wire

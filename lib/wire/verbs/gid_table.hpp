#pragma once

#include <optional>
#include <vector>

#include "base/settings.hpp"
#include "wire/netlink/netlink.hpp"
#include "wire/verbs/gid.hpp"
#include "wire/verbs/hca.hpp"

namespace ucshim::wire::verbs {

/// On RoCE, an address handle's LID is the UDP source port, from this one up.
inline constexpr std::uint16_t roce_first_source_port = 0xc000;

struct GidEntry {
    Gid gid;
    std::uint8_t index;
    bool roce_v2;
    /// The network interface that has the address, on RoCE.
    int link;

    /// Whether its packets have an IPv4 header in place of a global routing header.
    bool uses_ipv4() const { return roce_v2 && gid.ip().is_v4(); }
};

/// A port's addresses. The kernel changes the table as IP addresses come and go.
class GidTable {
public:
    GidTable(const Hca& hca, std::uint8_t port, int length)
        : hca_(hca), port_(port), length_(length) {}

    /// Without the holes.
    std::vector<GidEntry> entries() const;
    /// Where the address is now. Fails if it has gone.
    std::uint8_t current_index(const GidEntry&) const;

    /// These fail with the reason if no entry will do.
    GidEntry choose_for_infiniband(const Settings::Verbs&) const;
    GidEntry choose_for_roce(const Settings::Verbs&, const netlink::Socket&) const;

private:
    std::optional<GidEntry> at(unsigned index) const;
    GidEntry require(unsigned index) const;
    bool can_send_from(const GidEntry&) const;

    const Hca& hca_;
    std::uint8_t port_;
    int length_;
};

/// Whether the first `bits` bits agree, of all 128.
bool share_prefix(const Gid&, const Gid&, unsigned bits);

/// Empty if the link belongs to another network namespace.
std::optional<netlink::Link> link_of(const GidEntry&, const netlink::Socket&);

}  // namespace ucshim::wire::verbs

#pragma once

#include <algorithm>
#include <vector>

#include "wire/verbs/port.hpp"

namespace ucshim::wire::verbs {

/// An Ethernet switch floods frames for a MAC address that it has not learnt, and some HCAs then
/// deliver them by queue pair number alone.
///
/// The 40 bytes before a datagram hold an IPv6-style header, or 20 undefined bytes and an IPv4
/// header. Either way they end with the destination, so comparing their end with each of our own
/// addresses needs no guess at which kind has come.
class GidFilter {
public:
    explicit GidFilter(const Port& port) : port_(port) { refresh(); }

    /// Any address of the port will do: UCP may have advertised the one that stock's RC chose.
    void refresh() {
        if (port_.is_roce() && port_.settings().eth_dgid_check) {
            std::vector<Own> ours{Own(port_.source())};
            for (const GidEntry& entry : port_.gids().entries()) {
                ours.emplace_back(entry);
            }
            ours_ = std::move(ours);
        }
    }

    bool accepts(const std::byte* grh) const {
        return ours_.empty() || std::ranges::any_of(ours_, [&](const Own& own) {
                   return own.is_destination_of(grh);
               });
    }

private:
    struct Own {
        explicit Own(const GidEntry& entry) : gid(entry.gid.raw()), uses_ipv4(entry.uses_ipv4()) {}

        template <std::size_t size>
        bool tails_match(const std::byte* grh) const {
            return std::memcmp(grh + sizeof(ibv_grh) - size, std::end(gid.raw) - size, size) == 0;
        }
        bool is_destination_of(const std::byte* grh) const {
            return uses_ipv4 ? tails_match<sizeof(in_addr)>(grh) : tails_match<sizeof gid>(grh);
        }

        ibv_gid gid;
        bool uses_ipv4;
    };

    const Port& port_;
    /// The likeliest first. Empty if the filter is off.
    std::vector<Own> ours_;
};

}  // namespace ucshim::wire::verbs

#pragma once

#include "protocol/link.hpp"

namespace ucshim::protocol {

/// Finds a hop that drops large datagrams without an ICMP error (RFC 8899, 4.3). A packet that is
/// lost again and again lowers the limit a step; after a while the full size is tried again.
class BlackHoleDetector {
public:
    /// RFC 8899's BASE_PLPMTU, which fits IPv6's least MTU.
    static constexpr std::uint32_t base_datagram = 1200;

    /// One more than RFC 8899's MAX_PROBES.
    static constexpr unsigned losses_that_suggest_a_black_hole = 4;
    /// By then a packet has failed in the smallest subpackets too.
    static constexpr unsigned losses_that_no_size_explains = 4 * losses_that_suggest_a_black_hole;

    std::uint32_t limit(Time now) const { return now < until_ ? limit_ : UINT32_MAX; }
    /// A packet of this size has been lost `count` times.
    void note_loss(std::uint32_t size, unsigned count, Time now);

private:
    std::uint32_t limit_ = UINT32_MAX;
    Time until_;
};

}  // namespace ucshim::protocol

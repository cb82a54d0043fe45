#include "protocol/black_hole_detector.hpp"

#include <algorithm>

namespace ucshim::protocol {

using namespace std::chrono_literals;

void BlackHoleDetector::note_loss(std::uint32_t size, unsigned count, Time now) {
    // Far below the RFC's 600 s, since heavy loss alone can raise the suspicion.
    constexpr Duration suspicion_lasts = 5s;
    // Once its subpackets have failed as often, in every second attempt, they are too large as
    // well.
    if (count >= 3 * losses_that_suggest_a_black_hole) {
        size = std::min(size, ethernet_datagram);
    }
    if (count >= losses_that_suggest_a_black_hole && size > base_datagram) {
        limit_ = std::min(limit(now), size > ethernet_datagram ? ethernet_datagram : base_datagram);
        until_ = now + suspicion_lasts;
    }
}

}  // namespace ucshim::protocol

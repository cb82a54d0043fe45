#pragma once

#include "wire/verbs/port.hpp"
#include "wire/wire.hpp"

namespace ucshim::wire::verbs {

/// What stock `ud_verbs` reports for the port, so that UCP ranks us exactly as it ranked that.
Performance stock_performance(const Port&, std::uint32_t max_datagram);

}  // namespace ucshim::wire::verbs

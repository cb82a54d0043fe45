#pragma once

#include "wire/wire.hpp"

namespace ucshim::wire::udp {

/// Offers every network interface, all in one domain named "udp".
const Provider& provider();

}  // namespace ucshim::wire::udp

#pragma once

#include <array>
#include <cstddef>

#include "wire/netlink/netlink.hpp"

namespace ucshim::wire::udp {

/// Names one network namespace of one running kernel.
using StackId = std::array<std::byte, 7>;

/// The calling thread's, which is also the one that `netlink` asks about.
StackId current_stack(const netlink::Socket& netlink);

}  // namespace ucshim::wire::udp

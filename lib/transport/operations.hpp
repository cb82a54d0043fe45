#pragma once

#include <uct/api/uct.h>

namespace ucshim::transport {

/// The table through which UCT reaches our interfaces and endpoints. None of its functions is
/// exported, so it also tells our interfaces from the host's.
const uct_iface_ops_t& operations();

/// For a forked child: sending is refused, and cleaning up does nothing.
uct_iface_ops_t inert_operations();

}  // namespace ucshim::transport

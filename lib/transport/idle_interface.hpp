#pragma once

#include <uct/api/uct.h>

/// UCP fails a whole worker if one of its interfaces does not open. So where `udp` cannot or should
/// not run, it gets an interface that has no capabilities, holds nothing and reaches no one.
namespace ucshim::transport {

/// All callers share one, so closing it does nothing.
uct_iface_h idle_interface();
bool is_idle_interface(uct_iface_h handle);

}  // namespace ucshim::transport

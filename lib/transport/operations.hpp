#pragma once

#include <uct/api/uct.h>

namespace ucshim::transport {

/// The operations of our interfaces and endpoints, for calls by name.
const uct_iface_ops_t& named_operations();

/// The same in stock's layout: the table through which callers' inline code reaches them. None of
/// its functions is exported, so any entry also tells our interfaces from stock's.
const uct_iface_ops_t& operations();

/// By name, the operations that are now in the table of an interface of ours.
const uct_iface_ops_t& operations_of(uct_iface_h ours);

/// By name, those of an interface that may not be used: sending is refused, and cleaning up does
/// nothing.
uct_iface_ops_t refusing_operations();

}  // namespace ucshim::transport

#pragma once

namespace ucshim {

/// The shim specialises this to assert that a container's private fields lie where C callers'
/// inline code expects them.
template <class Container>
struct Layout;

}  // namespace ucshim

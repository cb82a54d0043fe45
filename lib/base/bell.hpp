#pragma once

#include "base/event_fd.hpp"

namespace ucshim {

/// An `EventFd` under other names.
struct Bell : EventFd {
    void ring() const { signal(); }
    void silence() const { clear(); }
};

}  // namespace ucshim

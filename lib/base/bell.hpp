#pragma once

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>

#include "base/descriptor.hpp"
#include "base/time.hpp"

namespace ucshim {

/// A descriptor that is readable from `ring` until `silence`.
class Bell {
public:
    int descriptor() const { return descriptor_.get(); }

    void ring() const { eventfd_write(descriptor(), 1); }
    void silence() const {
        eventfd_t rings = 0;
        eventfd_read(descriptor(), &rings);
    }

private:
    Descriptor descriptor_{eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC), "eventfd"};
};

inline constexpr int no_descriptor = -1;

/// Sleeps until a descriptor is readable or the time has come. True if the first is readable.
inline bool sleep_until(Time deadline, int first, int second = no_descriptor) {
    std::array<pollfd, 2> watched{{{first, POLLIN, 0}, {second, POLLIN, 0}}};
    const auto left = std::chrono::nanoseconds(std::max(deadline - Clock::now(), Duration{}));
    const timespec timeout{left.count() / std::nano::den, left.count() % std::nano::den};
    ppoll(watched.data(), watched.size(), deadline == never ? nullptr : &timeout, nullptr);
    return watched[0].revents != 0;
}

}  // namespace ucshim

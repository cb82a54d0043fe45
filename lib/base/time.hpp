#pragma once

#include <chrono>

namespace ucshim {

using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;
using Duration = Clock::duration;

inline constexpr Time never = Time::max();

inline double in_seconds(Duration duration) {
    return std::chrono::duration<double>(duration).count();
}

}  // namespace ucshim

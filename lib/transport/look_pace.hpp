#pragma once

#include <algorithm>

#include "base/time.hpp"

namespace ucshim::transport {

/// Spaces the background thread's looks, each of which takes the core from the application. They
/// become rarer while every one finds the application at work in the library. So when it does
/// leave, the wait for the next look is short beside the time that it has spent there.
class LookPace {
public:
    static constexpr Duration shortest = std::chrono::milliseconds(2);
    static constexpr Duration longest = std::chrono::milliseconds(20);

    /// The time until the next look. The application was last in the library at `seen_at`.
    Duration after_look(Time now, Time seen_at) {
        attentive_since_ = now - seen_at <= just_now ? std::min(attentive_since_, now) : never;
        return std::clamp((now - std::min(attentive_since_, now)) / 4, shortest, longest);
    }

private:
    static constexpr Duration just_now = std::chrono::milliseconds(1);

    Time attentive_since_ = never;
};

}  // namespace ucshim::transport

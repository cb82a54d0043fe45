#pragma once

#include "base/time.hpp"

namespace ucshim::transport {

/// Tells an application that has turned to other things from one that only waits for a core. Where
/// ranks outnumber cores, standing in for the second kind takes the time that it is waiting for.
class Absence {
public:
    /// For each look of the background thread, on that thread.
    bool should_stand_in(bool has_polled, Time now);

    /// Whether it has lately waited for a core longer than it has run.
    bool is_crowded() const { return is_crowded_ && !is_away_; }

private:
    struct Usage {
        Time at;
        Duration run{};
        long sleeps = 0;
    };

    static Usage usage_of(int who, Time now);
    void publish_own_usage(Time now);
    static Usage application_usage(Time now);

    Usage own_;
    Usage at_poll_;
    Usage at_verdict_;
    long sleeps_before_poll_ = 0;
    bool is_away_ = true;
    bool is_crowded_ = false;
};

}  // namespace ucshim::transport

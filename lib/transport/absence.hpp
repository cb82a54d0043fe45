#pragma once

#include <sys/resource.h>

#include <utility>

#include "base/time.hpp"

namespace ucshim::transport {

/// Tells an application that has turned to other things from one that only waits for a core. Where
/// ranks outnumber cores, standing in for the second kind takes the time that it is waiting for.
class Absence {
public:
    /// For each look of the background thread.
    bool should_stand_in(bool has_polled, Time now) {
        if (has_polled) {
            const Usage before = std::exchange(at_poll_, other_threads());
            // It may have gone to sleep straight after that poll.
            sleeps_before_poll_ = before.sleeps;
            is_crowded_ = at_poll_.sleeps == before.sleeps &&
                          2 * (at_poll_.run - before.run) < now - polled_at_;
            polled_at_ = now;
            return is_away_ = false;
        }
        if (!is_away_) {
            const Usage usage = other_threads();
            is_away_ = usage.sleeps != sleeps_before_poll_ ||
                       usage.run - at_poll_.run >= least_run || now - polled_at_ >= longest_wait;
        }
        return is_away_;
    }

    /// Whether it has lately waited for a core longer than it has run.
    bool is_crowded() const { return is_crowded_ && !is_away_; }

private:
    static constexpr Duration least_run = std::chrono::microseconds(500);
    static constexpr Duration longest_wait = std::chrono::milliseconds(50);

    struct Usage {
        Duration run{};
        long sleeps = 0;
    };

    static Usage usage_of(int who) {
        rusage usage{};
        getrusage(who, &usage);
        return {std::chrono::seconds(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                    std::chrono::microseconds(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec),
                usage.ru_nvcsw};
    }

    static Usage other_threads() {
        const Usage all = usage_of(RUSAGE_SELF);
        const Usage own = usage_of(RUSAGE_THREAD);
        return {all.run - own.run, all.sleeps - own.sleeps};
    }

    Usage at_poll_;
    long sleeps_before_poll_ = 0;
    Time polled_at_;
    bool is_away_ = true;
    bool is_crowded_ = false;
};

}  // namespace ucshim::transport

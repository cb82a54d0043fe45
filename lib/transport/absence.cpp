#include "transport/absence.hpp"

#include <sys/resource.h>

#include <atomic>
#include <utility>

namespace ucshim::transport {
namespace {

constexpr Duration least_run = std::chrono::microseconds(500);
constexpr Duration longest_starving = std::chrono::milliseconds(50);
// The time of a thread that is running on another core shows only at each scheduler tick.
constexpr Duration crowding_period = std::chrono::milliseconds(20);

// Of the background threads of all interfaces.
std::atomic<Duration::rep> background_run = 0;
std::atomic<long> background_sleeps = 0;

}  // namespace

bool Absence::should_stand_in(bool has_polled, Time now) {
    publish_own_usage(now);
    if (!has_polled && is_away_) {
        return true;
    }
    const Usage usage = application_usage(now);
    if (!has_polled) {
        return is_away_ = usage.sleeps != sleeps_before_poll_ ||
                          usage.run - at_poll_.run >= least_run ||
                          now - at_poll_.at >= longest_starving;
    }
    // It may have gone to sleep straight after that poll.
    sleeps_before_poll_ = std::exchange(at_poll_, usage).sleeps;
    if (now - at_verdict_.at >= crowding_period) {
        const Usage before = std::exchange(at_verdict_, usage);
        is_crowded_ =
            usage.sleeps == before.sleeps && 2 * (usage.run - before.run) < now - before.at;
    }
    return is_away_ = false;
}

Absence::Usage Absence::usage_of(int who, Time now) {
    rusage usage{};
    getrusage(who, &usage);
    return {now,
            std::chrono::seconds(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                std::chrono::microseconds(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec),
            usage.ru_nvcsw};
}

void Absence::publish_own_usage(Time now) {
    const Usage before = std::exchange(own_, usage_of(RUSAGE_THREAD, now));
    background_run += (own_.run - before.run).count();
    background_sleeps += own_.sleeps - before.sleeps;
}

Absence::Usage Absence::application_usage(Time now) {
    const Usage all = usage_of(RUSAGE_SELF, now);
    return {now, all.run - Duration(background_run), all.sleeps - background_sleeps};
}

}  // namespace ucshim::transport

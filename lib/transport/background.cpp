#include "transport/background.hpp"

#include <pthread.h>
#include <sys/syscall.h>

#include <mutex>

#include "base/thread.hpp"

namespace ucshim::transport {
namespace {

using namespace std::chrono_literals;
using Pace = Background::Pace;

// The rest of the millisecond is for the scheduler, which may have to displace the application.
constexpr Duration brisk_period = 400us;
constexpr Duration relaxed_period = 2ms;
constexpr Duration lock_retry = 50us;
// How long a pace outlasts its demand, to save the next demand its system call.
constexpr Duration brisk_hangover = 10ms;
constexpr Duration relaxed_hangover = 50ms;

Time next_look(Pace pace, Time now) {
    return pace == Pace::parked ? never
                                : now + (pace == Pace::brisk ? brisk_period : relaxed_period);
}

/// From Linux 6.12, a thread with a short slice displaces a computing one as soon as it wakes.
/// Earlier kernels ignore the request, and favour sleepers anyway.
void ask_for_short_slices() {
    struct {  // sched_setattr(2)
        std::uint32_t size, policy;
        std::uint64_t flags;
        std::int32_t nice;
        std::uint32_t priority;
        std::uint64_t runtime, deadline, period;
    } attributes{};
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) == 0 &&
        attributes.policy == SCHED_OTHER) {
        attributes.runtime = std::chrono::nanoseconds(100us).count();
        syscall(SYS_sched_setattr, 0, &attributes, 0);
    }
}

}  // namespace

Background::Background(SpinLock& lock, int wire_descriptor, std::function<void()> release,
                       std::function<Time()> serve)
    : lock_(lock),
      wire_descriptor_(wire_descriptor),
      release_(std::move(release)),
      serve_(std::move(serve)) {}

void Background::start() {
    if (!thread_.joinable()) {
        stopping_ = false;
        thread_ = start_thread([this] { run(); });
    }
}

void Background::stop() {
    if (thread_.joinable()) {
        stopping_ = true;
        bell_.ring();
        thread_.join();
    }
}

void Background::raise(Pace pace) {
    demanded_.store(pace, std::memory_order_relaxed);
    if (pace_.load(std::memory_order_relaxed) < pace) {
        pace_.store(pace, std::memory_order_relaxed);
        bell_.ring();
    }
}

Pace Background::pace_due(Time now) {
    const Pace demanded = demanded_.exchange(Pace::parked, std::memory_order_relaxed);
    if (demanded >= Pace::relaxed) {
        relaxed_until_ = now + relaxed_hangover;
    }
    if (demanded == Pace::brisk) {
        brisk_until_ = now + brisk_hangover;
    }
    return now < brisk_until_ ? Pace::brisk : now < relaxed_until_ ? Pace::relaxed : Pace::parked;
}

void Background::run() {
    pthread_setname_np(pthread_self(), "ucshim");
    ask_for_short_slices();
    while (!stopping_) {
        const Time now = Clock::now();
        const bool polled = polled_.exchange(false, std::memory_order_relaxed);
        const Pace due = pace_due(now);
        Time wake_at = next_look(due, now);
        int wire = no_descriptor;

        const bool steps_in = !polled || due == Pace::parked;
        if (steps_in || due != pace_.load(std::memory_order_relaxed) ||
            holding_.load(std::memory_order_relaxed)) {
            if (const std::unique_lock held(lock_, std::try_to_lock); held) {
                pace_.store(pace_due(now), std::memory_order_relaxed);
                holding_.store(false, std::memory_order_relaxed);
                release_();
                wake_at = std::min(next_look(pace_, now), steps_in ? serve_() : never);
                wire = steps_in ? wire_descriptor_ : no_descriptor;
            } else {
                polled_.store(polled, std::memory_order_relaxed);
                wake_at = now + lock_retry;
            }
        }
        if (sleep_until(wake_at, bell_.descriptor(), wire)) {
            bell_.silence();
        }
    }
}

}  // namespace ucshim::transport

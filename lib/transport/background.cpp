#include "transport/background.hpp"

#include <pthread.h>
#include <sys/syscall.h>

#include <mutex>

#include "base/thread.hpp"
#include "transport/absence.hpp"
#include "transport/look_pace.hpp"

namespace ucshim::transport {
namespace {

using namespace std::chrono_literals;

// The rest of the millisecond is for the scheduler, which may have to displace the application.
constexpr Duration longest_hold = 450us;
// A sender that holds again in between saves one of the two system calls.
constexpr Duration alarm_moves_after = 380us;
constexpr Duration alarm_is_cancelled_after = 410us;
constexpr Duration lock_retry = 50us;
// How long looking outlasts use, to save the next use its system call.
constexpr Duration hangover = 50ms;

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

void Background::note_first_use() {
    used_.store(true, std::memory_order_relaxed);
    if (std::exchange(is_parked_, false)) {
        bell_.ring();
    }
}

void Background::move_alarm(Time now) {
    alarm_.set(now + longest_hold);
    move_alarm_at_ = now + alarm_moves_after;
    cancel_alarm_at_ = now + alarm_is_cancelled_after;
}

/// Going off for nothing costs several times as much.
void Background::cancel_alarm() {
    alarm_.cancel();
    cancel_alarm_at_ = never;
}

bool Background::is_in_use(Time now) {
    if (used_.exchange(false, std::memory_order_relaxed)) {
        in_use_until_ = now + hangover;
    }
    return now < in_use_until_;
}

/// Returns the pause to take. Either this sees that the application sleeps, or `note_sleep` rings.
Duration Background::announce(Duration pause) {
    looks_rarely_ = pause > LookPace::shortest;
    return seen_at_.load() == Time{} ? LookPace::shortest : pause;
}

void Background::run() {
    pthread_setname_np(pthread_self(), "ucshim");
    ask_for_short_slices();
    Absence absence;
    LookPace pace;
    while (!stopping_) {
        const Time now = Clock::now();
        const bool is_away =
            absence.should_stand_in(polled_.exchange(false, std::memory_order_relaxed), now);
        const bool steps_in = !is_in_use(now) || is_away;
        const Duration pause = pace.after_look(now, steps_in ? Time{} : seen_at_.load());
        Time wake_at = now + announce(absence.is_crowded() ? LookPace::longest : pause);
        int wire = no_descriptor;

        if (steps_in || holding_.load(std::memory_order_relaxed)) {
            if (const std::unique_lock held(lock_, std::try_to_lock); held) {
                is_parked_ = !is_in_use(now);
                holding_.store(false, std::memory_order_relaxed);
                release_();
                wake_at = std::min(is_parked_ ? never : wake_at, steps_in ? serve_() : never);
                wire = steps_in ? wire_descriptor_ : no_descriptor;
            } else {
                wake_at = now + lock_retry;
            }
        }
        const auto [rung, alarmed, has_packets] =
            sleep_until(wake_at, bell_.descriptor(), alarm_.descriptor(), wire);
        if (rung) {
            bell_.silence();
        }
        if (alarmed) {
            alarm_.silence();
            // A sender that is stalled inside its call may still be counting on this alarm.
            holding_.store(true, std::memory_order_relaxed);
        }
    }
}

}  // namespace ucshim::transport

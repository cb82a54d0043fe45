#include "transport/background_thread.hpp"

#include <sys/resource.h>

#include <optional>

#include "base/thread.hpp"
#include "transport/thread_priority.hpp"

namespace ucshim::transport {
namespace {

/// Measures the application's CPU usage: the process's, less that of all background threads.
class UsageMeter {
public:
    /// On each wake-up of a background thread, which owns the meter.
    void count_own_usage() {
        const CpuUsage before = std::exchange(own_, usage_of(RUSAGE_THREAD));
        background_run += (own_.run - before.run).count();
        background_sleeps += own_.sleeps - before.sleeps;
    }

    static CpuUsage application_usage() {
        const CpuUsage all = usage_of(RUSAGE_SELF);
        return {all.run - Duration(background_run), all.sleeps - background_sleeps};
    }

private:
    static CpuUsage usage_of(int who) {
        rusage usage{};
        getrusage(who, &usage);
        return {std::chrono::seconds(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                    std::chrono::microseconds(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec),
                usage.ru_nvcsw};
    }

    static inline std::atomic<Duration::rep> background_run = 0;
    static inline std::atomic<long> background_sleeps = 0;

    CpuUsage own_;
};

}  // namespace

BackgroundThread::BackgroundThread() : thread_(start_thread([this] { loop(); })) {}

BackgroundThread::~BackgroundThread() {
    is_stopping_ = true;
    eventfd_.signal();
    thread_.join();
}

void BackgroundThread::add(Task& task) {
    ensure_can_preempt_caller();
    const std::lock_guard lock(mutex_);
    const std::lock_guard timer_lock(timer_lock_);
    tasks_.push_back(&task);
    wake(task);
}

void BackgroundThread::remove(Task& task) {
    const std::lock_guard lock(mutex_);
    if (std::exchange(task.is_watched_, false)) {
        wires_.remove(task.wire_descriptor_);
    }
    const std::lock_guard timer_lock(timer_lock_);
    std::erase(tasks_, &task);
    task.hold_deadline_ = never;
}

void BackgroundThread::wake(Task& task) const {
    task.is_woken_ = true;
    eventfd_.signal();
}

void BackgroundThread::set_hold_timer(Task& task, Time deadline) {
    const std::lock_guard timer_lock(timer_lock_);
    if (std::exchange(task.hold_deadline_, deadline) != deadline) {
        set_timer_to_earliest();
    }
}

void BackgroundThread::set_timer_to_earliest() {
    Time earliest = never;
    for (const Task* task : tasks_) {
        earliest = std::min(earliest, task->hold_deadline_);
    }
    timerfd_.set(earliest);
}

void BackgroundThread::expire_hold_timers(Time now) {
    const std::lock_guard timer_lock(timer_lock_);
    for (Task* task : tasks_) {
        if (task->hold_deadline_ <= now) {
            task->hold_deadline_ = never;
            task->hold_timer_fired_ = true;
        }
    }
    set_timer_to_earliest();
}

bool BackgroundThread::ensure_can_preempt_caller() {
    const int priority = realtime_priority();
    if (priority == 0) [[likely]] {
        return true;
    }
    const std::lock_guard lock(priority_lock_);
    if (priority > highest_caller_) {
        highest_caller_ = priority;
        can_preempt_ = raise_above(thread_.native_handle(), priority);
    }
    return can_preempt_;
}

void BackgroundThread::loop() {
    pthread_setname_np(pthread_self(), "ucshim");
    {
        const std::lock_guard lock(priority_lock_);
        request_short_time_slice();
    }
    UsageMeter meter;
    for (Time next = never; !is_stopping_;) {
        const auto [woken, timer_fired, has_packets] =
            sleep_until(next, eventfd_.descriptor(), timerfd_.descriptor(), wires_.descriptor());
        if (woken) {
            eventfd_.clear();
        }
        meter.count_own_usage();
        next = run_due_tasks(timer_fired, has_packets);
    }
}

/// Returns when the next is due.
Time BackgroundThread::run_due_tasks(bool timer_fired, bool has_packets) {
    const std::lock_guard lock(mutex_);
    const Time now = Clock::now();
    if (timer_fired) {
        expire_hold_timers(now);
    }
    if (has_packets) {
        std::array<epoll_event, 16> room;  // Any more wake the thread again at once.
        for (const epoll_event& event : wires_.ready(room)) {
            static_cast<Task*>(event.data.ptr)->due_at_ = now;
        }
    }

    std::optional<CpuUsage> measured;
    const std::function<CpuUsage()> usage = [&measured] {
        return measured ? *measured : measured.emplace(UsageMeter::application_usage());
    };
    Time next = never;
    for (Task* task : tasks_) {
        const bool is_woken = task->is_woken_.exchange(false);
        const bool hold_timer_fired = std::exchange(task->hold_timer_fired_, false);
        // A task runs early once half its wait is over. That brings busy interfaces into step, so
        // that one wake-up serves them all.
        if (is_woken || hold_timer_fired || task->due_at_ - now <= now - task->ran_at_) {
            run(*task, {now, hold_timer_fired, usage});
        }
        next = std::min(next, task->due_at_);
    }
    return next;
}

void BackgroundThread::run(Task& task, const Task::Occasion& occasion) {
    const Task::Wait wait = task.run(occasion);
    task.ran_at_ = occasion.now;
    task.due_at_ = wait.until;
    if (wait.for_wire == task.is_watched_) {
        return;
    }
    if (!wait.for_wire) {
        wires_.remove(task.wire_descriptor_);
        task.is_watched_ = false;
    } else if (wires_.add(task.wire_descriptor_, &task) == 0) {
        task.is_watched_ = true;
    } else {
        // The kernel has no room to watch the wire, so it is polled.
        task.due_at_ = std::min(wait.until, occasion.now + SchedulingPolicy::min_poll_interval);
    }
}

}  // namespace ucshim::transport

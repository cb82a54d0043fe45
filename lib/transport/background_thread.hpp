#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "base/event_fd.hpp"
#include "base/spin_lock.hpp"
#include "transport/scheduling_policy.hpp"

namespace ucshim::transport {

/// The one thread that serves all interfaces of a worker. It runs each of its tasks when that asks
/// to be woken, when its time has come, or when its wire has a packet. A task that waits for none
/// of these costs no system call and causes no wake-up.
///
/// Locks are taken in this order: `mutex_`, an interface's lock, `timer_lock_`. The thread only
/// ever tries an interface's lock, so one interface cannot stall the others.
class BackgroundThread {
public:
    /// One interface's work.
    class Task {
    public:
        struct Occasion {
            Time now;
            bool hold_timer_fired;
            const std::function<CpuUsage()>& application_usage;
        };
        struct Wait {
            Time until;
            bool for_wire;
        };

        virtual Wait run(const Occasion& occasion) = 0;

    protected:
        explicit Task(int wire_descriptor) : wire_descriptor_(wire_descriptor) {}
        ~Task() = default;

    private:
        friend BackgroundThread;

        const int wire_descriptor_;
        std::atomic<bool> is_woken_ = false;
        /// Under `timer_lock_`.
        Time hold_deadline_ = never;
        // Under `mutex_`.
        bool hold_timer_fired_ = false;
        bool is_watched_ = false;
        Time ran_at_;
        Time due_at_;
    };

    BackgroundThread();
    BackgroundThread(const BackgroundThread&) = delete;
    BackgroundThread& operator=(const BackgroundThread&) = delete;
    ~BackgroundThread();

    /// Without the interface's lock. After `remove`, the task is not running.
    void add(Task& task);
    void remove(Task& task);

    // The rest may be called with it.

    void wake(Task& task) const;
    /// Runs the task at that time, or `never`, without waking the thread now.
    void set_hold_timer(Task& task, Time deadline);
    /// Raises the thread above a real-time caller. False if that is not allowed.
    bool ensure_can_preempt_caller();

private:
    void loop();
    Time run_due_tasks(bool timer_fired, bool has_packets);
    void run(Task& task, const Task::Occasion& occasion);
    void expire_hold_timers(Time now);
    void set_timer_to_earliest();

    const EventFd eventfd_;
    const TimerFd timerfd_;
    const Epoll wires_;
    std::atomic<bool> is_stopping_ = false;

    std::mutex mutex_;
    SpinLock timer_lock_;
    /// Changed under both locks, and read under either.
    std::vector<Task*> tasks_;

    /// Held while the thread's scheduling is changed.
    SpinLock priority_lock_;
    int highest_caller_ = 0;
    bool can_preempt_ = true;

    std::thread thread_;
};

}  // namespace ucshim::transport

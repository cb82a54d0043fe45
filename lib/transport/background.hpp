#pragma once

#include <uct/api/uct.h>

#include <functional>
#include <memory>

#include "transport/background_thread.hpp"
#include "transport/scheduling_policy.hpp"

namespace ucshim::transport {

/// Has the worker's background thread acknowledge, retransmit and end bursts for one interface
/// while the application computes. It carries out what its `SchedulingPolicy` decides.
class Background final : BackgroundThread::Task {
public:
    /// Both are called with `lock` held. `send_held` sends what is held for batching. `serve` does
    /// all that the application would, arms the wire, and says when to call it again.
    Background(uct_worker_h worker, SpinLock& lock, int wire_descriptor,
               std::function<void()> send_held, std::function<Time()> serve);
    Background(const Background&) = delete;
    Background& operator=(const Background&) = delete;
    ~Background() { stop(); }

    /// Without the lock. Each does nothing if that is the state already.
    void start();
    void stop();

    // The rest with the lock held. Each time is the caller's last reading of the clock.

    SchedulingPolicy& policy() { return policy_; }

    void note_use() {
        if (policy_.on_use()) [[unlikely]] {
            wake_thread();
        }
    }
    void note_sleep(Time deadline) {
        if (policy_.on_sleep(deadline)) {
            wake_thread();
        }
    }
    /// Makes sure that messages that have been held since then leave within a millisecond. False if
    /// the thread could not preempt the caller, who must then send them.
    [[nodiscard]] bool note_holding(Time since) { return !policy_.on_holding(since) || review(); }
    void note_nothing_held(Time now) {
        if (policy_.on_nothing_held(now)) [[unlikely]] {
            review();
        }
    }

private:
    [[gnu::noinline]] void wake_thread();
    [[gnu::noinline]] bool review();
    Wait run(const Occasion& occasion) override;

    SpinLock& lock_;
    const std::function<void()> send_held_;
    const std::function<Time()> serve_;
    const std::shared_ptr<BackgroundThread> thread_;
    bool is_started_ = false;
    SchedulingPolicy policy_;
};

}  // namespace ucshim::transport

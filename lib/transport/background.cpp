#include "transport/background.hpp"

#include <mutex>

#include "stock/worker.hpp"

namespace ucshim::transport {
namespace {

// When the lock is taken. Its holder may need this core, and Linux's timer slack is as long.
constexpr Duration lock_retry = std::chrono::microseconds(50);

}  // namespace

Background::Background(uct_worker_h worker, SpinLock& lock, int wire_descriptor,
                       std::function<void()> send_held, std::function<Time()> serve)
    : Task(wire_descriptor),
      lock_(lock),
      send_held_(std::move(send_held)),
      serve_(std::move(serve)),
      thread_(stock::background_thread_of(worker)->get<BackgroundThread>()) {}

void Background::start() {
    if (!is_started_) {
        thread_->add(*this);
        is_started_ = true;
    }
}

void Background::stop() {
    if (std::exchange(is_started_, false)) {
        thread_->remove(*this);
    }
}

void Background::wake_thread() {
    thread_->wake(*this);
}

bool Background::review() {
    const bool can_preempt = thread_->ensure_can_preempt_caller();
    thread_->set_hold_timer(*this, policy_.review(can_preempt));
    return can_preempt;
}

Background::Wait Background::run(const Occasion& occasion) {
    if (occasion.hold_timer_fired) {
        policy_.on_hold_timer();
    }
    const auto plan = policy_.on_wake_up(occasion.now, occasion.application_usage);
    if (!plan.sends_held) {
        return {.until = plan.next_wake_up, .for_wire = false};
    }
    const std::unique_lock held(lock_, std::try_to_lock);
    if (!held) {
        return {.until = occasion.now + lock_retry, .for_wire = false};
    }
    policy_.on_served(occasion.now);
    send_held_();
    return {.until = policy_.next_wake_up(plan, occasion.now, plan.takes_over ? serve_() : never),
            .for_wire = plan.wakes_for_packets};
}

}  // namespace ucshim::transport

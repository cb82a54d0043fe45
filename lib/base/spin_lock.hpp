#pragma once

#include <sched.h>

#include <atomic>

namespace ucshim {

/// For locks that are almost never contended: unlocking is a plain store.
class SpinLock {
public:
    bool try_lock() { return !locked_.exchange(true, std::memory_order_acquire); }

    void lock() {
        while (!try_lock())
            [[unlikely]] {
                wait();
            }
    }

    /// For callers that may have interrupted the holder, which then cannot go on.
    bool try_lock_briefly() {
        for (int attempt = 0; attempt < brief_attempts; ++attempt) {
            if (try_lock()) {
                return true;
            }
            wait();
        }
        return false;
    }

    void unlock() { locked_.store(false, std::memory_order_release); }

private:
    static constexpr int brief_attempts = 64;
    static constexpr int spins_before_yield = 256;

    /// The holder may be waiting for this very core.
    [[gnu::cold, gnu::noinline]] void wait() const {
        for (int spin = 0; spin < spins_before_yield; ++spin) {
            if (!locked_.load(std::memory_order_relaxed)) {
                return;
            }
        }
        sched_yield();
    }

    std::atomic<bool> locked_ = false;
};

/// Releases a held lock for a scope.
template <class Lock>
class Unlocked {
public:
    explicit Unlocked(Lock& lock) : lock_(lock) { lock_.unlock(); }
    Unlocked(const Unlocked&) = delete;
    Unlocked& operator=(const Unlocked&) = delete;
    ~Unlocked() { lock_.lock(); }

private:
    Lock& lock_;
};

}  // namespace ucshim

#pragma once

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <ctime>

namespace ucshim {

/// Waits for another thread, which may need this very core. `sched_yield` is quickest, but from a
/// real-time thread it never yields to a lower priority. So a wait that goes on turns to sleeping.
class Backoff {
public:
    /// A yield with no other runnable thread costs about 1 µs, so these cost less than one sleep.
    static constexpr int yields = 16;

    [[gnu::cold, gnu::noinline]] void pause() {
        if (pauses_ < yields) {
            ++pauses_;
            sched_yield();
        } else {
            // Not through libc, where it would be a cancellation point.
            syscall(SYS_clock_nanosleep, long{CLOCK_MONOTONIC}, 0L, &nap, nullptr);
        }
    }

private:
    /// Linux's default timer slack, so a shorter sleep would end little sooner.
    static constexpr timespec nap{.tv_nsec = 50'000};

    int pauses_ = 0;
};

/// For locks that are almost never contended: unlocking is a plain store.
class SpinLock {
public:
    bool try_lock() { return !locked_.exchange(true, std::memory_order_acquire); }

    void lock() {
        if (!try_lock()) [[unlikely]] {
            lock_contended();
        }
    }

    /// For callers that may have interrupted the holder, which then cannot go on. It sleeps once
    /// at most.
    bool try_lock_briefly() {
        Backoff backoff;
        for (int attempt = 0; attempt <= Backoff::yields; ++attempt) {
            if (spin()) {
                return true;
            }
            backoff.pause();
        }
        return try_lock();
    }

    void unlock() { locked_.store(false, std::memory_order_release); }

private:
    /// A spin takes a few cycles, so all of them take less time than the yield that they may save.
    static constexpr int spins = 256;

    /// True if it took the lock.
    bool spin() {
        for (int count = 0; count < spins; ++count) {
            if (!locked_.load(std::memory_order_relaxed) && try_lock()) {
                return true;
            }
        }
        return false;
    }

    [[gnu::cold, gnu::noinline]] void lock_contended() {
        for (Backoff backoff; !spin();) {
            backoff.pause();
        }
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

#pragma once

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

namespace ucshim {

/// Starts a thread that never takes the application's signals, not even while it starts.
template <class Body>
std::thread start_thread(Body&& body) {
    struct SignalsBlocked {
        SignalsBlocked() {
            sigset_t all;
            sigfillset(&all);
            pthread_sigmask(SIG_SETMASK, &all, &before);
        }
        ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before, nullptr); }

        sigset_t before{};
    } const inherited_mask;
    return std::thread(std::forward<Body>(body));
}

/// Lets many users share one object that owns a thread. It is made for the first of them, and ends
/// with the last. A forked child gets a new one, since the thread stays in the parent.
class SharedThread {
public:
    /// `Owner` is the same in every call.
    template <class Owner>
    std::shared_ptr<Owner> get() {
        const std::lock_guard lock(mutex_);
        auto owner =
            std::static_pointer_cast<Owner>(process_ == getpid() ? owner_.lock() : nullptr);
        if (owner == nullptr) {
            owner_ = owner = std::make_shared<Owner>();
            process_ = getpid();
        }
        return owner;
    }

private:
    std::mutex mutex_;
    std::weak_ptr<void> owner_;
    pid_t process_ = 0;
};

}  // namespace ucshim

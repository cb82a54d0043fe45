#pragma once

#include <pthread.h>

#include <csignal>
#include <thread>
#include <utility>

namespace ucshim {

/// Starts a thread that never takes the application's signals, not even in its first moment.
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

}  // namespace ucshim

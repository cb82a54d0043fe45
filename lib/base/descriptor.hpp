#pragma once

#include <pthread.h>
#include <unistd.h>

#include <utility>

#include "base/error.hpp"

namespace ucshim {

/// Owns a file descriptor.
class Descriptor {
public:
    /// Takes the result of the system call named `what`, and fails if that did.
    Descriptor(int fd, const char* what) : fd_(check_errno(fd, what)) {}
    Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
    Descriptor& operator=(Descriptor&&) = delete;
    ~Descriptor() {
        if (fd_ >= 0) {
            // It is a cancellation point, and ThreadSanitizer would not see a bare system call.
            int state = 0;
            pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
            close(fd_);
            pthread_setcancelstate(state, nullptr);
        }
    }

    int get() const { return fd_; }

private:
    int fd_;
};

}  // namespace ucshim

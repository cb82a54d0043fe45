#pragma once

#include <sys/syscall.h>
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
            syscall(SYS_close, long{fd_});  // libc's is a cancellation point.
        }
    }

    int get() const { return fd_; }

private:
    int fd_;
};

}  // namespace ucshim

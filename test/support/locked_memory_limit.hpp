#pragma once

#include <sys/resource.h>

#include "base/descriptor.hpp"

namespace ucshim::test {

/// Sets `ulimit -l` for a scope. The test device obeys it under TEST_DEVICE_MEMLOCK.
class LockedMemoryLimit {
public:
    explicit LockedMemoryLimit(rlim_t bytes) {
        getrlimit(RLIMIT_MEMLOCK, &before_);
        const rlimit lowered{bytes, before_.rlim_max};
        check_errno(setrlimit(RLIMIT_MEMLOCK, &lowered), "setrlimit");
    }
    LockedMemoryLimit(const LockedMemoryLimit&) = delete;
    ~LockedMemoryLimit() { setrlimit(RLIMIT_MEMLOCK, &before_); }

private:
    rlimit before_{};
};

}  // namespace ucshim::test

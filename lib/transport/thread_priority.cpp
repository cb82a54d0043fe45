#include "transport/thread_priority.hpp"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <cstring>
#include <optional>

namespace ucshim::transport {
namespace {

// The least that Linux grants.
constexpr std::chrono::nanoseconds short_time_slice = std::chrono::microseconds(100);
constexpr int above_every_priority = 100;

/// `sched_attr` of sched_setattr(2), which glibc declares only from 2.41.
struct SchedulingAttributes {
    std::uint32_t size, policy;
    std::uint64_t flags;
    std::int32_t nice;
    std::uint32_t priority;
    std::uint64_t runtime, deadline, period;
};

std::optional<SchedulingAttributes> own_scheduling() {
    SchedulingAttributes attributes{};
    const long result = syscall(SYS_sched_getattr, 0L, &attributes, sizeof attributes, 0L);
    return result == 0 ? std::optional(attributes) : std::nullopt;
}

}  // namespace

int realtime_priority() {
    const SchedulingAttributes own = own_scheduling().value_or(SchedulingAttributes{});
    return own.policy == SCHED_DEADLINE ? above_every_priority : static_cast<int>(own.priority);
}

bool raise_above(pthread_t thread, int priority) {
    if (const sched_param above{priority + 1};
        pthread_setschedparam(thread, SCHED_FIFO, &above) == 0) {
        return true;
    }
    const sched_param ordinary{};
    pthread_setschedparam(thread, SCHED_OTHER, &ordinary);
    cpu_set_t every_core;  // Linux narrows it to the job's cpuset.
    std::memset(&every_core, 0xff, sizeof every_core);
    pthread_setaffinity_np(thread, sizeof every_core, &every_core);
    return false;
}

void request_short_time_slice() {
    if (auto own = own_scheduling(); own && own->policy == SCHED_OTHER) {
        own->runtime = short_time_slice.count();
        syscall(SYS_sched_setattr, 0L, &*own, 0L);
    }
}

}  // namespace ucshim::transport

#include "transport/process_duties.hpp"

#include <pthread.h>

#include <atomic>
#include <cstdlib>
#include <mutex>

#include "base/page.hpp"

namespace ucshim::transport {
namespace {

std::mutex duties_mutex;
std::atomic<bool> ever_had_duties = false;

/// Never destroyed, because it is needed after static objects are.
List<ProcessDuties>& duties() {
    struct alignas(own_pages) Duties : List<ProcessDuties> {};
    static auto& list = *new Duties;
    return list;
}

// A handler that is added during exit runs once the current one, the loader's, has finished.
[[gnu::destructor]] void schedule_duties() {
    if (ever_had_duties) {
        on_exit([](int, void*) { ProcessDuties::run_at_exit(); }, nullptr);
    }
}

}  // namespace

ProcessDuties::ProcessDuties(Actions actions) : actions_(std::move(actions)) {
    if (!ever_had_duties.exchange(true)) {
        pthread_atfork(
            run_before_fork, [] { duties_mutex.unlock(); }, run_in_child);
    }
    const std::lock_guard held(duties_mutex);
    duties().push_back(*this);
}

ProcessDuties::~ProcessDuties() {
    const std::lock_guard held(duties_mutex);
    unlink();
}

void ProcessDuties::run_at_exit() {
    const std::lock_guard held(duties_mutex);
    for (const ProcessDuties& each : duties()) {
        each.actions_.at_exit();
    }
}

/// Keeps the mutex until the fork is over.
void ProcessDuties::run_before_fork() {
    duties_mutex.lock();
    for (const ProcessDuties& each : duties()) {
        each.actions_.before_fork();
    }
}

void ProcessDuties::run_in_child() {
    const std::lock_guard held(duties_mutex, std::adopt_lock);
    duties().clear_and_dispose([](const ProcessDuties* each) { each->actions_.in_child(); });
}

}  // namespace ucshim::transport

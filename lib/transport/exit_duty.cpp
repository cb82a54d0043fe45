#include "transport/exit_duty.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <mutex>

namespace ucshim::transport {
namespace {

std::mutex duties_mutex;
// Lets a forked child exit without touching a mutex that it may have inherited locked.
std::atomic<pid_t> last_process_with_duties = 0;

/// Never destroyed, because it is needed after static objects are.
List<ExitDuty>& duties() {
    static auto& list = *new List<ExitDuty>;
    return list;
}

// A handler that is added during exit runs once the current one, the loader's, has finished.
[[gnu::destructor]] void schedule_duties() {
    if (last_process_with_duties == getpid()) {
        on_exit([](int, void*) { ExitDuty::run_all(); }, nullptr);
    }
}

}  // namespace

ExitDuty::ExitDuty(std::function<void()> duty) : duty_(std::move(duty)), process_(getpid()) {
    const std::lock_guard held(duties_mutex);
    duties().push_back(*this);
    last_process_with_duties = process_;
}

ExitDuty::~ExitDuty() {
    const std::lock_guard held(duties_mutex);
    unlink();
}

bool ExitDuty::is_inherited() const {
    return process_ != getpid();
}

void ExitDuty::run_all() {
    const std::lock_guard held(duties_mutex);
    for (const ExitDuty& duty : duties()) {
        if (!duty.is_inherited()) {
            duty.duty_();
        }
    }
}

}  // namespace ucshim::transport

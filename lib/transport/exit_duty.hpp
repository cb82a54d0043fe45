#pragma once

#include <sys/types.h>

#include <functional>

#include "base/list.hpp"

namespace ucshim::transport {

/// Runs a function if the process exits while this lives. It runs after every library's
/// destructors, since those may still communicate, and never in a forked child.
class ExitDuty : public ListHook<> {
public:
    explicit ExitDuty(std::function<void()> duty);
    ExitDuty(const ExitDuty&) = delete;
    ExitDuty& operator=(const ExitDuty&) = delete;
    ~ExitDuty();

    /// Whether another process made this, and we are its child.
    bool is_inherited() const;

    static void run_all();

private:
    std::function<void()> duty_;
    pid_t process_;
};

}  // namespace ucshim::transport

#pragma once

#include <functional>

#include "base/list.hpp"

namespace ucshim::transport {

/// What an object must do if the process exits or forks while this lives.
class ProcessDuties : public ListHook<> {
public:
    /// `at_exit` runs after every library's destructors, since those may still communicate.
    /// `in_child` runs in a forked child, which then has no duties left.
    ProcessDuties(std::function<void()> at_exit, std::function<void()> in_child);
    ProcessDuties(const ProcessDuties&) = delete;
    ProcessDuties& operator=(const ProcessDuties&) = delete;
    ~ProcessDuties();

    static void run_at_exit();

private:
    static void run_in_child();

    std::function<void()> at_exit_;
    std::function<void()> in_child_;
};

}  // namespace ucshim::transport

#pragma once

#include <functional>

#include "base/list.hpp"

namespace ucshim::transport {

/// What an object must do if the process exits or forks while this lives. It needs `own_pages`.
class ProcessDuties : public ListHook<> {
public:
    struct Actions {
        /// After every library's destructors, since those may still communicate.
        std::function<void()> at_exit = [] {};
        std::function<void()> before_fork = [] {};
        /// The child then has no duties left.
        std::function<void()> in_child = [] {};
    };

    explicit ProcessDuties(Actions actions);
    ProcessDuties(const ProcessDuties&) = delete;
    ProcessDuties& operator=(const ProcessDuties&) = delete;
    ~ProcessDuties();

    static void run_at_exit();

private:
    static void run_before_fork();
    static void run_in_child();

    const Actions actions_;
};

}  // namespace ucshim::transport

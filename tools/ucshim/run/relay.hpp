#pragma once

#include <optional>
#include <thread>

#include "base/descriptor.hpp"
#include "base/event_fd.hpp"
#include "run/tally.hpp"

namespace ucshim::tool {

/// Carries a command's stderr through a tally to ours. If ours is a terminal, so is the command's.
class Relay {
public:
    explicit Relay(Tally& tally);

    /// In the command's process, before it executes.
    void attach() const;
    /// In ours, once the command's exists. A thread does the copying, so that a reader who stalls
    /// holds up no signal.
    void start();
    /// Once the command has ended: returns when all that it wrote has been passed on, and
    /// stderr is at the start of a line.
    void finish();

    /// Follows a change in the terminal's size.
    void resize() const;

private:
    void copy_until_stopped();
    void copy_once();
    bool is_readable() const;
    void pass_on(std::string_view bytes);

    Tally& tally_;
    std::optional<Descriptor> source_;  ///< empty once either side has closed
    std::optional<Descriptor> commands_end_;
    std::optional<Descriptor> terminal_;  ///< `source_` again, for use outside the thread
    bool is_mid_line_ = false;
    EventFd stop_;
    std::thread thread_;
};

}  // namespace ucshim::tool

#pragma once

#include <termios.h>

#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "base/descriptor.hpp"
#include "base/time.hpp"

namespace ucshim::tool {

/// The terminal on stdout, taken over for a live view. It is given back on every way out: a key, a
/// signal, a failure, and for as long as Ctrl-Z suspends us.
class Screen {
public:
    Screen();
    Screen(const Screen&) = delete;
    Screen& operator=(const Screen&) = delete;
    ~Screen() { give_back(); }

    static std::size_t height();
    /// Shows the lines until the deadline, cut to the terminal's width. False if the user has quit.
    bool show(const std::vector<std::string>& lines, Time deadline);

private:
    void take();
    void give_back() noexcept;
    bool on_signal();

    const Descriptor signals_;
    /// Of stdin, if that is a terminal.
    std::optional<termios> saved_mode_;
};

}  // namespace ucshim::tool

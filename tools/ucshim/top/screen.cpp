#include "top/screen.hpp"

#include <sys/ioctl.h>
#include <sys/signalfd.h>

#include "base/event_fd.hpp"
#include "output.hpp"

namespace ucshim::tool {
namespace {

// xterm's control sequences, which terminals have in common.
constexpr const char* enter_alternate_screen = "\033[?1049h\033[?25l";
constexpr const char* leave_alternate_screen = "\033[?25h\033[?1049l";
constexpr const char* cursor_home = "\033[H";
constexpr const char* erase_line = "\033[2K";
constexpr const char* erase_below = "\033[J";

Descriptor catch_signals() {
    sigset_t set;
    sigemptyset(&set);
    for (const int number : {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGTSTP, SIGWINCH}) {
        sigaddset(&set, number);
    }
    pthread_sigmask(SIG_BLOCK, &set, nullptr);
    return {signalfd(-1, &set, SFD_CLOEXEC), "signalfd"};
}

winsize terminal_size() {
    winsize size{};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return size.ws_row != 0 && size.ws_col != 0 ? size : winsize{.ws_row = 24, .ws_col = 80};
}

void draw(const std::vector<std::string>& lines) {
    const winsize size = terminal_size();
    std::string text = cursor_home;
    for (std::size_t row = 0; row < std::min<std::size_t>(lines.size(), size.ws_row); ++row) {
        text += fmt::format("{}{}{}", row == 0 ? "" : "\n", erase_line,
                            lines[row].substr(0, size.ws_col));
    }
    fmt::print("{}{}{}", text, lines.size() < size.ws_row ? "\n" : "",
               lines.size() < size.ws_row ? erase_below : "");
    flush_report();
}

}  // namespace

Screen::Screen() : signals_(catch_signals()) {
    take();
}

std::size_t Screen::height() {
    return terminal_size().ws_row;
}

void Screen::take() {
    if (termios mode{}; tcgetattr(STDIN_FILENO, &mode) == 0) {
        saved_mode_ = mode;
        mode.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
        mode.c_cc[VMIN] = 1;
        tcsetattr(STDIN_FILENO, TCSANOW, &mode);
    }
    std::ignore = std::fputs(enter_alternate_screen, stdout);
}

void Screen::give_back() noexcept {
    std::ignore = std::fputs(leave_alternate_screen, stdout);
    std::ignore = std::fflush(stdout);
    if (saved_mode_) {
        tcsetattr(STDIN_FILENO, TCSANOW, &*saved_mode_);
    }
}

bool Screen::show(const std::vector<std::string>& lines, Time deadline) {
    do {
        draw(lines);
        const auto [has_signal, has_key] =
            sleep_until(deadline, signals_.get(), saved_mode_ ? STDIN_FILENO : -1);
        if (has_signal && !on_signal()) {
            return false;
        }
        if (char key = 0;
            has_key && !has_signal && (read(STDIN_FILENO, &key, 1) != 1 || key == 'q')) {
            return false;
        }
    } while (Clock::now() < deadline);
    return true;
}

/// False if the signal ends the view.
bool Screen::on_signal() {
    signalfd_siginfo signal{};
    check_errno(read(signals_.get(), &signal, sizeof signal), "read");
    if (signal.ssi_signo == SIGTSTP) {
        give_back();
        std::ignore = raise(SIGSTOP);
        take();
    }
    return signal.ssi_signo == SIGTSTP || signal.ssi_signo == SIGWINCH;
}

}  // namespace ucshim::tool

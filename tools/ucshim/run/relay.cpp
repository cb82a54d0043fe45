#include "run/relay.hpp"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/stat.h>

#include <array>

namespace ucshim::tool {
namespace {

constexpr int longest_hold_milliseconds = 50;
// More than a pipe or a terminal can have in store.
constexpr int reads_to_drain = 32;

bool stdout_is_stderr() {
    struct stat out {};
    struct stat error {};
    return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &error) == 0 &&
           out.st_dev == error.st_dev && out.st_ino == error.st_ino;
}

}  // namespace

Relay::Relay(Tally& tally) : tally_(tally) {
    std::array<int, 2> ends{};
    if (termios modes{}; tcgetattr(STDERR_FILENO, &modes) == 0) {
        modes.c_oflag &= ~OPOST;  // The real terminal will do that.
        check_errno(openpty(&ends[0], &ends[1], nullptr, &modes, nullptr), "openpty");
        terminal_.emplace(fcntl(ends[0], F_DUPFD_CLOEXEC, 0), "dup");
        resize();
    } else {
        check_errno(pipe(ends.data()), "pipe");
    }
    for (const int end : ends) {
        check_errno(fcntl(end, F_SETFD, FD_CLOEXEC), "fcntl");
    }
    source_.emplace(ends[0], "relay");
    commands_end_.emplace(ends[1], "relay");
}

void Relay::attach() const {
    // After 2>&1, only one shared pipe keeps the two in order. A terminal on stdout stays the
    // real one, because programs set its modes.
    if (!terminal_ && stdout_is_stderr()) {
        dup2(commands_end_->get(), STDOUT_FILENO);
    }
    dup2(commands_end_->get(), STDERR_FILENO);
}

void Relay::resize() const {
    if (winsize size{}; terminal_ && ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0) {
        ioctl(terminal_->get(), TIOCSWINSZ, &size);
    }
}

void Relay::start() {
    commands_end_.reset();
    thread_ = std::thread([this] { copy_until_stopped(); });
}

void Relay::copy_until_stopped() {
    while (source_) {
        std::array<pollfd, 2> events{{{source_->get(), POLLIN}, {stop_.descriptor(), POLLIN}}};
        const int limit = tally_.is_holding() ? longest_hold_milliseconds : -1;
        if (poll(events.data(), events.size(), limit) == 0) {
            pass_on(tally_.release());
        } else if (events[1].revents != 0) {
            return;
        } else if (events[0].revents != 0) {
            copy_once();
        }
    }
}

void Relay::finish() {
    stop_.signal();
    thread_.join();
    for (int reads = 0; reads < reads_to_drain && is_readable(); ++reads) {
        copy_once();
    }
    pass_on(tally_.release());
    pass_on(is_mid_line_ ? "\n" : "");

    // Something that the command left running still has its stderr. The user must not wait for
    // it, nor must it die of a broken pipe.
    if (source_ && fork() == 0) {
        close(STDIN_FILENO);
        close(STDOUT_FILENO);
        while (source_) {
            copy_once();
            pass_on(tally_.release());
        }
        _exit(0);
    }
}

bool Relay::is_readable() const {
    pollfd event{source_ ? source_->get() : -1, POLLIN};
    return poll(&event, 1, 0) > 0;
}

void Relay::copy_once() {
    std::array<char, 64 << 10> bytes;
    const ssize_t size = read(source_->get(), bytes.data(), bytes.size());
    if (size > 0) {
        pass_on(tally_.filter({bytes.data(), static_cast<std::size_t>(size)}));
    } else {
        pass_on(tally_.release());
        source_.reset();
    }
}

void Relay::pass_on(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t size = write(STDERR_FILENO, bytes.data(), bytes.size());
        if (size >= 0) {
            is_mid_line_ = !bytes.substr(0, size).ends_with('\n');
            bytes.remove_prefix(size);
        } else if (errno == EAGAIN) {
            pollfd room{STDERR_FILENO, POLLOUT};
            poll(&room, 1, -1);
        } else {
            // The command learns that the reader has gone as it would have without us. A full
            // disk would only have lost it these bytes.
            if (errno == EPIPE) {
                source_.reset();
            }
            return;
        }
    }
}

}  // namespace ucshim::tool

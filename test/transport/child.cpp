#include "child.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <stdexcept>
#include <utility>

namespace ucshim::test {

Child::Child(const std::function<void(Child& parent)>& body)
    : log_(memfd_create("log", MFD_CLOEXEC)) {
    std::array<int, 2> ends{};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
    std::cout.flush();
    pid_ = fork();
    socket_ = ends[pid_ == 0 ? 0 : 1];
    ::close(ends[pid_ == 0 ? 1 : 0]);
    if (pid_ != 0) {
        return;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGABRT, SIG_DFL);  // Catch2's handler would report it as a failed test.
    dup2(log_, STDERR_FILENO);
    try {
        body(*this);
    } catch (const std::exception& problem) {
        std::cerr << problem.what() << '\n';
        std::exit(EXIT_FAILURE);
    }
    std::exit(EXIT_SUCCESS);
}

Child::~Child() {
    if (pid_ != 0) {
        signal(SIGKILL);
        wait();
    }
    ::close(socket_);
    ::close(log_);
}

void Child::signal(int number) const {
    kill(pid_, number);
}

void Child::wait_until_stopped() const {
    waitpid(pid_, nullptr, WUNTRACED);
}

int Child::wait() {
    int status = 0;
    waitpid(std::exchange(pid_, 0), &status, 0);
    return status;
}

std::string Child::log() const {
    std::ifstream file("/proc/self/fd/" + std::to_string(log_));
    return {std::istreambuf_iterator<char>(file), {}};
}

void Child::transfer(void* data, std::size_t size, bool is_write) const {
    const ssize_t done = TEMP_FAILURE_RETRY(is_write ? ::send(socket_, data, size, MSG_NOSIGNAL)
                                                     : recv(socket_, data, size, MSG_WAITALL));
    if (done != static_cast<ssize_t>(size)) {
        throw std::runtime_error("the other process has gone: " + log());
    }
}

}  // namespace ucshim::test

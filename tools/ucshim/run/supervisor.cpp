// The command stays in our process group, so the terminal and the shell treat it as they would
// without us. What is left to do is for signals that are sent to our process alone.

#include "run/supervisor.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "base/log.hpp"
#include "run/relay.hpp"

namespace ucshim::tool {
namespace {

sigset_t signals_to_take() {
    sigset_t signals;
    sigfillset(&signals);
    // The terminal sends these to stop the whole group, and would not if we blocked them.
    sigdelset(&signals, SIGTTIN);
    sigdelset(&signals, SIGTTOU);
    return signals;
}

/// Lets a signal have its default effect on us, even if it is blocked.
void suffer(int number) {
    sigset_t one;
    sigset_t before;
    sigemptyset(&one);
    sigaddset(&one, number);
    std::signal(number, SIG_DFL);
    raise(number);
    pthread_sigmask(SIG_UNBLOCK, &one, &before);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

/// A second SIGINT makes a launcher skip its clean-up, so none may be repeated.
bool has_reached_child(const siginfo_t& signal, pid_t child) {
    if (signal.si_code == SI_KERNEL) {
        // The terminal signals the whole group, but tells only the session's leader of a hang-up.
        return signal.si_signo == SIGHUP ? getsid(0) != getpid() : signal.si_signo != SIGALRM;
    }
    return signal.si_pid == child || signal.si_pid == getpid();
}

int forward_signals_until_exit(pid_t child, const Relay& relay) {
    const sigset_t signals = signals_to_take();
    // A debugger may stop and resume the child alone, so we follow only a stop that was asked of
    // us.
    bool is_suspending = false;
    for (;;) {
        siginfo_t signal{};
        const int number = sigwaitinfo(&signals, &signal);
        if (number == SIGWINCH) {
            relay.resize();
        } else if (number == SIGTSTP || number == SIGCONT) {
            is_suspending = number == SIGTSTP;
        }
        if (number > 0 && number != SIGCHLD && !has_reached_child(signal, child)) {
            kill(child, number);
        }
        siginfo_t state{};
        if (is_suspending && waitid(P_PID, child, &state, WSTOPPED | WNOHANG) == 0 &&
            state.si_pid == child) {
            suffer(SIGTSTP);
        }
        if (int status = 0; check_errno(waitpid(child, &status, WNOHANG), "waitpid") == child) {
            return status;
        }
    }
}

}  // namespace

void execute(const Command& command) {
    std::vector<char*> arguments;
    for (const std::string& word : command) {
        arguments.push_back(const_cast<char*>(word.c_str()));
    }
    arguments.push_back(nullptr);
    execvp(arguments.front(), arguments.data());
    const int error = errno;
    log::write_line(fmt::format("ucshim: cannot run {:?}: {}", command.front(), strerror(error)));
    _exit(error == ENOENT ? status::not_found : status::not_executable);
}

int supervise(const Command& command, Tally& tally) {
    Relay relay(tally);
    const sigset_t signals = signals_to_take();
    sigset_t inherited_mask;
    pthread_sigmask(SIG_BLOCK, &signals, &inherited_mask);
    // While SIGCHLD is ignored, a child leaves no status.
    const sighandler_t inherited_action = std::signal(SIGCHLD, SIG_DFL);

    const pid_t parent = getpid();
    const pid_t child = check_errno(fork(), "fork");
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);  // the one signal that we cannot forward
        if (getppid() != parent) {
            raise(SIGKILL);
        }
        relay.attach();
        std::signal(SIGCHLD, inherited_action);
        pthread_sigmask(SIG_SETMASK, &inherited_mask, nullptr);
        execute(command);
    }
    relay.start();
    const int status = forward_signals_until_exit(child, relay);
    // A reader who stalls must not make us unkillable, nor one who has left change our status.
    std::signal(SIGPIPE, SIG_IGN);
    pthread_sigmask(SIG_SETMASK, &inherited_mask, nullptr);
    relay.finish();
    return status;
}

int end_like(int wait_status) {
    if (WIFEXITED(wait_status)) {
        return WEXITSTATUS(wait_status);
    }
    prctl(PR_SET_DUMPABLE, 0);  // Our core would overwrite the command's.
    suffer(WTERMSIG(wait_status));
    return 128 + WTERMSIG(wait_status);
}

}  // namespace ucshim::tool

// An MPI rank that does what a test tells it, so that a fault can come at a known point.
//
//     driven SOCKET
//
// It connects to that Unix socket, answers once MPI has started, and then answers each line when
// it is done. An answer is the seconds that it took. Every byte that it receives is checked.
//
//     send BYTES PEER...       starts a message to each
//     receive BYTES PEER...    starts to receive one from each
//     wait PEER...             until all that was started with them is complete
//     PART BYTES               a part of `checked`, which all ranks must run
//     fork                     leaves a child that lasts until the test hangs up
//     finalize                 ends the process after MPI_Finalize
//     abandon                  ends it without, with the status `abandoned`
#include <poll.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <map>
#include <optional>
#include <sstream>
#include <string>

#include "checked.hpp"

namespace checked {
namespace {

constexpr int abandoned = 3;
/// No rank spins for ever after a test that was killed.
constexpr unsigned lifetime_seconds = 900;

class Control {
public:
    explicit Control(const std::string& path) {
        sockaddr_un address{.sun_family = AF_UNIX};
        path.copy(address.sun_path, sizeof address.sun_path - 1);
        require(connect(socket_, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0,
                "the test listens");
    }

    /// MPI makes progress meanwhile, at little cost to the ranks that have work.
    std::string next_command() {
        constexpr int pause_ms = 5;
        for (pollfd input{socket_, POLLIN}; poll(&input, 1, pause_ms) <= 0;) {
            int found = 0;
            MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        }
        std::string command(4096, '\0');
        const long size = read(socket_, command.data(), command.size());
        start_ = Clock::now();
        return size > 0 ? command.substr(0, size) : "abandon";
    }

    void answer() const {
        dprintf(socket_, "%f", std::chrono::duration<double>(Clock::now() - start_).count());
    }

    void wait_for_hang_up() const {
        pollfd input{socket_, POLLRDHUP};
        poll(&input, 1, 1000 * lifetime_seconds);
    }

private:
    using Clock = std::chrono::steady_clock;

    int socket_ = socket(AF_UNIX, SOCK_SEQPACKET, 0);
    Clock::time_point start_ = Clock::now();
};

/// The messages to and from one other rank.
class Conversation {
public:
    Conversation(const Round& round, int peer) : round_(round), peer_(peer) {}

    void send(std::size_t size) {
        Message& message = under_way_.emplace_back(
            Message{Pattern{round_, operation, round_.rank, size, sent_++}.bytes()});
        MPI_Isend(message.bytes.data(), count(size), MPI_BYTE, peer_, tag, round_.comm,
                  &message.request);
    }

    void receive(std::size_t size) {
        Message& message = under_way_.emplace_back(Message{
            std::vector<std::uint8_t>(size), Pattern{round_, operation, peer_, size, received_++}});
        MPI_Irecv(message.bytes.data(), count(size), MPI_BYTE, peer_, tag, round_.comm,
                  &message.request);
    }

    void wait() {
        for (; !under_way_.empty(); under_way_.pop_front()) {
            Message& message = under_way_.front();
            for (int polls = 0, is_done = 0; is_done == 0; relax(++polls)) {
                MPI_Test(&message.request, &is_done, MPI_STATUS_IGNORE);
            }
            if (message.expected) {
                message.expected->verify(message.bytes.data());
            }
        }
    }

private:
    static constexpr auto operation = "driven";
    /// None of the parts uses it.
    static constexpr int tag = 100;

    struct Message {
        std::vector<std::uint8_t> bytes;
        std::optional<Pattern> expected{};
        MPI_Request request{};
    };

    /// Ranks outnumber the cores, and MPICH's own waiting never yields. In a crowd even yielding
    /// starves the rank that all wait for.
    void relax(int polls) const {
        constexpr int crowd = 16;
        constexpr int eager_polls = 20;
        if (round_.ranks > crowd && polls > eager_polls) {
            usleep(std::min(50 * (polls - eager_polls), 5000));
        } else {
            sched_yield();
        }
    }

    Round round_;
    int peer_;
    std::size_t sent_ = 0;
    std::size_t received_ = 0;
    std::deque<Message> under_way_;
};

class Rank {
public:
    Rank() {
        MPI_Init(nullptr, nullptr);
        MPI_Comm_rank(round_.comm, &round_.rank);
        MPI_Comm_size(round_.comm, &round_.ranks);
        for (int peer = 0; peer < round_.ranks; ++peer) {
            conversations_.emplace_back(round_, peer);
        }
    }

    void communicate(const std::string& verb, std::istream& arguments) {
        static const std::map<std::string, void (*)(const Round&)> parts{
            {"p2p", point_to_point},
            {"collectives", collectives},
            {"one-sided", one_sided},
            {"put-and-get", largest_put_and_get}};
        std::size_t size = 0;
        require(verb == "wait" || arguments >> size, "the command has a size");
        if (parts.contains(verb)) {
            round_.max_size = size;
            ++round_.number;
            return parts.at(verb)(round_);
        }
        for (std::size_t peer = 0; arguments >> peer;) {
            Conversation& conversation = conversations_.at(peer);
            if (verb == "send") {
                conversation.send(size);
            } else if (verb == "receive") {
                conversation.receive(size);
            } else {
                require(verb == "wait", "the command is known");
                conversation.wait();
            }
        }
    }

private:
    Round round_{.comm = MPI_COMM_WORLD};
    std::deque<Conversation> conversations_;
};

int obey(Control& control) {
    for (Rank rank;;) {
        control.answer();
        std::istringstream words(control.next_command());
        std::string verb;
        words >> verb;
        if (verb == "finalize") {
            return MPI_Finalize();
        }
        if (verb == "abandon") {
            std::exit(abandoned);  // MPI may still use the buffers of `rank`.
        }
        if (verb != "fork") {
            rank.communicate(verb, words);
        } else if (fork() == 0) {
            control.wait_for_hang_up();
            _exit(0);
        }
    }
}

}  // namespace
}  // namespace checked

int main(int argc, char** argv) {
    if (argc != 2) {
        std::fputs("usage: driven SOCKET\n", stderr);
        return 2;
    }
    alarm(checked::lifetime_seconds);
    checked::Control control(argv[1]);
    return checked::obey(control);
}

// promises CASE: a UCP program that checks one promise of docs/reliability.md. It is built against
// each stock UCX, because what UCP does with our calls and statuses differs between releases.

#include <poll.h>
#include <sys/wait.h>
#include <ucp/api/ucp.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <iostream>
#include <map>
#include <source_location>
#include <vector>

#include "support/find_domain.hpp"
#include "transport/child.hpp"

using namespace ucshim::test;

namespace {

void require(bool holds, std::source_location place = std::source_location::current()) {
    if (!holds) {
        throw std::runtime_error("the check on line " + std::to_string(place.line()) + " failed");
    }
}

using WorkerAddress = std::array<char, 1024>;

/// One worker, with one endpoint at a time. Messages are numbers.
class Program {
public:
    explicit Program([[maybe_unused]] std::size_t alignment = 1) {
        const ucp_params_t params{.field_mask = UCP_PARAM_FIELD_FEATURES,
                                  .features = UCP_FEATURE_TAG | UCP_FEATURE_WAKEUP};
        check(ucp_init(&params, nullptr, &context_));
        ucp_worker_params_t worker_params{};
#if UCP_API_MINOR >= 11
        worker_params.field_mask = UCP_WORKER_PARAM_FIELD_AM_ALIGNMENT;
        worker_params.am_alignment = alignment;
#endif
        check(ucp_worker_create(context_, &worker_params, &worker));
    }
    Program(const Program&) = delete;
    ~Program() {
        ucp_worker_destroy(worker);
        ucp_cleanup(context_);
    }

    WorkerAddress address() const {
        ucp_address_t* packed = nullptr;
        std::size_t size = 0;
        check(ucp_worker_get_address(worker, &packed, &size));
        WorkerAddress copy{};
        require(size <= copy.size());
        std::memcpy(copy.data(), packed, size);
        ucp_worker_release_address(worker, packed);
        return copy;
    }

    /// Returns once the peer has acknowledged message 0.
    void connect(const Child& peer, bool has_handler, ucp_err_handling_mode_t mode = {}) {
        const auto address = peer.hear<WorkerAddress>();
        const auto note = [](void* self, ucp_ep_h, ucs_status_t status) {
            static_cast<Program*>(self)->errors.push_back(status);
        };
        const ucp_ep_params_t params{
            .field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE |
                          (has_handler ? UCP_EP_PARAM_FIELD_ERR_HANDLER : 0U),
            .address = reinterpret_cast<const ucp_address_t*>(address.data()),
            .err_mode = mode,
            .err_handler = {note, this}};
        check(ucp_ep_create(worker, &params, &endpoint_));
        check(send(0));
        check(flush());
    }

    ucs_status_t send(std::uint64_t number) {
        return wait(ucp_tag_send_nbx(endpoint_, &number, sizeof number, 0, &plain_));
    }
    ucs_status_t flush() {
        return wait(ucp_ep_flush_nb(endpoint_, 0, [](void*, ucs_status_t) {}));
    }
    std::uint64_t receive() {
        std::uint64_t number = 0;
        check(wait(ucp_tag_recv_nbx(worker, &number, sizeof number, 0, 0, &plain_)));
        return number;
    }
    void progress_until(const std::function<bool()>& done) const {
        while (!done()) {
            ucp_worker_progress(worker);
        }
    }

    ucp_worker_h worker = nullptr;
    std::vector<ucs_status_t> errors;

private:
    ucs_status_t wait(ucs_status_ptr_t request) const {
        if (!UCS_PTR_IS_PTR(request)) {
            return UCS_PTR_STATUS(request);
        }
        progress_until([&] { return ucp_request_check_status(request) != UCS_INPROGRESS; });
        const ucs_status_t status = ucp_request_check_status(request);
        ucp_request_free(request);
        return status;
    }

    const ucp_request_param_t plain_{};
    ucp_context_h context_ = nullptr;
    ucp_ep_h endpoint_ = nullptr;
};

/// Receives until it gets the number 1, and then closes its worker.
void serve(Child& parent) {
    Program program;
    parent.tell(program.address());
    while (program.receive() != 1) {
    }
}

void kill_and_wait(Child& peer) {
    peer.signal(SIGKILL);
    peer.wait();
}

/// The script expects it to abort.
void unhandled_timeout() {
    Child peer(serve);
    Program program;
    program.connect(peer, false);
    kill_and_wait(peer);
    program.send(2);
    program.receive();
}

/// One error, with one status; and the program goes on to use another peer.
void lose_peer(bool is_killed, ucp_err_handling_mode_t mode) {
    Child peer(serve);
    Child successor(serve);
    Program program;
    program.connect(peer, true, mode);
    if (is_killed) {
        kill_and_wait(peer);
    } else {
        check(program.send(1));
        require(peer.wait() == 0);
    }
    program.send(2);
    program.progress_until([&] { return !program.errors.empty(); });
    require(program.send(3) == UCS_ERR_ENDPOINT_TIMEOUT);

    program.connect(successor, true, mode);
    check(program.send(1));
    require(successor.wait() == 0);
    require(program.errors == std::vector{UCS_ERR_ENDPOINT_TIMEOUT});
}

constexpr std::uint64_t burst = 10;

void receive_burst(Program& program) {
    for (std::uint64_t number = 0; number <= burst; ++number) {
        require(program.receive() == number);
    }
}

void send_burst(Program& program) {
    for (std::uint64_t number = 1; number <= burst; ++number) {
        check(program.send(number));
    }
}

/// The sender makes no call after its burst: it blocks, or exits without clean-up.
void abandon_burst(bool exits) {
    Child sender([&](Child& parent) {
        Program program;
        program.connect(parent, false);
        send_burst(program);
        exits ? std::exit(EXIT_SUCCESS) : void(parent.hear<char>());
    });
    Program program;
    sender.tell(program.address());
    receive_burst(program);
}

/// A flush ends though the peer makes no call.
void flush_to_busy_peer() {
    Child peer([](Child& parent) {
        Program program;
        parent.tell(program.address());
        require(program.receive() == 0);
        parent.hear<char>();
        for (std::uint64_t number = 1; number <= burst; ++number) {
            require(program.receive() == number);
        }
    });
    Program program;
    program.connect(peer, false);
    send_burst(program);
    check(program.flush());
    peer.tell('f');
    require(peer.wait() == 0);
}

/// A worker that has been idle sleeps on its descriptor, and a message wakes it. Its alignment is
/// one for which UCP asks for an offset that is no smaller.
void sleep_and_wake() {
    Child sender([](Child& parent) {
        Program program;
        program.connect(parent, false);
        parent.hear<char>();
        send_burst(program);
    });
    Program program(8);
    sender.tell(program.address());
    require(program.receive() == 0);
    pollfd events{.events = POLLIN};
    check(ucp_worker_get_efd(program.worker, &events.fd));
    do {
        program.progress_until([&] { return ucp_worker_arm(program.worker) == UCS_OK; });
    } while (poll(&events, 1, 100) != 0);
    sender.tell('s');
    require(poll(&events, 1, -1) == 1);
    require(program.receive() == 1);
}

/// A child that exits runs stock's destructors and ours.
void fork_while_connected() {
    Child peer(serve);
    Program program;
    program.connect(peer, false);
    require(Child([](Child&) { execlp("true", "true", nullptr); }).wait() == 0);
    require(Child([](Child&) {}).wait() == 0);
    check(program.send(1));
    require(peer.wait() == 0);
}

}  // namespace

int main(int argc, char** argv) try {
    const std::map<std::string, std::function<void()>> cases{
        {"unhandled-timeout", unhandled_timeout},
        {"killed-peer", [] { lose_peer(true, UCP_ERR_HANDLING_MODE_PEER); }},
        {"killed-peer-default-mode", [] { lose_peer(true, UCP_ERR_HANDLING_MODE_NONE); }},
        {"closed-peer", [] { lose_peer(false, UCP_ERR_HANDLING_MODE_PEER); }},
        {"blocked-sender", [] { abandon_burst(false); }},
        {"exited-sender", [] { abandon_burst(true); }},
        {"busy-peer", flush_to_busy_peer},
        {"wake-up", sleep_and_wake},
        {"fork", fork_while_connected},
    };
    require(argc == 2);
    alarm(30);
    cases.at(argv[1])();
} catch (const std::exception& problem) {
    std::cerr << problem.what() << '\n';
    return EXIT_FAILURE;
}

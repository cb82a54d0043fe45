// A UCP server and its clients, connected by socket address as in Dask, UCXX and DAOS.
//
// Usage: ucp_peers [SERVER_IP]; without an address it is the server, at $LISTEN_AT or 0.0.0.0.
// The script, in order:
//   1. A client is killed while the server is sending to it.
//   2. The next client is rejected, and connects again.
//   3. It exchanges every kind of traffic while both ends poll, and closes.
//   4. It reconnects, and does so again while each end that has ucshim sleeps on its descriptor.
//   5. The two connect by worker address too, and do so a third time, with atomics.

#include <netdb.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <memory>
#include <utility>

#include "exchange.hpp"

namespace ucshim::test {
namespace {

using SocketAddress = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

SocketAddress parse(const char* ip) {
    const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    require(getaddrinfo(ip, "13337", &hints, &found) == 0, std::string(ip) + " is no IP address");
    return {found, freeaddrinfo};
}

ucp_ep_params_t to_server(const addrinfo& address) {
    return {.field_mask = UCP_EP_PARAM_FIELD_FLAGS | UCP_EP_PARAM_FIELD_SOCK_ADDR,
            .flags = UCP_EP_PARAMS_FLAGS_CLIENT_SERVER,
            .sockaddr = {address.ai_addr, address.ai_addrlen}};
}

class Listener {
public:
    Listener(const Worker& worker, const addrinfo& address) : worker_(worker) {
        const auto on_request = [](ucp_conn_request_h request, void* self) {
            static_cast<Listener*>(self)->request_ = request;
        };
        const ucp_listener_params_t params{.field_mask = UCP_LISTENER_PARAM_FIELD_SOCK_ADDR |
                                                         UCP_LISTENER_PARAM_FIELD_CONN_HANDLER,
                                           .sockaddr = {address.ai_addr, address.ai_addrlen},
                                           .conn_handler = {on_request, this}};
        check(ucp_listener_create(worker.handle(), &params, &listener_), "ucp_listener_create");
    }
    Listener(const Listener&) = delete;
    ~Listener() { ucp_listener_destroy(listener_); }

    ucp_ep_params_t accept() {
        return {.field_mask = UCP_EP_PARAM_FIELD_CONN_REQUEST, .conn_request = next_request()};
    }
    void reject() { check(ucp_listener_reject(listener_, next_request()), "ucp_listener_reject"); }

private:
    ucp_conn_request_h next_request() {
        worker_.run_until([&] { return request_ != nullptr; });
        return std::exchange(request_, nullptr);
    }

    const Worker& worker_;
    ucp_listener_h listener_ = nullptr;
    ucp_conn_request_h request_ = nullptr;
};

bool has_ucshim() {
    return std::string_view(getenv("LD_PRELOAD") ?: "").find("libucshim") != std::string_view::npos;
}

void wait_for_failure(const Worker& worker, const Connection& connection) {
    worker.run_until([&] { return connection.failure().has_value(); });
}

/// The client closes, and the server's error handler hears of it.
void part(const Worker& worker, Connection& connection, Role role) {
    if (role == Role::client) {
        check(connection.close(), "close");
        return;
    }
    wait_for_failure(worker, connection);
    require(connection.failure() == UCS_ERR_CONNECTION_RESET, "a close was not reported as one");
}

/// Steps 3 to 5. `next_peer` gives what each new connection is made from.
void converse(Worker& worker, Role role, const std::function<ucp_ep_params_t()>& next_peer) {
    Connection first(worker, next_peer());
    Exchange(worker, first, role).run_all();
    part(worker, first, role);

    // Stock's ud_verbs can miss a wake-up, also between two stock processes.
    worker.set_sleeping(has_ucshim());
    Connection second(worker, next_peer());
    Exchange by_socket_address(worker, second, role);
    by_socket_address.run_all();

    const std::string address = by_socket_address.swap(worker.address());
    Connection third(worker,
                     {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS,
                      .address = reinterpret_cast<const ucp_address_t*>(address.data())},
                     UCP_ERR_HANDLING_MODE_NONE);
    Exchange by_worker_address(worker, third, role);
    by_worker_address.run_all();
    by_worker_address.run_atomics();
    check(third.close(), "close");
    by_socket_address.swap();
    part(worker, second, role);
}

void outlive_client(Worker& worker, Listener& listener) {
    Connection connection(worker, listener.accept());
    Exchange(worker, connection, Role::server).swap();
    // Synchronous, so it cannot end unless the client receives it. Its arrival is the client's cue.
    const std::string bulk(1 << 20, 'x');
    const ucp_request_param_t defaults{};
    const ucs_status_t status = worker.finish(
        ucp_tag_send_sync_nbx(connection.handle(), bulk.data(), bulk.size(), 2, &defaults));
    require(status != UCS_OK, "a send to a killed client succeeded");
    wait_for_failure(worker, connection);
}

void be_killed(const addrinfo& server) {
    Worker worker;
    const Connection connection(worker, to_server(server));
    Exchange(worker, connection, Role::client).swap();
    ucp_tag_recv_info_t found{};
    worker.run_until([&] { return ucp_tag_probe_nb(worker.handle(), 0, 0, 0, &found) != nullptr; });
    raise(SIGKILL);
}

/// Without the RMA feature, UCP maps memory with no remote access, and uses it for rendezvous.
void send_from_mapped_memory() {
    Worker sender(UCP_FEATURE_TAG | UCP_FEATURE_AM);
    Worker receiver(UCP_FEATURE_TAG | UCP_FEATURE_AM);
    const std::string address = receiver.address();
    const Connection connection(
        sender, {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS,
                 .address = reinterpret_cast<const ucp_address_t*>(address.data())});
    std::string sent(1 << 20, 'x');
    std::string received(sent.size(), '.');
    const ucp_mem_map_params_t mapping{
        .field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH,
        .address = sent.data(),
        .length = sent.size()};
    ucp_request_param_t mapped{.op_attr_mask = UCP_OP_ATTR_FIELD_MEMH};
    check(ucp_mem_map(sender.context(), &mapping, &mapped.memh), "ucp_mem_map");
    const ucp_request_param_t defaults{};
    void* const receiving =
        ucp_tag_recv_nbx(receiver.handle(), received.data(), received.size(), 0, 0, &defaults);
    void* const sending =
        ucp_tag_send_nbx(connection.handle(), sent.data(), sent.size(), 0, &mapped);
    require(UCS_PTR_IS_PTR(sending), "a send from mapped memory did not start");
    sender.run_until([&] {
        ucp_worker_progress(receiver.handle());
        return ucp_request_check_status(sending) != UCS_INPROGRESS;
    });
    check(sender.finish(sending), "a send from mapped memory");
    check(receiver.finish(receiving), "a receive from mapped memory");
    require(received == sent, "a message from mapped memory differs");
    ucp_mem_unmap(sender.context(), mapped.memh);
}

void run_server(const addrinfo& address) {
    Worker worker;
    Listener listener(worker, address);
    outlive_client(worker, listener);
    listener.reject();
    converse(worker, Role::server, [&] { return listener.accept(); });
    send_from_mapped_memory();
}

void run_clients(const addrinfo& server) {
    const pid_t victim = fork();
    if (victim == 0) {
        be_killed(server);
    }
    int status = 0;
    require(
        waitpid(victim, &status, 0) == victim && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL,
        "the first client failed");

    Worker worker;
    {
        const Connection unwanted(worker, to_server(server));
        wait_for_failure(worker, unwanted);
        require(unwanted.failure() == UCS_ERR_REJECTED, "a rejection was not reported as one");
    }
    converse(worker, Role::client, [&] { return to_server(server); });
}

}  // namespace
}  // namespace ucshim::test

int main(int argc, char** argv) try {
    using namespace ucshim::test;
    if (argc > 1) {
        run_clients(*parse(argv[1]));
    } else {
        run_server(*parse(getenv("LISTEN_AT") ?: "0.0.0.0"));
    }
    std::puts("ucp_peers: passed");
} catch (const std::exception& failure) {
    std::fprintf(stderr, "ucp_peers: FAILED: %s\n", failure.what());
    return 1;
}

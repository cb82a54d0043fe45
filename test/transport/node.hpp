#pragma once

#include <uct/api/uct.h>

#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "child.hpp"
#include "support/find_domain.hpp"

/// Interfaces as a user's program sees them: through UCT's C API and nothing else.
namespace ucshim::test {

/// From TEST_TRANSPORT: "udp" or "ud_verbs".
std::string transport_name();

/// Message number `index` of a stream: no two are alike, and no part fits in another place.
std::string numbered(std::size_t index, std::size_t size);

/// Sets a variable for a scope.
class Variable {
public:
    Variable(const char* name, const char* value);
    Variable(const Variable&) = delete;
    ~Variable();

private:
    const char* name_;
};

struct Addresses {
    std::array<char, 64> device{};
    std::array<char, 64> interface {};

    const uct_device_addr_t* device_address() const {
        return reinterpret_cast<const uct_device_addr_t*>(device.data());
    }
};

struct Completion : uct_completion_t {
    Completion() : uct_completion_t{on_done, 1, UCS_OK} {}

    int calls = 0;

private:
    static void on_done(uct_completion_t* self) { ++static_cast<Completion*>(self)->calls; }
};

struct Request : uct_pending_req_t {
    explicit Request(std::function<ucs_status_t()> what)
        : uct_pending_req_t{run}, action(std::move(what)) {}

    std::function<ucs_status_t()> action;

private:
    static ucs_status_t run(uct_pending_req_t* self) {
        return static_cast<Request*>(self)->action();
    }
};

/// One worker with one interface. Its handler collects the messages for id 0.
class Node {
public:
    struct Options {
        std::string device;  ///< The first, if empty.
        std::size_t headroom = 0;
        std::optional<std::size_t> alignment{};
        std::optional<std::size_t> align_offset{};
        bool handles_errors = true;
        ucs_async_mode_t async_mode = UCS_ASYNC_MODE_THREAD_SPINLOCK;
        ucs_thread_mode_t thread_mode = UCS_THREAD_MODE_SINGLE;
        /// Another node, whose worker this one shares.
        const Node* beside = nullptr;
    };
    using Handler = std::function<ucs_status_t(char* data, std::size_t size, unsigned flags)>;

    Node() : Node(Options{}) {}
    explicit Node(const Options& options);
    Node(const Node&) = delete;
    ~Node();

    void close();
    void on(std::uint8_t id, Handler handler, unsigned flags = 0);
    Addresses addresses() const;
    /// Without an address, it makes an endpoint for `pair`.
    uct_ep_h connect(const Addresses* peer);
    uct_ep_h connect(const Node& peer);
    unsigned progress() const { return uct_worker_progress(worker); }
    uct_mem_h register_memory(std::string& memory);

    ucs_async_context_t* async = nullptr;
    uct_worker_h worker = nullptr;
    uct_component_h component = nullptr;
    uct_md_h domain = nullptr;
    uct_iface_h interface = nullptr;
    uct_iface_attr_t attributes{};
    std::vector<std::string> received;
    std::vector<std::pair<uct_ep_h, ucs_status_t>> errors;
    std::function<void(uct_ep_h)> on_error;

private:
    void release();

    const bool owns_worker_;
    std::array<Handler, UCT_AM_ID_MAX> handlers_;
    std::vector<uct_mem_h> registrations_;
};

using Nodes = std::vector<const Node*>;

/// Progresses the nodes, or just waits if there are none. Throws after a minute.
void run_until(const Nodes& nodes, const std::function<bool()>& done);

/// Connects `endpoint` to `other`, which belongs to `peer`.
ucs_status_t pair(uct_ep_h endpoint, const Node& peer, uct_ep_h other);
ucs_status_t try_send(uct_ep_h endpoint, const std::string& message, std::uint8_t id = 0);
/// Progresses the nodes for as long as there is no room.
void send(const Nodes& nodes, uct_ep_h endpoint, const std::string& message, std::uint8_t id = 0);
void flush(const Nodes& nodes, uct_ep_h endpoint);
/// Sends until the endpoint refuses, and returns how many were taken.
std::size_t fill_window(uct_ep_h endpoint, std::size_t size, std::size_t first_index = 0);
/// Fills the window until the request is queued. Returns how many messages are ahead of it.
std::size_t queue_behind_full_window(uct_ep_h endpoint, Request& request);
/// Whether the messages are `numbered` from 0, each of this size.
bool is_stream(const std::vector<std::string>& messages, std::size_t size);

}  // namespace ucshim::test

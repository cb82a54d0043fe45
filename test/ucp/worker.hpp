#pragma once

#include <ucp/api/ucp.h>

#include <deque>
#include <functional>
#include <optional>
#include <string>

/// Stock UCP as an application uses it. Every failure throws.
namespace ucshim::test {

void require(bool holds, const std::string& what);
void check(ucs_status_t status, const std::string& what);

/// A context and its one worker.
class Worker {
public:
    static constexpr unsigned message_id = 7;

    static constexpr std::uint64_t every_feature =
        UCP_FEATURE_TAG | UCP_FEATURE_STREAM | UCP_FEATURE_AM | UCP_FEATURE_RMA |
        UCP_FEATURE_AMO32 | UCP_FEATURE_AMO64 | UCP_FEATURE_WAKEUP;

    /// `features` include active messages.
    explicit Worker(std::uint64_t features = every_feature);
    Worker(const Worker&) = delete;
    ~Worker();

    ucp_context_h context() const { return context_; }
    ucp_worker_h handle() const { return worker_; }
    std::string address() const;

    /// From now on, waiting sleeps on the worker's descriptor, or polls.
    void set_sleeping(bool sleeps) { sleeps_ = sleeps; }
    void run_until(const std::function<bool()>& done) const;
    /// Waits for what a `_nbx` call has returned.
    ucs_status_t finish(ucs_status_ptr_t request) const;

    /// Waits for the next active message, and returns its header followed by its data.
    std::string receive_active_message();

private:
    struct ActiveMessage {
        std::string bytes;
        std::size_t header_size;
        /// Set if the data has yet to be fetched.
        void* rendezvous;
    };

    static ucs_status_t on_message(void* self, const void* header, std::size_t header_size,
                                   void* data, std::size_t size, const ucp_am_recv_param_t*);

    ucp_context_h context_ = nullptr;
    ucp_worker_h worker_ = nullptr;
    bool sleeps_ = false;
    std::deque<ActiveMessage> messages_;
};

/// An endpoint. By default it handles the failure of its peer.
class Connection {
public:
    /// `params` need only say whom to connect to.
    Connection(Worker& worker, ucp_ep_params_t params,
               ucp_err_handling_mode_t mode = UCP_ERR_HANDLING_MODE_PEER);
    Connection(const Connection&) = delete;
    /// Closes it by force, unless `close` came first.
    ~Connection();

    ucp_ep_h handle() const { return endpoint_; }
    /// What the error handler was told.
    std::optional<ucs_status_t> failure() const { return failure_; }
    ucs_status_t close(unsigned flags = 0);

private:
    Worker& worker_;
    ucp_ep_h endpoint_ = nullptr;
    std::optional<ucs_status_t> failure_;
};

}  // namespace ucshim::test

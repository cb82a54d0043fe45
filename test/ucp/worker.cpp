#include "worker.hpp"

#include <sched.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <utility>

namespace ucshim::test {

void require(bool holds, const std::string& what) {
    if (!holds) {
        throw std::runtime_error(what);
    }
}

void check(ucs_status_t status, const std::string& what) {
    require(status == UCS_OK, what + ": " + ucs_status_string(status));
}

Worker::Worker(std::uint64_t features) {
    const ucp_params_t params{.field_mask = UCP_PARAM_FIELD_FEATURES, .features = features};
    check(ucp_init(&params, nullptr, &context_), "ucp_init");
    const ucp_worker_params_t defaults{};
    check(ucp_worker_create(context_, &defaults, &worker_), "ucp_worker_create");
    const ucp_am_handler_param_t handler{.field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID |
                                                       UCP_AM_HANDLER_PARAM_FIELD_CB |
                                                       UCP_AM_HANDLER_PARAM_FIELD_ARG,
                                         .id = message_id,
                                         .cb = on_message,
                                         .arg = this};
    check(ucp_worker_set_am_recv_handler(worker_, &handler), "set the message handler");
}

Worker::~Worker() {
    ucp_worker_destroy(worker_);
    ucp_cleanup(context_);
}

std::string Worker::address() const {
    ucp_address_t* packed = nullptr;
    std::size_t size = 0;
    check(ucp_worker_get_address(worker_, &packed, &size), "ucp_worker_get_address");
    std::string address(reinterpret_cast<char*>(packed), size);
    ucp_worker_release_address(worker_, packed);
    return address;
}

// Sleep has no time limit, so a lost wake-up hangs the job.
void Worker::run_until(const std::function<bool()>& done) const {
    while (!done()) {
        if (ucp_worker_progress(worker_) != 0 || done()) {
            continue;
        }
        if (sleeps_) {
            check(ucp_worker_wait(worker_), "ucp_worker_wait");
        } else {
            sched_yield();
        }
    }
}

ucs_status_t Worker::finish(ucs_status_ptr_t request) const {
    if (!UCS_PTR_IS_PTR(request)) {
        return UCS_PTR_STATUS(request);
    }
    run_until([&] { return ucp_request_check_status(request) != UCS_INPROGRESS; });
    const ucs_status_t status = ucp_request_check_status(request);
    ucp_request_free(request);
    return status;
}

ucs_status_t Worker::on_message(void* self, const void* header, std::size_t header_size, void* data,
                                std::size_t size, const ucp_am_recv_param_t* param) {
    const bool is_rendezvous = (param->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV) != 0;
    std::string bytes(static_cast<const char*>(header), header_size);
    bytes += is_rendezvous ? std::string(size, '\0') : std::string(static_cast<char*>(data), size);
    static_cast<Worker*>(self)->messages_.push_back(
        {std::move(bytes), header_size, is_rendezvous ? data : nullptr});
    return is_rendezvous ? UCS_INPROGRESS : UCS_OK;
}

std::string Worker::receive_active_message() {
    run_until([&] { return !messages_.empty(); });
    ActiveMessage message = std::move(messages_.front());
    messages_.pop_front();
    if (message.rendezvous != nullptr) {
        const ucp_request_param_t defaults{};
        check(finish(ucp_am_recv_data_nbx(worker_, message.rendezvous,
                                          &message.bytes[message.header_size],
                                          message.bytes.size() - message.header_size, &defaults)),
              "fetch an active message");
    }
    return message.bytes;
}

Connection::Connection(Worker& worker, ucp_ep_params_t params, ucp_err_handling_mode_t mode)
    : worker_(worker) {
    params.field_mask |= UCP_EP_PARAM_FIELD_ERR_HANDLER | UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE;
    params.err_mode = mode;
    params.err_handler = {[](void* self, ucp_ep_h, ucs_status_t status) {
                              static_cast<Connection*>(self)->failure_ = status;
                          },
                          this};
    check(ucp_ep_create(worker.handle(), &params, &endpoint_), "ucp_ep_create");
}

Connection::~Connection() {
    try {
        if (endpoint_ != nullptr) {
            close(UCP_EP_CLOSE_FLAG_FORCE);
        }
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "cannot close an endpoint: %s\n", failure.what());
        std::abort();
    }
}

ucs_status_t Connection::close(unsigned flags) {
    const ucp_request_param_t param{.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS, .flags = flags};
    return worker_.finish(ucp_ep_close_nbx(std::exchange(endpoint_, nullptr), &param));
}

}  // namespace ucshim::test

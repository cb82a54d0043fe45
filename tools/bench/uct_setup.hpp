#pragma once

#include <uct/api/uct.h>

#include "../../test/support/find_domain.hpp"
#include "sample.hpp"

namespace bench {

inline void check(ucs_status_t status, const char* what) {
    if (status != UCS_OK) {
        die(std::string("cannot ") + what + ": " + ucs_status_string(status));
    }
}

/// A UCT worker, with the domain and the interfaces of one transport and device.
class UctWorker {
public:
    UctWorker(const char* transport, const char* device) : transport_(transport), device_(device) {
        check(ucs_async_context_create(UCS_ASYNC_MODE_THREAD_SPINLOCK, &async_),
              "create a context");
        check(uct_worker_create(async_, UCS_THREAD_MODE_SINGLE, &worker_), "create a worker");
        domain_ = ucshim::test::open_domain(transport, device).domain;
    }
    UctWorker(const UctWorker&) = delete;
    UctWorker& operator=(const UctWorker&) = delete;

    ~UctWorker() {
        std::ranges::for_each(interfaces_, uct_iface_close);
        uct_md_close(domain_);
        uct_worker_destroy(worker_);
        ucs_async_context_destroy(async_);
    }

    uct_iface_h open_interface() {
        uct_iface_config_t* config = nullptr;
        check(uct_md_iface_config_read(domain_, transport_, nullptr, nullptr, &config),
              "read settings");
        const uct_iface_params_t params{
            .field_mask = UCT_IFACE_PARAM_FIELD_OPEN_MODE | UCT_IFACE_PARAM_FIELD_DEVICE,
            .open_mode = UCT_IFACE_OPEN_MODE_DEVICE,
            .mode = {.device = {.tl_name = transport_, .dev_name = device_}}};
        uct_iface_h interface = nullptr;
        check(uct_iface_open(domain_, worker_, &params, config, &interface), "open the interface");
        uct_config_release(config);
        uct_iface_progress_enable(interface, UCT_PROGRESS_SEND | UCT_PROGRESS_RECV);
        return interfaces_.emplace_back(interface);
    }

    void progress() { uct_worker_progress(worker_); }

private:
    const char* transport_;
    const char* device_;
    ucs_async_context_t* async_ = nullptr;
    uct_worker_h worker_ = nullptr;
    uct_md_h domain_ = nullptr;
    std::vector<uct_iface_h> interfaces_;
};

}  // namespace bench

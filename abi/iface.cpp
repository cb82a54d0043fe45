// Interfaces. Most calls on ours go through its table of operations, as stock's would.

#include "base/text.hpp"
#include "dispatch.hpp"
#include "stock/layouts.hpp"
#include "stock/variables.hpp"
#include "transport/config.hpp"
#include "transport/idle_interface.hpp"
#include "transport/interface.hpp"
#include "transport/memory_domain.hpp"
#include "transport/operations.hpp"
#include "v2.hpp"

using namespace ucshim;
using transport::Interface;
using transport::UcpInterfaces;

/// Calls the operation that `uct_<operation>` stands for.
#define UCSHIM_IFACE_CALL(operation, iface, ...)                                       \
    (Interface::from(iface) != nullptr                                                 \
         ? transport::operations_of(iface).operation(iface __VA_OPT__(, ) __VA_ARGS__) \
         : UCSHIM_FORWARD(uct_##operation, iface __VA_OPT__(, ) __VA_ARGS__))

namespace {

bool is_stocks(uct_iface_h iface) {
    return Interface::from(iface) == nullptr && !transport::is_idle_interface(iface);
}

}  // namespace

extern "C" {

ucs_status_t uct_iface_open(uct_md_h md, uct_worker_h worker, const uct_iface_params_t* params,
                            const uct_iface_config_t* config, uct_iface_h* iface_p) {
    if (stock::passes_through()) {
        return UCSHIM_FORWARD(uct_iface_open, md, worker, params, config, iface_p);
    }
    const auto open = [&](const UcpInterfaces::Entries* others) {
        auto* ours = transport::MemoryDomain::from(md);
        if (ours == nullptr) {
            return UCSHIM_FORWARD(uct_iface_open, md, worker, params, config, iface_p);
        }
        const auto* given = transport::Config::from(config);
        *iface_p = ours->open_interface(
            worker, *params,
            given != nullptr ? given->settings() : stock::read_configuration().settings(), others);
        return UCS_OK;
    };
    return guard([&] { return UcpInterfaces::instance().open(worker, *params, *iface_p, open); });
}

void uct_iface_close(uct_iface_h iface) {
    guard([&] { UcpInterfaces::instance().forget(iface); });
    return UCSHIM_IFACE_CALL(iface_close, iface);
}

ucs_status_t uct_iface_query(uct_iface_h iface, uct_iface_attr_t* iface_attr) {
    return UCSHIM_IFACE_CALL(iface_query, iface, iface_attr);
}

ucs_status_t uct_iface_query_v2(uct_iface_h iface, void* iface_attr) {
    if (is_stocks(iface)) {
        return UCSHIM_FORWARD(uct_iface_query_v2, iface, iface_attr);
    }
    stock::clear_interface_attributes(iface_attr);
    return UCS_OK;
}

ucs_status_t uct_base_iface_estimate_perf(uct_iface_h iface, void* perf_attr);

/// Stock's generic estimate knows its own layout, and needs nothing but `iface_query`.
ucs_status_t uct_iface_estimate_perf(uct_iface_h iface, void* perf_attr) {
    if (const Interface* const ours = Interface::from(iface); ours != nullptr && ours->has_rma()) {
        transport::Estimates estimates = ours->estimate(perf_attr);
        return UCSHIM_FORWARD(uct_base_iface_estimate_perf, &estimates, perf_attr);
    }
    return is_stocks(iface) ? UCSHIM_FORWARD(uct_iface_estimate_perf, iface, perf_attr)
                            : UCSHIM_FORWARD(uct_base_iface_estimate_perf, iface, perf_attr);
}

ucs_status_t uct_iface_get_device_address(uct_iface_h iface, uct_device_addr_t* addr) {
    return UCSHIM_IFACE_CALL(iface_get_device_address, iface, addr);
}

ucs_status_t uct_iface_get_address(uct_iface_h iface, uct_iface_addr_t* addr) {
    return UCSHIM_IFACE_CALL(iface_get_address, iface, addr);
}

int uct_iface_is_reachable(uct_iface_h iface, const uct_device_addr_t* dev_addr,
                           const uct_iface_addr_t* iface_addr) {
    return UCSHIM_IFACE_CALL(iface_is_reachable, iface, dev_addr, iface_addr);
}

int uct_iface_is_reachable_v2(uct_iface_h iface, const abi::ReachableParams* params) {
    Interface* ours = Interface::from(iface);
    if (ours == nullptr) {
        return is_stocks(iface) ? UCSHIM_FORWARD(uct_iface_is_reachable_v2, iface, params) : 0;
    }
    const auto verdict = ours->addresses().check_reachable(
        {.device = {params->device_addr(), params->device_addr_length()},
         .interface = {params->iface_addr(), params->iface_addr_length()}},
        params->scope() == abi::ReachableParams::Scope::same_device);
    if (params->info_string() != nullptr) {
        copy_text({params->info_string(), params->info_string_length()},
                  verdict ? std::string_view() : verdict.error().message);
    }
    return verdict ? 1 : 0;
}

ucs_status_t uct_iface_event_fd_get(uct_iface_h iface, int* fd_p) {
    return UCSHIM_IFACE_CALL(iface_event_fd_get, iface, fd_p);
}

ucs_status_t uct_iface_event_arm(uct_iface_h iface, unsigned events) {
    return UCSHIM_IFACE_CALL(iface_event_arm, iface, events);
}

ucs_status_t uct_iface_set_am_handler(uct_iface_h iface, uint8_t id, uct_am_callback_t cb,
                                      void* arg, uint32_t flags) {
    if (Interface* ours = Interface::from(iface)) {
        return status_of([&] { ours->set_handler(id, cb, arg, flags); });
    }
    return is_stocks(iface) ? UCSHIM_FORWARD(uct_iface_set_am_handler, iface, id, cb, arg, flags)
                            : UCS_OK;
}

ucs_status_t uct_iface_set_am_tracer(uct_iface_h iface, uct_am_tracer_t tracer, void* arg) {
    if (Interface* ours = Interface::from(iface)) {
        return status_of([&] { ours->set_tracer(tracer, arg); });
    }
    return is_stocks(iface) ? UCSHIM_FORWARD(uct_iface_set_am_tracer, iface, tracer, arg) : UCS_OK;
}

}  // extern "C"

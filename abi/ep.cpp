// Endpoints. Sending is inline code in the caller, and never passes through here.

#include "dispatch.hpp"
#include "transport/endpoint.hpp"
#include "transport/interface.hpp"
#include "transport/operations.hpp"
#include "transport/tcp_first.hpp"
#include "v2.hpp"

using namespace ucshim;
using transport::Endpoint;

/// Calls the operation that `uct_<operation>` stands for.
#define UCSHIM_EP_CALL(operation, ep, ...)                                                \
    (Endpoint::from(ep) != nullptr                                                        \
         ? transport::operations_of((ep)->iface).operation(ep __VA_OPT__(, ) __VA_ARGS__) \
         : UCSHIM_FORWARD(uct_##operation, ep __VA_OPT__(, ) __VA_ARGS__))

extern "C" {

ucs_status_t uct_ep_create(const uct_ep_params_t* params, uct_ep_h* ep_p) {
    const bool is_ours = (params->field_mask & UCT_EP_PARAM_FIELD_IFACE) != 0 &&
                         transport::Interface::from(params->iface) != nullptr;
    if (is_ours) {
        return transport::operations_of(params->iface).ep_create(params, ep_p);
    }
    const auto create = [&] { return UCSHIM_FORWARD(uct_ep_create, params, ep_p); };
    return stock::passes_through()
               ? create()
               : guard([&] { return transport::tcp_first::create_endpoint(*params, create); });
}

void uct_ep_destroy(uct_ep_h ep) {
    return UCSHIM_EP_CALL(ep_destroy, ep);
}

ucs_status_t uct_ep_get_address(uct_ep_h ep, uct_ep_addr_t* addr) {
    return UCSHIM_EP_CALL(ep_get_address, ep, addr);
}

ucs_status_t uct_ep_connect_to_ep(uct_ep_h ep, const uct_device_addr_t* dev_addr,
                                  const uct_ep_addr_t* ep_addr) {
    return UCSHIM_EP_CALL(ep_connect_to_ep, ep, dev_addr, ep_addr);
}

ucs_status_t uct_ep_connect_to_ep_v2(uct_ep_h ep, const uct_device_addr_t* dev_addr,
                                     const uct_ep_addr_t* ep_addr, const abi::PairParams* params) {
    const Endpoint* ours = Endpoint::from(ep);
    if (ours == nullptr) {
        return UCSHIM_FORWARD(uct_ep_connect_to_ep_v2, ep, dev_addr, ep_addr, params);
    }
    return guard([&] {
        // The table's operation takes no lengths, so they are checked first.
        ours->interface().addresses().read({.device = {dev_addr, params->device_addr_length()},
                                            .endpoint = {ep_addr, params->ep_addr_length()}});
        return uct_ep_connect_to_ep(ep, dev_addr, ep_addr);
    });
}

int uct_ep_is_connected(uct_ep_h ep, const abi::ConnectedParams* params) {
    const Endpoint* ours = Endpoint::from(ep);
    if (ours == nullptr) {
        return UCSHIM_FORWARD(uct_ep_is_connected, ep, params);
    }
    const auto is_connected = [&] {
        return ours->is_connected_to(params->device_addr(), params->iface_addr(),
                                     params->ep_addr());
    };
    return attempt(is_connected).value_or(false) ? 1 : 0;
}

ucs_status_t uct_ep_check(uct_ep_h ep, unsigned flags, uct_completion_t* comp) {
    return UCSHIM_EP_CALL(ep_check, ep, flags, comp);
}

}  // extern "C"

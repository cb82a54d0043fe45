#include "transport/tcp_first.hpp"

#include <sys/socket.h>

#include <array>
#include <atomic>

#include "stock/library.hpp"
#include "transport/modules.hpp"
#include "transport/ucp_interfaces.hpp"

namespace ucshim::transport::tcp_first {
namespace {

constinit std::atomic<uct_cm_ep_resolve_callback_t> ucp_on_resolved = nullptr;

/// Stock's tcp uses one IP family on a device, and tells it in the second byte of its address.
int family_of(uct_iface_h tcp) {
    std::array<std::uint8_t, UINT8_MAX> address{};  // UCP carries no longer one.
    UCSHIM_STOCK(uct, uct_iface_get_device_address)
    (tcp, reinterpret_cast<uct_device_addr_t*>(address.data()));
    return address[1];
}

/// Where a device has both transports, leaves the name to the one that should make contact.
void blank_names(const UcpInterfaces::Entries& interfaces, int server_family) {
    for (const auto& [tcp_handle, tcp] : interfaces) {
        for (const auto& [udp_handle, udp] : interfaces) {
            if (tcp.transport == "tcp" && udp.transport == udp_module.transport &&
                tcp.worker == udp.worker && tcp.device == udp.device) {
                *(family_of(tcp_handle) == server_family ? udp : tcp).listed_name = '\0';
            }
        }
    }
}

void restore_names(const UcpInterfaces::Entries& interfaces) {
    for (const auto& [handle, interface] : interfaces) {
        if (*interface.listed_name == '\0') {
            *interface.listed_name = *interface.device.c_str();
        }
    }
}

template <int server_family>
ucs_status_t on_resolved(void* endpoint, const uct_cm_ep_resolve_args* arguments) {
    return UcpInterfaces::instance().with_entries([&](const UcpInterfaces::Entries& interfaces) {
        blank_names(interfaces, server_family);
        const ucs_status_t status = ucp_on_resolved.load()(endpoint, arguments);
        restore_names(interfaces);
        return status;
    });
}

}  // namespace

ucs_status_t create_endpoint(const uct_ep_params_t& params,
                             const std::function<ucs_status_t()>& create) {
    constexpr std::uint64_t client_fields =
        UCT_EP_PARAM_FIELD_CM_RESOLVE_CB | UCT_EP_PARAM_FIELD_SOCKADDR;
    if ((params.field_mask & client_fields) != client_fields ||
        !is_in_ucp(reinterpret_cast<const void*>(params.cm_resolve_cb))) {
        return create();
    }
    ucp_on_resolved = params.cm_resolve_cb;
    // In place, since only UCP knows how long the struct is. It is on UCP's stack.
    auto& callback = const_cast<uct_ep_params_t&>(params).cm_resolve_cb;
    callback =
        params.sockaddr->addr->sa_family == AF_INET ? on_resolved<AF_INET> : on_resolved<AF_INET6>;
    const ucs_status_t status = create();
    callback = ucp_on_resolved;
    return status;
}

}  // namespace ucshim::transport::tcp_first

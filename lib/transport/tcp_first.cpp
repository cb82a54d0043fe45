#include "transport/tcp_first.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "base/page.hpp"
#include "stock/library.hpp"
#include "transport/modules.hpp"

namespace ucshim::transport::tcp_first {
namespace {

/// One that UCP has opened, on udp or on stock's tcp.
struct OpenInterface {
    uct_worker_h worker;
    bool is_udp;
    std::string device;
    /// UCP's own copy of `device`.
    char* listed_name;
};

/// Stock's tcp uses one IP family on a device, and tells it in the second byte of its address.
int family_of(uct_iface_h tcp) {
    std::array<std::uint8_t, UINT8_MAX> address{};  // UCP carries no longer one.
    UCSHIM_STOCK(uct, uct_iface_get_device_address)
    (tcp, reinterpret_cast<uct_device_addr_t*>(address.data()));
    return address[1];
}

/// Never destroyed: stock's destructors may call us after ours have run.
struct alignas(own_pages) State {
    static State& instance() {
        static State& state = []() -> State& {
            // A child starts afresh: another thread may have had the lock.
            pthread_atfork(nullptr, nullptr, [] { std::construct_at(&instance()); });
            return *new State;
        }();
        return state;
    }

    /// Where a device has both transports, leaves the name to the one that should make contact.
    void blank_names(int server_family) const {
        for (const auto& [tcp_handle, tcp] : interfaces) {
            for (const auto& [udp_handle, udp] : interfaces) {
                if (!tcp.is_udp && udp.is_udp && tcp.worker == udp.worker &&
                    tcp.device == udp.device) {
                    *(family_of(tcp_handle) == server_family ? udp : tcp).listed_name = '\0';
                }
            }
        }
    }

    void restore_names() const {
        for (const auto& [handle, interface] : interfaces) {
            if (*interface.listed_name == '\0') {
                *interface.listed_name = interface.device.front();
            }
        }
    }

    /// Held while names are blank, and while an interface that is being opened reads its own.
    std::mutex mutex;
    std::map<uct_iface_h, OpenInterface> interfaces;
    std::atomic<uct_cm_ep_resolve_callback_t> ucp_on_resolved = nullptr;
};

bool is_in_ucp(auto* function) {
    const auto object_of = [](const void* address) {
        Dl_info object{};
        return dladdr(address, &object) != 0 ? object.dli_fbase : nullptr;
    };
    const void* const ucp = object_of(stock::find_symbol(stock::Library::ucp, "ucp_get_version"));
    return ucp != nullptr && ucp == object_of(reinterpret_cast<const void*>(function));
}

/// Empty unless the interface is opened on a device.
std::string_view transport_of(const uct_iface_params_t& params) {
    const bool is_on_device = (params.field_mask & UCT_IFACE_PARAM_FIELD_OPEN_MODE) != 0 &&
                              (params.field_mask & UCT_IFACE_PARAM_FIELD_DEVICE) != 0 &&
                              (params.open_mode & UCT_IFACE_OPEN_MODE_DEVICE) != 0;
    return is_on_device ? params.mode.device.tl_name ?: "" : "";
}

bool is_opened_by_ucp(const uct_iface_params_t& params) {
    return (params.field_mask & UCT_IFACE_PARAM_FIELD_ERR_HANDLER) != 0 &&
           is_in_ucp(params.err_handler);
}

template <int server_family>
ucs_status_t on_resolved(void* endpoint, const uct_cm_ep_resolve_args* arguments) {
    State& state = State::instance();
    const std::lock_guard lock(state.mutex);
    state.blank_names(server_family);
    const ucs_status_t status = state.ucp_on_resolved.load()(endpoint, arguments);
    state.restore_names();
    return status;
}

}  // namespace

ucs_status_t open_interface(uct_worker_h worker, const uct_iface_params_t& params,
                            const uct_iface_h& opened, const Call& open) {
    const std::string_view transport = transport_of(params);
    const bool is_udp = transport == udp_module.transport;
    if ((!is_udp && transport != "tcp") || !is_opened_by_ucp(params)) {
        return open();
    }
    State& state = State::instance();
    const std::lock_guard lock(state.mutex);
    const ucs_status_t status = open();
    if (status == UCS_OK) {
        const char* const name = params.mode.device.dev_name;
        // Without memory for the record, the interface still works.
        (void)attempt([&] {
            state.interfaces[opened] = {worker, is_udp, name, const_cast<char*>(name)};
        });
    }
    return status;
}

void forget_interface(uct_iface_h interface) {
    State& state = State::instance();
    const std::lock_guard lock(state.mutex);
    state.interfaces.erase(interface);
}

ucs_status_t create_endpoint(const uct_ep_params_t& params, const Call& create) {
    constexpr std::uint64_t client_fields =
        UCT_EP_PARAM_FIELD_CM_RESOLVE_CB | UCT_EP_PARAM_FIELD_SOCKADDR;
    if ((params.field_mask & client_fields) != client_fields || !is_in_ucp(params.cm_resolve_cb)) {
        return create();
    }
    State& state = State::instance();
    state.ucp_on_resolved = params.cm_resolve_cb;
    // In place, since only UCP knows how long the struct is. It is on UCP's stack.
    auto& callback = const_cast<uct_ep_params_t&>(params).cm_resolve_cb;
    callback =
        params.sockaddr->addr->sa_family == AF_INET ? on_resolved<AF_INET> : on_resolved<AF_INET6>;
    const ucs_status_t status = create();
    callback = state.ucp_on_resolved;
    return status;
}

}  // namespace ucshim::transport::tcp_first

#include "transport/ucp_interfaces.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <memory>

#include "stock/library.hpp"
#include "transport/idle_interface.hpp"
#include "transport/modules.hpp"

namespace ucshim::transport {

bool is_in_ucp(const void* function) {
    const auto object_of = [](const void* address) {
        Dl_info object{};
        return dladdr(address, &object) != 0 ? object.dli_fbase : nullptr;
    };
    const void* const ucp = object_of(stock::find_symbol(stock::Library::ucp, "ucp_get_version"));
    return ucp != nullptr && ucp == object_of(function);
}

namespace {

bool is_opened_by_ucp(const uct_iface_params_t& params) {
    constexpr std::uint64_t fields = UCT_IFACE_PARAM_FIELD_OPEN_MODE |
                                     UCT_IFACE_PARAM_FIELD_DEVICE |
                                     UCT_IFACE_PARAM_FIELD_ERR_HANDLER;
    return (params.field_mask & fields) == fields &&
           (params.open_mode & UCT_IFACE_OPEN_MODE_DEVICE) != 0 &&
           is_in_ucp(reinterpret_cast<const void*>(params.err_handler));
}

}  // namespace

UcpInterfaces& UcpInterfaces::instance() {
    static UcpInterfaces& interfaces = []() -> UcpInterfaces& {
        // A child starts afresh: another thread may have had the lock.
        pthread_atfork(nullptr, nullptr, [] { std::construct_at(&instance()); });
        return *new UcpInterfaces;
    }();
    return interfaces;
}

ucs_status_t UcpInterfaces::open(uct_worker_h worker, const uct_iface_params_t& params,
                                 const uct_iface_h& opened,
                                 const std::function<ucs_status_t(const Entries*)>& open) {
    if (!is_opened_by_ucp(params)) {
        return open(nullptr);
    }
    // Opening reads the device's name, which tcp_first may be blanking for these two.
    const std::string_view transport = params.mode.device.tl_name;
    const bool takes_turns = transport == udp_module.transport || transport == "tcp";
    std::unique_lock lock =
        takes_turns ? std::unique_lock(mutex_) : std::unique_lock(mutex_, std::defer_lock);
    const ucs_status_t status = open(takes_turns ? &entries_ : nullptr);
    if (status == UCS_OK && !is_idle_interface(opened)) {
        if (!takes_turns) {
            lock.lock();
        }
        const char* const name = params.mode.device.dev_name;
        // Without memory for the record, the interface still works.
        (void)attempt([&] {
            entries_[opened] = {worker, std::string(transport), name, const_cast<char*>(name)};
        });
    }
    return status;
}

void UcpInterfaces::forget(uct_iface_h interface) {
    const std::lock_guard lock(mutex_);
    entries_.erase(interface);
}

}  // namespace ucshim::transport

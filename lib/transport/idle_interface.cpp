#include "transport/idle_interface.hpp"

#include "stock/old_abi.hpp"
#include "transport/operations.hpp"

namespace ucshim::transport {
namespace {

uct_iface_t make_idle() {
    uct_iface_ops_t ops = refusing_operations();
    ops.iface_query = [](uct_iface_h, uct_iface_attr_t* attributes) {
        // UCP insists on some way to connect.
        *attributes = {.cap = {.flags = UCT_IFACE_FLAG_CONNECT_TO_IFACE},
                       .bandwidth = {.shared = 1},
                       .dev_num_paths = 1};
        return UCS_OK;
    };
    ops.iface_flush = [](uct_iface_h, unsigned, uct_completion_t*) { return UCS_OK; };
    ops.iface_fence = [](uct_iface_h, unsigned) { return UCS_OK; };
    ops.iface_get_device_address = [](uct_iface_h, uct_device_addr_t*) { return UCS_OK; };
    ops.iface_get_address = [](uct_iface_h, uct_iface_addr_t*) { return UCS_OK; };
    ops.iface_is_reachable = [](uct_iface_h, const uct_device_addr_t*, const uct_iface_addr_t*) {
        return 0;
    };
    ops.iface_progress = [](uct_iface_h) { return 0U; };
    ops.iface_progress_enable = ops.iface_progress_disable = [](uct_iface_h, unsigned) {};
    ops.iface_event_fd_get = [](uct_iface_h, int*) { return UCS_ERR_UNSUPPORTED; };
    ops.iface_close = [](uct_iface_h) {};
    return {stock::to_stock_layout(ops)};
}

uct_iface_t shared_interface;

}  // namespace

uct_iface_h idle_interface() {
    [[maybe_unused]] static const bool is_made = (shared_interface = make_idle(), true);
    return &shared_interface;
}

bool is_idle_interface(uct_iface_h handle) {
    return handle == &shared_interface;
}

}  // namespace ucshim::transport

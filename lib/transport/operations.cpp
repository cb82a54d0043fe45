#include "transport/operations.hpp"

#include "base/guard.hpp"
#include "stock/old_abi.hpp"
#include "transport/interface.hpp"

namespace ucshim::transport {
namespace {

Interface& ours(uct_iface_h handle) {
    return *static_cast<Interface*>(handle);
}

Endpoint& ours(uct_ep_h handle) {
    return *static_cast<Endpoint*>(handle);
}

/// Stands in for an operation of any signature.
struct Unsupported {
    template <class Return, class... Args>
    using Function = Return (*)(Args...);

    template <class Return, class... Args>
    operator Function<Return, Args...>() const {
        return [](Args...) {
            if constexpr (std::is_pointer_v<Return>) {
                return UCS_STATUS_PTR(UCS_ERR_UNSUPPORTED);
            } else {
                return static_cast<Return>(UCS_ERR_UNSUPPORTED);
            }
        };
    }
};

void refuse_all(auto&... operation) {
    ((operation = Unsupported{}), ...);
}

void add_unsupported(uct_iface_ops_t& ops) {
    refuse_all(ops.ep_get_short, ops.ep_atomic_cswap64, ops.ep_atomic_cswap32, ops.ep_atomic32_post,
               ops.ep_atomic64_post, ops.ep_atomic32_fetch, ops.ep_atomic64_fetch,
               ops.ep_tag_eager_short, ops.ep_tag_eager_bcopy, ops.ep_tag_eager_zcopy,
               ops.ep_tag_rndv_zcopy, ops.ep_tag_rndv_cancel, ops.ep_tag_rndv_request,
               ops.iface_tag_recv_zcopy, ops.iface_tag_recv_cancel, ops.ep_connect,
               ops.ep_disconnect, ops.cm_ep_conn_notify, ops.iface_accept, ops.iface_reject);
}

void add_sending(uct_iface_ops_t& ops) {
    ops.ep_am_short = [](uct_ep_h ep, std::uint8_t id, std::uint64_t header, const void* payload,
                         unsigned length) {
        return guard([&] { return ours(ep).am_short(id, header, bytes_at(payload, length)); });
    };
    ops.ep_am_short_iov = [](uct_ep_h ep, std::uint8_t id, const uct_iov_t* iov,
                             std::size_t count) {
        return guard([&] { return ours(ep).am_short_iov(id, {iov, count}); });
    };
    ops.ep_am_bcopy = [](uct_ep_h ep, std::uint8_t id, uct_pack_callback_t pack, void* argument,
                         unsigned /*flags*/) {
        return guard([&] { return ours(ep).am_bcopy(id, pack, argument); });
    };
    ops.ep_am_zcopy = [](uct_ep_h ep, std::uint8_t id, const void* header, unsigned header_length,
                         const uct_iov_t* iov, std::size_t count, unsigned /*flags*/,
                         uct_completion_t* completion) {
        return guard([&] {
            return ours(ep).am_zcopy(id, bytes_at(header, header_length), {iov, count}, completion);
        });
    };
    ops.ep_pending_add = [](uct_ep_h ep, uct_pending_req_t* request, unsigned flags) {
        return ours(ep).pending_add(*request, flags);
    };
    ops.ep_pending_purge = [](uct_ep_h ep, uct_pending_purge_callback_t callback, void* argument) {
        ours(ep).pending_purge(callback, argument);
    };
    ops.ep_flush = [](uct_ep_h ep, unsigned flags, uct_completion_t* completion) {
        return guard([&] { return ours(ep).flush(flags, completion); });
    };
    ops.iface_flush = [](uct_iface_h iface, unsigned /*flags*/, uct_completion_t* completion) {
        return guard([&] { return ours(iface).flush(completion); });
    };
    ops.ep_fence = [](uct_ep_h ep, unsigned) { return status_of([&] { ours(ep).fence(); }); };
    ops.iface_fence = [](uct_iface_h iface, unsigned) {
        return status_of([&] { ours(iface).fence(); });
    };
}

void add_rma(uct_iface_ops_t& ops) {
    ops.ep_put_short = [](uct_ep_h ep, const void* data, unsigned length, std::uint64_t address,
                          uct_rkey_t key) {
        return guard([&] {
            return ours(ep).put_short(bytes_at(data, length), {rma::Key{key}, address});
        });
    };
    ops.ep_put_bcopy = [](uct_ep_h ep, uct_pack_callback_t pack, void* argument,
                          std::uint64_t address, uct_rkey_t key) {
        return guard([&] { return ours(ep).put_bcopy(pack, argument, {rma::Key{key}, address}); });
    };
    ops.ep_put_zcopy = [](uct_ep_h ep, const uct_iov_t* iov, std::size_t count,
                          std::uint64_t address, uct_rkey_t key, uct_completion_t* completion) {
        return guard([&] {
            return ours(ep).put_zcopy({iov, count}, {rma::Key{key}, address}, completion);
        });
    };
    ops.ep_get_bcopy = [](uct_ep_h ep, uct_unpack_callback_t unpack, void* argument,
                          std::size_t length, std::uint64_t address, uct_rkey_t key,
                          uct_completion_t* completion) {
        return guard([&] {
            return ours(ep).get_bcopy(unpack, argument, length, {rma::Key{key}, address},
                                      completion);
        });
    };
    ops.ep_get_zcopy = [](uct_ep_h ep, const uct_iov_t* iov, std::size_t count,
                          std::uint64_t address, uct_rkey_t key, uct_completion_t* completion) {
        return guard([&] {
            return ours(ep).get_zcopy({iov, count}, {rma::Key{key}, address}, completion);
        });
    };
}

void add_connecting(uct_iface_ops_t& ops) {
    ops.ep_create = [](const uct_ep_params_t* params, uct_ep_h* ep) {
        return status_of([&] { *ep = &Endpoint::create(*params); });
    };
    ops.ep_destroy = [](uct_ep_h ep) { guard([&] { ours(ep).destroy(); }); };
    ops.ep_check = [](uct_ep_h ep, unsigned /*flags*/, uct_completion_t* completion) {
        return guard([&] { return ours(ep).check(completion); });
    };
    ops.ep_get_address = [](uct_ep_h ep, uct_ep_addr_t* address) {
        return status_of([&] { ours(ep).get_address(address); });
    };
    ops.ep_connect_to_ep = [](uct_ep_h ep, const uct_device_addr_t* device,
                              const uct_ep_addr_t* address) {
        return status_of([&] { ours(ep).connect(device, address); });
    };
    ops.iface_get_device_address = [](uct_iface_h iface, uct_device_addr_t* address) {
        return status_of([&] { ours(iface).addresses().write(address); });
    };
    ops.iface_get_address = [](uct_iface_h iface, uct_iface_addr_t* address) {
        return status_of([&] { ours(iface).get_address(address); });
    };
    ops.iface_is_reachable = [](uct_iface_h iface, const uct_device_addr_t* device,
                                const uct_iface_addr_t* address) {
        return ours(iface).addresses().check_reachable({device, address}, false) ? 1 : 0;
    };
}

void add_running(uct_iface_ops_t& ops) {
    ops.iface_progress = [](uct_iface_h iface) { return Interface::poll(&ours(iface)); };
    ops.iface_progress_enable = [](uct_iface_h iface, unsigned flags) {
        guard([&] { ours(iface).enable_progress(flags); });
    };
    ops.iface_progress_disable = [](uct_iface_h iface, unsigned flags) {
        guard([&] { ours(iface).disable_progress(flags); });
    };
    ops.iface_event_fd_get = [](uct_iface_h iface, int* descriptor) {
        return status_of([&] { *descriptor = ours(iface).event_descriptor(); });
    };
    ops.iface_event_arm = [](uct_iface_h iface, unsigned /*events*/) {
        return guard([&] { return ours(iface).arm(); });
    };
    ops.iface_query = [](uct_iface_h iface, uct_iface_attr_t* attributes) {
        return status_of([&] { ours(iface).query(*attributes); });
    };
    ops.iface_close = [](uct_iface_h iface) { ours(iface).close(); };
}

uct_iface_ops_t made_inert(uct_iface_ops_t ops) {
    refuse_all(ops.ep_am_short, ops.ep_am_short_iov, ops.ep_am_bcopy, ops.ep_am_zcopy,
               ops.ep_pending_add, ops.ep_check, ops.ep_create, ops.ep_connect_to_ep,
               ops.iface_event_arm, ops.ep_put_short, ops.ep_put_bcopy, ops.ep_put_zcopy,
               ops.ep_get_bcopy, ops.ep_get_zcopy);
    ops.ep_flush = [](uct_ep_h, unsigned, uct_completion_t*) { return UCS_OK; };
    ops.iface_flush = [](uct_iface_h, unsigned, uct_completion_t*) { return UCS_OK; };
    ops.ep_pending_purge = [](uct_ep_h, uct_pending_purge_callback_t, void*) {};
    ops.ep_destroy = [](uct_ep_h) {};
    return ops;
}

}  // namespace

const uct_iface_ops_t& named_operations() {
    static const uct_iface_ops_t table = [] {
        uct_iface_ops_t ops{};
        add_unsupported(ops);
        add_sending(ops);
        add_rma(ops);
        add_connecting(ops);
        add_running(ops);
        return ops;
    }();
    return table;
}

const uct_iface_ops_t& operations() {
    static const uct_iface_ops_t table = stock::to_stock_layout(named_operations());
    return table;
}

const uct_iface_ops_t& operations_of(uct_iface_h ours) {
    // This entry has the same place in every release.
    if (ours->ops.ep_am_short == operations().ep_am_short) {
        return named_operations();
    }
    static const uct_iface_ops_t inert = made_inert(named_operations());
    return inert;
}

uct_iface_ops_t refusing_operations() {
    return made_inert(named_operations());
}

}  // namespace ucshim::transport

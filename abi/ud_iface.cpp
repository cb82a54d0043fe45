// uct_ud_iface_*. Stock's own UD transports call these names too, with objects and signatures
// that vary by release. So each export takes every argument register as a bare word, and gives
// the words types only once it knows that the object is ours.

#include <infiniband/verbs.h>
#include <netinet/in.h>
#include <uct/ib/ud/base/ud_iface.h>

#include <tuple>

#include "base/text.hpp"
#include "dispatch.hpp"
#include "transport/directory.hpp"
#include "transport/operations.hpp"

namespace ucshim::abi {
namespace {

using stock::Word;
using transport::Directory;
using transport::Dispatcher;
using transport::Endpoint;
using transport::Interface;
using transport::operations_of;
using Access = Interface::Access;

static_assert(sizeof(protocol::PeerKey) == UCSHIM_UD_PEER_ADDRESS_LENGTH);

Interface& ours(void* iface) {
    return *static_cast<Interface*>(static_cast<uct_iface_h>(iface));
}

Endpoint& ours(uct_ud_ep_t* ep) {
    return *static_cast<Endpoint*>(reinterpret_cast<uct_ep_h>(ep));
}

uct_ud_ep_t* handle(uct_ep_h ep) {
    return reinterpret_cast<uct_ud_ep_t*>(ep);
}

Directory directory(uct_ud_iface_t* iface, const uct_ib_address_t* device,
                    const uct_ud_iface_addr_t* address, int path_index) {
    return {ours(iface), reinterpret_cast<const uct_device_addr_t*>(device),
            reinterpret_cast<const uct_iface_addr_t*>(address), static_cast<unsigned>(path_index)};
}

std::optional<std::uint32_t> number_or_next(std::uint32_t conn_id) {
    return conn_id == UCT_UD_EP_CONN_ID_MAX ? Directory::next : conn_id;
}

/// What the exports do for our own objects.
namespace own {

ucs_status_t uct_ud_iface_query(uct_ud_iface_t* iface, uct_iface_attr_t* attributes, size_t max_iov,
                                size_t max_hdr) {
    ours(iface).query(*attributes);
    attributes->cap.am.max_iov = std::min(attributes->cap.am.max_iov, max_iov);
    attributes->cap.am.max_hdr = std::min(attributes->cap.am.max_hdr, max_hdr);
    return UCS_OK;
}

ucs_status_t uct_ud_iface_get_address(uct_iface_h iface, uct_iface_addr_t* address) {
    return operations_of(iface).iface_get_address(iface, address);
}

ucs_status_t uct_ud_iface_flush(uct_iface_h iface, unsigned flags, uct_completion_t* completion) {
    return operations_of(iface).iface_flush(iface, flags, completion);
}

ucs_status_t uct_ud_iface_event_arm(uct_iface_h iface, unsigned events) {
    return operations_of(iface).iface_event_arm(iface, events);
}

void uct_ud_iface_progress_enable(uct_iface_h iface, unsigned flags) {
    ours(iface).enable_progress(flags);
}

void uct_ud_iface_progress_disable(uct_iface_h iface, unsigned flags) {
    ours(iface).disable_progress(flags);
}

void uct_ud_iface_release_desc(uct_recv_desc_t* self, void* descriptor) {
    Dispatcher::release_descriptor(self, descriptor);
}

ucs_status_t uct_ud_iface_complete_init(uct_ud_iface_t* iface) {
    ours(iface).start_services();
    return UCS_OK;
}

void uct_ud_iface_remove_async_handlers(uct_ud_iface_t* iface) {
    ours(iface).stop_services();
}

unsigned uct_ud_iface_dispatch_pending_rx_do(uct_ud_iface_t* iface) {
    return ours(iface).dispatch_messages();
}

unsigned uct_ud_iface_dispatch_async_comps_do(uct_ud_iface_t* iface, uct_ud_ep_t* ep) {
    return ours(iface).dispatch_completions(ep != nullptr ? ours(ep).connection().id()
                                                          : protocol::ConnectionId::none);
}

uct_ud_send_skb_t* uct_ud_iface_ctl_skb_get(uct_ud_iface_t* iface) {
    const Access engine(ours(iface));
    return reinterpret_cast<uct_ud_send_skb_t*>(
        engine->take_buffer(protocol::EncodedHandshake::static_capacity).detach());
}

void uct_ud_iface_ctl_skb_complete(uct_ud_iface_t* iface, uct_ud_ctl_desc_t* descriptor, int) {
    const Access locked(ours(iface));
    intrusive_ptr_release(reinterpret_cast<Buffer*>(descriptor));
}

void uct_ud_iface_send_completion(uct_ud_iface_t* iface, uint16_t number, int) {
    const Access engine(ours(iface));
    ours(iface).wire().retire_sends(number);
    engine->transmit();
}

void uct_ud_iface_add_ep(uct_ud_iface_t*, uct_ud_ep_t* ep) {
    Directory::assign_new_id(ours(ep));
}

void uct_ud_iface_remove_ep(uct_ud_iface_t*, uct_ud_ep_t* ep) {
    Directory::release_id(ours(ep));
}

void uct_ud_iface_replace_ep(uct_ud_iface_t*, uct_ud_ep_t* old_ep, uct_ud_ep_t* new_ep) {
    Directory::pass_on_id(ours(old_ep), ours(new_ep));
}

ucs_status_t uct_ud_iface_cep_get_peer_address(uct_ud_iface_t* iface,
                                               const uct_ib_address_t* device,
                                               const uct_ud_iface_addr_t* address, int path,
                                               void* key) {
    append(static_cast<std::byte*>(key), directory(iface, device, address, path).key());
    return UCS_OK;
}

ucs_status_t uct_ud_iface_cep_get_conn_sn(uct_ud_iface_t* iface, const uct_ib_address_t* device,
                                          const uct_ud_iface_addr_t* address, int path,
                                          uct_ud_ep_conn_sn_t* number) {
    *number = directory(iface, device, address, path).take_number();
    return UCS_OK;
}

ucs_status_t uct_ud_iface_cep_insert_ep(uct_ud_iface_t* iface, const uct_ib_address_t* device,
                                        const uct_ud_iface_addr_t* address, int path,
                                        uct_ud_ep_conn_sn_t number, uct_ud_ep_t* ep) {
    directory(iface, device, address, path).insert(ours(ep), number);
    return UCS_OK;
}

uct_ud_ep_t* uct_ud_iface_cep_get_ep(uct_ud_iface_t* iface, const uct_ib_address_t* device,
                                     const uct_ud_iface_addr_t* address, int path,
                                     uct_ud_ep_conn_sn_t number, int is_private) {
    Directory peer = directory(iface, device, address, path);
    return handle(is_private != 0 ? peer.take_passive(number) : peer.find(number));
}

void uct_ud_iface_cep_remove_ep(uct_ud_iface_t*, uct_ud_ep_t* ep) {
    Directory::remove(ours(ep));
}

void uct_ud_iface_cep_cleanup(uct_ud_iface_t* iface) {
    Directory::clear(ours(iface));
}

void uct_ud_iface_cep_init(uct_ud_iface_t* iface) {
    own::uct_ud_iface_cep_cleanup(iface);
}

uct_ud_ep_t* uct_ud_iface_cep_lookup(uct_ud_iface_t* iface, const uct_ib_address_t* device,
                                     const uct_ud_iface_addr_t* address, uint32_t conn_id,
                                     int path) {
    return handle(directory(iface, device, address, path).find(number_or_next(conn_id)));
}

ucs_status_t uct_ud_iface_cep_insert(uct_ud_iface_t* iface, const uct_ib_address_t* device,
                                     const uct_ud_iface_addr_t* address, uct_ud_ep_t* ep,
                                     uint32_t conn_id, int path) {
    directory(iface, device, address, path).insert(ours(ep), number_or_next(conn_id));
    return UCS_OK;
}

void uct_ud_iface_cep_remove(uct_ud_ep_t* ep) {
    Directory::remove(ours(ep));
}

void uct_ud_iface_cep_rollback(uct_ud_iface_t* iface, const uct_ib_address_t* device,
                               const uct_ud_iface_addr_t* address, uct_ud_ep_t* ep) {
    directory(iface, device, address, ours(ep).connection().path_index()).roll_back(ours(ep));
}

void uct_ud_dump_packet(uct_base_iface_t* iface, uct_am_trace_type_t, void* data, size_t length,
                        size_t valid_length, char* buffer, size_t max) {
    copy_text({buffer, max}, protocol::describe(ours(iface).wire().traits().format,
                                                bytes_at(data, valid_length), length));
}

}  // namespace own

template <class Object>
bool is_ours(Word object) {
    if constexpr (std::is_same_v<Object, uct_recv_desc_t*>) {
        return reinterpret_cast<Object>(object)->cb == Dispatcher::release_descriptor;
    } else if constexpr (std::is_same_v<Object, uct_ud_ep_t*>) {
        return Endpoint::from(reinterpret_cast<uct_ep_h>(object)) != nullptr;
    } else {
        return Interface::from(reinterpret_cast<uct_iface_h>(object)) != nullptr;
    }
}

template <class To, class From>
To convert(From value) {
    if constexpr (std::is_pointer_v<To> || std::is_pointer_v<From>) {
        return reinterpret_cast<To>(value);
    } else {
        return static_cast<To>(value);
    }
}

template <class Return, class Object, class... Args, class... Words>
Word route(Return (*function)(Object, Args...), stock::Function<Word(Words...)>& stock_function,
           const std::array<Word, sizeof...(Words)>& words) {
    if (!is_ours<Object>(words[0])) {
        return std::apply(stock_function, words);
    }
    try {
        const auto arguments = [&]<std::size_t... index>(std::index_sequence<index...>) {
            return std::tuple{convert<Object>(words[0]), convert<Args>(words[index + 1])...};
        }
        (std::index_sequence_for<Args...>());
        if constexpr (std::is_void_v<Return>) {
            std::apply(function, arguments);
            return 0;
        } else {
            return convert<Word>(std::apply(function, arguments));
        }
    } catch (const std::exception&) {
        const ucs_status_t status = report_exception();
        return std::is_same_v<Return, ucs_status_t> ? convert<Word>(status) : 0;
    }
}

}  // namespace

#define UCSHIM_UD_EXPORT_WITH(name, parameters, ...)                            \
    static_assert(std::is_same_v<decltype(own::name), decltype(::name)>);       \
    Word bare_##name parameters asm(#name);                                     \
    Word bare_##name parameters {                                               \
        static constinit stock::Function<decltype(bare_##name)> stock_function( \
            stock::Library::uct_ib, #name);                                     \
        return route(own::name, stock_function, {__VA_ARGS__});                 \
    }
#define UCSHIM_UD_EXPORT(name) \
    UCSHIM_UD_EXPORT_WITH(name, (Word a, Word b, Word c, Word d, Word e, Word f), a, b, c, d, e, f)

// The only one with an argument on the stack. For the others, naming it would let a tail call
// write to the caller's frame.
UCSHIM_UD_EXPORT_WITH(uct_ud_dump_packet, (Word a, Word b, Word c, Word d, Word e, Word f, Word g),
                      a, b, c, d, e, f, g)
UCSHIM_UD_EXPORT(uct_ud_iface_add_ep)
UCSHIM_UD_EXPORT(uct_ud_iface_cep_cleanup)
UCSHIM_UD_EXPORT(uct_ud_iface_cep_get_conn_sn)
UCSHIM_UD_EXPORT(uct_ud_iface_cep_get_ep)
UCSHIM_UD_EXPORT(uct_ud_iface_cep_get_peer_address)
UCSHIM_UD_EXPORT(uct_ud_iface_cep_init)
UCSHIM_UD_EXPORT(uct_ud_iface_cep_insert)
UCSHIM_UD_EXPORT(uct_ud_iface_cep_insert_ep)
UCSHIM_UD_EXPORT(uct_ud_iface_cep_lookup)
UCSHIM_UD_EXPORT(uct_ud_iface_cep_remove)
UCSHIM_UD_EXPORT(uct_ud_iface_cep_remove_ep)
UCSHIM_UD_EXPORT(uct_ud_iface_cep_rollback)
UCSHIM_UD_EXPORT(uct_ud_iface_complete_init)
UCSHIM_UD_EXPORT(uct_ud_iface_ctl_skb_complete)
UCSHIM_UD_EXPORT(uct_ud_iface_ctl_skb_get)
UCSHIM_UD_EXPORT(uct_ud_iface_dispatch_async_comps_do)
UCSHIM_UD_EXPORT(uct_ud_iface_dispatch_pending_rx_do)
UCSHIM_UD_EXPORT(uct_ud_iface_event_arm)
UCSHIM_UD_EXPORT(uct_ud_iface_flush)
UCSHIM_UD_EXPORT(uct_ud_iface_get_address)
UCSHIM_UD_EXPORT(uct_ud_iface_progress_disable)
UCSHIM_UD_EXPORT(uct_ud_iface_progress_enable)
UCSHIM_UD_EXPORT(uct_ud_iface_query)
UCSHIM_UD_EXPORT(uct_ud_iface_release_desc)
UCSHIM_UD_EXPORT(uct_ud_iface_remove_async_handlers)
UCSHIM_UD_EXPORT(uct_ud_iface_remove_ep)
UCSHIM_UD_EXPORT(uct_ud_iface_replace_ep)
UCSHIM_UD_EXPORT(uct_ud_iface_send_completion)

}  // namespace ucshim::abi

/// It takes no interface or endpoint, and means the same in every release, so stock uses ours too.
extern "C" ibv_gid* uct_ud_grh_get_dgid(ibv_grh* grh, size_t dgid_len) {
    if (dgid_len == sizeof(in_addr_t)) {
        constexpr std::array<std::uint8_t, 12> ipv4_mapped{0, 0, 0, 0, 0,    0,
                                                           0, 0, 0, 0, 0xff, 0xff};
        std::ranges::copy(ipv4_mapped, grh->dgid.raw);
    }
    return &grh->dgid;
}

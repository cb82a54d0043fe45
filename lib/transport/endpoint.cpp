#include "transport/endpoint.hpp"

#include <boost/container/small_vector.hpp>

#include "base/guard.hpp"
#include "stock/old_abi.hpp"
#include "transport/interface.hpp"
#include "transport/pending.hpp"
#include "transport/user_memory.hpp"

namespace ucshim::transport {
namespace {

Bytes bytes_of_iov(const uct_iov_t& piece) {
    return bytes_at(piece.buffer, piece.length * piece.count);
}

std::size_t size_of(std::span<const uct_iov_t> pieces) {
    std::size_t size = 0;
    for (const uct_iov_t& piece : pieces) {
        size += bytes_of_iov(piece).size();
    }
    return size;
}

/// Later releases append a length for each address to uct_ep_params_t.
GivenAddresses addresses_in(const uct_ep_params_t& params) {
    constexpr unsigned first_length_bit = 17;
    const auto length = [&](unsigned index) -> std::size_t {
        const auto* const lengths = reinterpret_cast<const std::size_t*>(&params + 1);
        return (params.field_mask & UCS_BIT(first_length_bit + index)) != 0 ? lengths[index] : 0;
    };
    return {.device = {params.dev_addr, length(0)}, .interface = {params.iface_addr, length(1)}};
}

[[noreturn, gnu::cold, gnu::noinline]] void refuse(const Interface& interface,
                                                   const char* operation, std::uint8_t id,
                                                   std::size_t size, std::size_t limit) {
    if (size > limit) {
        fail(UCS_ERR_INVALID_PARAM, "{}: {} bytes are more than {}'s limit of {}", operation, size,
             interface.name(), limit);
    }
    fail(UCS_ERR_INVALID_PARAM, "{}: handler id {} is past the last, {}", operation, id,
         protocol::handler_count - 1);
}

void check_size(const char* operation, std::size_t size, std::size_t limit) {
    if (size > limit) [[unlikely]] {
        fail(UCS_ERR_INVALID_PARAM, "{}: {} bytes are more than the limit of {}", operation, size,
             limit);
    }
}

MutableBytes only_piece(const char* operation, std::span<const uct_iov_t> pieces) {
    if (pieces.size() > 1) {
        fail(UCS_ERR_INVALID_PARAM, "{}: {} pieces are more than the limit of 1", operation,
             pieces.size());
    }
    return pieces.empty()
               ? MutableBytes()
               : MutableBytes(static_cast<std::byte*>(pieces[0].buffer), size_of(pieces));
}

/// A `get_bcopy`, as the completion of a get into a buffer of its own. The data may arrive on the
/// background thread, which calls no user code.
struct CopyingGet : uct_completion_t {
    static void finish(uct_completion_t* self) {
        const std::unique_ptr<CopyingGet> get(static_cast<CopyingGet*>(self));
        if (get->status == UCS_OK) {
            get->unpack(get->argument, get->data.data(), get->data.size());
        }
        if (get->users != nullptr && stock::count_down(*get->users, get->status)) {
            stock::run_callback(*get->users);
        }
    }

    uct_unpack_callback_t unpack;
    void* argument;
    uct_completion_t* users;
    std::vector<std::byte> data;
};

}  // namespace

Endpoint* Endpoint::from(uct_ep_h handle) {
    return Interface::from(handle->iface) != nullptr ? static_cast<Endpoint*>(handle) : nullptr;
}

Interface& Endpoint::interface() const {
    return *static_cast<Interface*>(iface);
}

Endpoint& Endpoint::create(const uct_ep_params_t& params) {
    const auto has = [&](std::uint64_t field) { return (params.field_mask & field) != 0; };
    auto& interface = *static_cast<Interface*>(params.iface);
    const unsigned path_index = has(UCT_EP_PARAM_FIELD_PATH_INDEX) ? params.path_index : 0;
    if (has(UCT_EP_PARAM_FIELD_SOCKADDR)) {
        fail(UCS_ERR_UNSUPPORTED, "{} does not connect to socket addresses", interface.name());
    }

    const Interface::Access engine(interface);
    interface.endpoint_pool().reserve(1);  // Then no connection is left without its handle.
    if (!has(UCT_EP_PARAM_FIELD_DEV_ADDR) || !has(UCT_EP_PARAM_FIELD_IFACE_ADDR)) {
        return handle_for(interface, engine->connections().create(path_index));
    }
    const auto remote = interface.addresses().read(addresses_in(params));
    return handle_for(interface,
                      engine->connect(remote.address, remote.credentials.token, path_index));
}

Endpoint& Endpoint::handle_for(Interface& interface, protocol::Connection& connection) {
    if (connection.owner() == nullptr) {
        Endpoint& endpoint = interface.endpoint_pool().make();
        endpoint.iface = &interface;
        endpoint.connection_ = &connection;
        connection.set_owner(static_cast<uct_ep_h>(&endpoint));
    }
    return *static_cast<Endpoint*>(static_cast<uct_ep_h>(connection.owner()));
}

void Endpoint::destroy() {
    pending_purge(nullptr, nullptr);
    Interface& owner = interface();
    const protocol::ConnectionId id = connection_->id();
    {
        const Interface::Access engine(owner);
        if (owner.has_rma()) {
            guard([&] { owner.transfers()->cancel(*connection_); });
        }
        if (!engine->close(*connection_)) {
            log::warn(
                "out of memory: an endpoint was destroyed with zero-copy sends unfinished, and its "
                "peer will not get the rest of its messages");
        }
        owner.endpoint_pool().destroy(*this);
    }
    // Not later, because the user may then have freed what they refer to.
    owner.dispatch_completions(id);
}

void Endpoint::get_address(uct_ep_addr_t* address) const {
    const Interface::Access engine(interface());
    interface().addresses().write(address, connection_->credentials());
}

void Endpoint::connect(const uct_device_addr_t* device, const uct_ep_addr_t* address) {
    const auto remote = interface().addresses().read({.device = device, .endpoint = address});
    Interface::Access(interface())
        ->connections()
        .pair(*connection_, remote.address, remote.credentials);
}

bool Endpoint::is_connected_to(const uct_device_addr_t* device,
                               const uct_iface_addr_t* interface_address,
                               const uct_ep_addr_t* endpoint_address) const {
    if (device == nullptr || (interface_address == nullptr && endpoint_address == nullptr)) {
        return false;
    }
    const auto remote = interface().addresses().read({device, interface_address, endpoint_address});
    const Interface::Access engine(interface());
    const protocol::Connection& own = *connection_;
    return own.peer() != nullptr && !own.has_failed() &&
           interface().wire().identify(remote.address, own.path_index()) == own.peer()->key() &&
           (endpoint_address != nullptr ? remote.credentials == own.remote()
                                        : remote.credentials.token == own.remote().token);
}

void Endpoint::check_message(const char* operation, std::uint8_t id, std::size_t size,
                             std::size_t limit) const {
    if (size > limit || id >= protocol::handler_count) [[unlikely]] {
        refuse(interface(), operation, id, size, limit);
    }
}

template <class Source>
ucs_status_t Endpoint::send_copy(std::uint8_t id, Source source, std::size_t size) {
    const Interface::Access engine(interface());
    const ucs_status_t status = connection_->admit();
    if (status == UCS_OK) [[likely]] {
        engine->send(*connection_, id, source, size);
        return UCS_OK;
    }
    return user_status(status);
}

[[gnu::flatten]] ucs_status_t Endpoint::am_short(std::uint8_t id, std::uint64_t header,
                                                 Bytes payload) {
    const std::size_t size = sizeof header + payload.size();
    check_message("am_short", id, size, interface().max_short());
    const auto write = [=](std::byte* to) { append_few(append(to, bytes_of(header)), payload); };
    return send_copy(id, write, size);
}

ucs_status_t Endpoint::am_short_iov(std::uint8_t id, std::span<const uct_iov_t> pieces) {
    const std::size_t size = size_of(pieces);
    check_message("am_short_iov", id, size, interface().max_short());
    return send_copy(id, {}, pieces, size);
}

ucs_status_t Endpoint::send_copy(std::uint8_t id, Bytes header, std::span<const uct_iov_t> pieces,
                                 std::size_t size) {
    boost::container::small_vector<Bytes, 8> parts{header};
    std::ranges::transform(pieces, std::back_inserter(parts), bytes_of_iov);
    return send_copy(id, std::span<const Bytes>(parts.data(), parts.size()), size);
}

ssize_t Endpoint::am_bcopy(std::uint8_t id, uct_pack_callback_t pack, void* argument) {
    check_message("am_bcopy", id, 0, 0);
    const Interface::Access engine(interface());
    if (const ucs_status_t status = connection_->admit(); status != UCS_OK) {
        return user_status(status);
    }
    // The one callback made under the lock: it only copies, and what it packs must be sent.
    BufferRef buffer = engine->take_buffer(engine->max_message());
    const std::size_t size = pack(buffer->data(), argument);
    check_message("am_bcopy", id, size, engine->max_message());
    engine->send_filled(*connection_, id, std::move(buffer), size);
    return static_cast<ssize_t>(size);
}

ucs_status_t Endpoint::am_zcopy(std::uint8_t id, Bytes header, std::span<const uct_iov_t> pieces,
                                uct_completion_t* completion) {
    if (pieces.size() > max_iov) {
        fail(UCS_ERR_INVALID_PARAM, "am_zcopy: {} pieces are more than {}'s limit of {}",
             pieces.size(), interface().name(), max_iov);
    }
    const std::size_t size = header.size() + size_of(pieces);
    check_message("am_zcopy's header", id, header.size(), max_header);
    check_message("am_zcopy", id, size, interface().max_message());

    const protocol::LinkTraits& traits = interface().link_traits();
    if (size <= traits.copy_limit) {
        return send_copy(id, header, pieces, size);
    }
    boost::container::static_vector<protocol::Slice, max_iov> slices;
    for (const uct_iov_t& piece : pieces) {
        const Bytes bytes = bytes_of_iov(piece);
        MemoryKey key = MemoryKey::none;
        if (traits.format == protocol::Format::stock && !bytes.empty()) {
            if (piece.memh == UCT_MEM_HANDLE_NULL) {
                fail(UCS_ERR_INVALID_PARAM, "am_zcopy: {} needs the memory's handle",
                     interface().name());
            }
            key = static_cast<UserMemory*>(piece.memh)->key();
        }
        slices.push_back({bytes.data(), static_cast<std::uint32_t>(bytes.size()), key});
    }

    const Interface::Access engine(interface());
    if (const ucs_status_t status = connection_->admit(); status != UCS_OK) {
        return user_status(status);
    }
    engine->send_zero_copy(*connection_, id, header, {slices.data(), slices.size()}, completion);
    return UCS_INPROGRESS;
}

ucs_status_t Endpoint::start_rma(const auto& start) {
    if (!interface().has_rma()) [[unlikely]] {
        return UCS_ERR_UNSUPPORTED;
    }
    const Interface::Access engine(interface());
    if (const ucs_status_t status = connection_->admit(); status != UCS_OK) {
        return user_status(status);
    }
    const ucs_status_t status = start(*interface().transfers(), engine);
    if (status == UCS_INPROGRESS) {
        interface().start_transfers();
    }
    return status;
}

ucs_status_t Endpoint::put_short(Bytes data, const rma::Target& target) {
    return start_rma([&](rma::Transfers& transfers, const Interface::Access&) {
        check_size("put_short", data.size(), interface().max_short());
        if (!data.empty()) {
            transfers.put_copy(*connection_, target, data);
        }
        return UCS_OK;
    });
}

ssize_t Endpoint::put_bcopy(uct_pack_callback_t pack, void* argument, const rma::Target& target) {
    std::size_t size = 0;
    const ucs_status_t status =
        start_rma([&](rma::Transfers& transfers, const Interface::Access& engine) {
            // Under the lock, as for `am_bcopy`.
            const BufferRef buffer = engine->take_buffer(engine->max_message());
            size = pack(buffer->data(), argument);
            check_size("put_bcopy", size, transfers.max_put_copy());
            if (size != 0) {
                transfers.put_copy(*connection_, target, buffer->bytes().first(size));
            }
            return UCS_OK;
        });
    return status == UCS_OK ? static_cast<ssize_t>(size) : ssize_t{status};
}

ucs_status_t Endpoint::put_zcopy(std::span<const uct_iov_t> pieces, const rma::Target& target,
                                 uct_completion_t* completion) {
    return start_rma([&](rma::Transfers& transfers, const Interface::Access&) {
        const Bytes data = only_piece("put_zcopy", pieces);
        if (data.empty()) {
            return UCS_OK;
        }
        transfers.put(*connection_, target, data, completion);
        return UCS_INPROGRESS;
    });
}

ucs_status_t Endpoint::get_bcopy(uct_unpack_callback_t unpack, void* argument, std::size_t size,
                                 const rma::Target& source, uct_completion_t* completion) {
    return start_rma([&](rma::Transfers& transfers, const Interface::Access&) {
        check_size("get_bcopy", size, transfers.max_put_copy());
        if (size == 0) {
            return UCS_OK;
        }
        auto get = std::make_unique<CopyingGet>(CopyingGet{{CopyingGet::finish, 1, UCS_OK},
                                                           unpack,
                                                           argument,
                                                           completion,
                                                           std::vector<std::byte>(size)});
        transfers.get(*connection_, source, get->data, static_cast<uct_completion_t*>(get.get()));
        std::ignore = get.release();
        return UCS_INPROGRESS;
    });
}

ucs_status_t Endpoint::get_zcopy(std::span<const uct_iov_t> pieces, const rma::Target& source,
                                 uct_completion_t* completion) {
    return start_rma([&](rma::Transfers& transfers, const Interface::Access&) {
        const MutableBytes destination = only_piece("get_zcopy", pieces);
        if (destination.empty()) {
            return UCS_OK;
        }
        transfers.get(*connection_, source, destination, completion);
        return UCS_INPROGRESS;
    });
}

/// Messages are always delivered in order.
void Endpoint::fence() {
    if (interface().has_rma()) {
        const Interface::Access engine(interface());
        interface().transfers()->fence(connection_);
    }
}

ucs_status_t Endpoint::flush(unsigned flags, uct_completion_t* completion) {
    const Interface::Access engine(interface());
    rma::Transfers* const transfers = interface().transfers();
    if ((flags & UCT_FLUSH_FLAG_CANCEL) == 0) {
        return user_status(transfers != nullptr ? transfers->flush(*connection_, completion)
                                                : engine->flush(*connection_, completion));
    }
    if (transfers != nullptr) {
        transfers->cancel(*connection_);
    }
    return connection_->cancel(completion);
}

ucs_status_t Endpoint::check(uct_completion_t* completion) {
    return user_status(Interface::Access(interface())->check(*connection_, completion));
}

ucs_status_t Endpoint::pending_add(uct_pending_req_t& request, unsigned flags) {
    const Interface::Access engine(interface());
    Pending& pending = Pending::start(request, flags);
    if (!engine->pending().add(*connection_, pending)) {
        return UCS_ERR_BUSY;
    }
    interface().dispatcher().count_async_request(pending.is_async ? 1 : 0);
    return UCS_OK;
}

void Endpoint::pending_purge(uct_pending_purge_callback_t callback, void* argument) {
    // All are taken first, because a callback may add to the queue or destroy the endpoint.
    Arbiter::Group purged;
    {
        const Interface::Access engine(interface());
        interface().dispatcher().wait_for_async_request(*connection_);
        Arbiter::purge(connection_->pending(), [&](Arbiter::Group&, Arbiter::Element& request) {
            const bool is_async = static_cast<Pending&>(request).is_async;
            interface().dispatcher().count_async_request(is_async ? -1 : 0);
            purged.push_back(request);
            return Arbiter::Result::remove_element;
        });
    }
    Arbiter::purge(purged, [&](Arbiter::Group&, Arbiter::Element& request) {
        if (callback != nullptr) {
            callback(&static_cast<Pending&>(request).request(), argument);
        } else {
            log::warn("an endpoint was purged or destroyed with a request still pending");
        }
        return Arbiter::Result::remove_element;
    });
}

}  // namespace ucshim::transport

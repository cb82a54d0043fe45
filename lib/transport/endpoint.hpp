#pragma once

#include <uct/api/uct.h>

#include <span>

#include "rma/messages.hpp"

namespace ucshim::transport {

class Interface;

/// The user's handle on one connection. Its operations keep UCT's contracts, and fail by throwing.
class Endpoint : public uct_ep_t {
public:
    /// The largest header of `am_zcopy`, and the most pieces of its payload.
    static constexpr std::size_t max_header = 248;
    static constexpr std::size_t max_iov = protocol::max_slices - 1;

    /// Null for an endpoint of stock's.
    static Endpoint* from(uct_ep_h handle);

    static Endpoint& create(const uct_ep_params_t& params);
    /// The handle of an owned connection, made if it has none. With the interface's lock held.
    static Endpoint& handle_for(Interface& interface, protocol::Connection& connection);
    void destroy();

    void get_address(uct_ep_addr_t* address) const;
    void connect(const uct_device_addr_t* device, const uct_ep_addr_t* address);
    bool is_connected_to(const uct_device_addr_t* device, const uct_iface_addr_t* interface_address,
                         const uct_ep_addr_t* endpoint_address) const;

    ucs_status_t am_short(std::uint8_t id, std::uint64_t header, Bytes payload);
    ucs_status_t am_short_iov(std::uint8_t id, std::span<const uct_iov_t> pieces);
    ssize_t am_bcopy(std::uint8_t id, uct_pack_callback_t pack, void* argument);
    ucs_status_t am_zcopy(std::uint8_t id, Bytes header, std::span<const uct_iov_t> pieces,
                          uct_completion_t* completion);

    ucs_status_t put_short(Bytes data, const rma::Target& target);
    ssize_t put_bcopy(uct_pack_callback_t pack, void* argument, const rma::Target& target);
    ucs_status_t put_zcopy(std::span<const uct_iov_t> pieces, const rma::Target& target,
                           uct_completion_t* completion);
    ucs_status_t get_bcopy(uct_unpack_callback_t unpack, void* argument, std::size_t size,
                           const rma::Target& source, uct_completion_t* completion);
    ucs_status_t get_zcopy(std::span<const uct_iov_t> pieces, const rma::Target& source,
                           uct_completion_t* completion);

    void fence();
    ucs_status_t flush(unsigned flags, uct_completion_t* completion);
    ucs_status_t check(uct_completion_t* completion);
    ucs_status_t pending_add(uct_pending_req_t& request, unsigned flags);
    void pending_purge(uct_pending_purge_callback_t callback, void* argument);

    Interface& interface() const;
    protocol::Connection& connection() const { return *connection_; }

private:
    /// `source` is whatever the engine can send from.
    template <class Source>
    ucs_status_t send_copy(std::uint8_t id, Source source, std::size_t size);
    ucs_status_t send_copy(std::uint8_t id, Bytes header, std::span<const uct_iov_t> pieces,
                           std::size_t size);
    /// Runs `start` with the interface's Transfers, if a message may be sent now.
    ucs_status_t start_rma(const auto& start);
    void check_message(const char* operation, std::uint8_t id, std::size_t size,
                       std::size_t limit) const;

    protocol::Connection* connection_ = nullptr;
};

}  // namespace ucshim::transport

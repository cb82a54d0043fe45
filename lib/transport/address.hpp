#pragma once

#include <uct/api/uct.h>

#include "protocol/packet.hpp"
#include "wire/wire.hpp"

namespace ucshim::transport {

/// UCT's interface and endpoint addresses, for one wire.
///
///     interface:  queue (3 bytes)  [token (8)]
///     endpoint:   interface address  id (3)  [nonce (4)]
///
/// The parts in brackets belong to the wide format. Without them these are stock's.
class AddressCodec {
public:
    struct Remote {
        protocol::Address address;
        protocol::Credentials credentials;
    };

    /// `transport_name` outlives this.
    AddressCodec(const wire::Wire& wire, std::string_view transport_name)
        : wire_(wire),
          transport_name_(transport_name),
          is_wide_(wire.traits().format == protocol::Format::wide) {}

    std::size_t interface_size() const { return number_size + token_size(); }
    std::size_t endpoint_size() const { return interface_size() + number_size + nonce_size(); }

    void write(uct_device_addr_t* to) const;
    void write(uct_iface_addr_t* to, protocol::Token token) const;
    void write(uct_ep_addr_t* to, const protocol::Credentials& credentials) const;

    Bytes read(const uct_device_addr_t* device) const;
    Remote read(const uct_device_addr_t* device, const uct_iface_addr_t* interface) const;
    Remote read(const uct_device_addr_t* device, const uct_ep_addr_t* endpoint) const;

    Result<void> check_reachable(const uct_device_addr_t* device, bool must_be_same) const noexcept;

private:
    static constexpr std::size_t number_size = 3;

    std::size_t token_size() const { return is_wide_ ? sizeof(protocol::Token) : 0; }
    std::size_t nonce_size() const { return is_wide_ ? sizeof(protocol::Nonce) : 0; }

    const wire::Wire& wire_;
    std::string_view transport_name_;
    bool is_wide_;
};

}  // namespace ucshim::transport

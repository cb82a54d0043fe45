#pragma once

#include <uct/api/uct.h>

#include "protocol/packet.hpp"
#include "wire/wire.hpp"

namespace ucshim::transport {

/// One of a peer's addresses, as UCT's caller gave it.
class GivenAddress {
public:
    /// A `size` of 0 means that the caller did not tell. Older UCP never does, and newer UCP gives
    /// 0 for an address from a connection manager.
    GivenAddress(const void* start = nullptr, std::size_t size = 0)
        : next_(static_cast<const std::byte*>(start)), left_(size != 0 ? size : SIZE_MAX) {}

    explicit operator bool() const { return next_ != nullptr; }

    /// These fail if the address ends sooner.
    Bytes peek(std::size_t size) const;
    Bytes take(std::size_t size);

private:
    const std::byte* next_;
    std::size_t left_;
};

/// An endpoint address starts with the interface address, and so may replace it.
struct GivenAddresses {
    GivenAddress device;
    GivenAddress interface;
    GivenAddress endpoint;
};

/// UCT's addresses, for one wire.
///
///     interface:  [device address, alternatives]  queue (3 bytes)  [token (8)]
///     endpoint:   interface address  id (3)  [nonce (4)]
///
/// The parts in brackets belong to the wide format, which udp uses. Without them these are stock's.
/// The device address is repeated because UCP sends none when it connects by socket address. It
/// gives every transport what the connection manager reports instead, which is in tcp's format.
class AddressCodec {
public:
    struct Remote {
        protocol::Address address;
        protocol::Credentials credentials;
    };

    /// `transport_name` outlives this.
    AddressCodec(const wire::Wire& wire, std::string_view transport_name, bool avoids_own_host)
        : wire_(wire),
          transport_name_(transport_name),
          is_wide_(wire.traits().format == protocol::Format::wide),
          avoids_own_host_(avoids_own_host) {}

    /// The longest `protocol::Address::device` of the wide format that stock UCP would carry.
    static std::size_t address_room();
    /// Whether it would carry an endpoint address.
    bool fits_endpoint_address() const;

    std::size_t device_size() const { return own_device().size(); }

    std::size_t interface_size() const {
        return repeated_device().size() + number_size + token_size();
    }
    std::size_t endpoint_size() const { return interface_size() + number_size + nonce_size(); }

    void write(uct_device_addr_t* to) const;
    void write(uct_iface_addr_t* to, protocol::Token token) const;
    void write(uct_ep_addr_t* to, const protocol::Credentials& credentials) const;

    /// Fails if an address is missing or cut short.
    Remote read(const GivenAddresses&) const;

    /// The interface address is optional.
    Result<void> check_reachable(const GivenAddresses&, bool must_be_same) const noexcept;

private:
    static constexpr std::size_t number_size = 3;

    Bytes own_address() const {
        return {wire_.address().device.data(), wire_.address().device.size()};
    }
    Bytes own_device() const {
        return is_wide_ ? own_address().first(wire_.device_address_size(own_address().data()))
                        : own_address();
    }
    Bytes repeated_device() const { return is_wide_ ? own_address() : Bytes(); }
    /// Empty if it is another transport's.
    Bytes take_device(GivenAddress& from) const;
    /// Advances `interface` to its queue number.
    Bytes read_device(GivenAddress device, GivenAddress& interface) const;

    std::size_t token_size() const { return is_wide_ ? sizeof(protocol::Token) : 0; }
    std::size_t nonce_size() const { return is_wide_ ? sizeof(protocol::Nonce) : 0; }

    const wire::Wire& wire_;
    std::string_view transport_name_;
    bool is_wide_;
    bool avoids_own_host_;
};

}  // namespace ucshim::transport

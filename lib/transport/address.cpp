#include "transport/address.hpp"

#include "base/log.hpp"

namespace ucshim::transport {
namespace {

/// Reads a number from its low bytes.
template <class T>
T load_low(Bytes bytes) {
    T value{};
    append(reinterpret_cast<std::byte*>(&value), bytes);
    return value;
}

}  // namespace

Bytes GivenAddress::peek(std::size_t size) const {
    if (size > left_) {
        fail(UCS_ERR_INVALID_ADDR, "the peer's address is cut short");
    }
    return {next_, size};
}

Bytes GivenAddress::take(std::size_t size) {
    const Bytes bytes = peek(size);
    next_ += size;
    left_ -= size;
    return bytes;
}

void AddressCodec::write(uct_device_addr_t* to) const {
    append(reinterpret_cast<std::byte*>(to), own_device());
}

void AddressCodec::write(uct_iface_addr_t* to, protocol::Token token) const {
    std::byte* const rest = append(reinterpret_cast<std::byte*>(to), repeated_device());
    append(append(rest, bytes_of(wire_.address().queue).first(number_size)),
           bytes_of(token).first(token_size()));
}

void AddressCodec::write(uct_ep_addr_t* to, const protocol::Credentials& credentials) const {
    write(reinterpret_cast<uct_iface_addr_t*>(to), credentials.token);
    auto* const rest = reinterpret_cast<std::byte*>(to) + interface_size();
    append(append(rest, bytes_of(credentials.id).first(number_size)),
           bytes_of(credentials.nonce).first(nonce_size()));
}

Bytes AddressCodec::take_device(GivenAddress& from) const {
    const std::byte* const first = from.peek(1).data();
    return value_or_fail(wire_.recognises(*first)) ? from.take(wire_.device_address_size(first))
                                                   : Bytes();
}

Bytes AddressCodec::read_device(GivenAddress device, GivenAddress& interface) const {
    if (!device) {
        fail(UCS_ERR_INVALID_PARAM, "no device address was given");
    }
    Bytes address = take_device(device);
    if (is_wide_ && interface) {
        if (address.empty()) {
            address = take_device(interface);
        } else {
            interface.take(address.size());
        }
    }
    if (address.empty()) {
        fail(UCS_ERR_INVALID_ADDR, "the device address is another transport's");
    }
    return address;
}

AddressCodec::Remote AddressCodec::read(const GivenAddresses& given) const {
    GivenAddress rest = given.endpoint ? given.endpoint : given.interface;
    if (!rest) {
        fail(UCS_ERR_INVALID_PARAM, "the peer's interface or endpoint address is missing");
    }
    const Bytes device = read_device(given.device, rest);
    Remote remote{.address = {.device = {device.begin(), device.end()}}};
    remote.address.queue = load_low<std::uint32_t>(rest.take(number_size));
    remote.credentials.token = load_low<protocol::Token>(rest.take(token_size()));
    if (given.endpoint) {
        remote.credentials.id = load_low<protocol::ConnectionId>(rest.take(number_size));
        remote.credentials.nonce = load_low<protocol::Nonce>(rest.take(nonce_size()));
    }
    return remote;
}

Result<void> AddressCodec::check_reachable(const GivenAddresses& given,
                                           bool must_be_same) const noexcept {
    Result<void> verdict = attempt([&] {
        GivenAddress interface = given.interface;
        const Bytes address = read_device(given.device, interface);
        value_or_fail(wire_.check_reachable(address));
        if (must_be_same && !std::ranges::equal(address, own_device())) {
            fail(UCS_ERR_UNREACHABLE, "it is another device");
        }
    });
    if (!verdict) {
        // No warning, since UCP tries every pair of devices. It drops the reason.
        log::debug("{} rules out a peer's device: {}", transport_name_, verdict.error().message);
    }
    return verdict;
}

}  // namespace ucshim::transport

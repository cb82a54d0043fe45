#include "transport/address.hpp"

#include "base/log.hpp"
#include "stock/old_abi.hpp"

namespace ucshim::transport {
namespace {

/// Reads a number from its low bytes.
template <class T>
T load_low(Bytes bytes) {
    T value{};
    append(reinterpret_cast<std::byte*>(&value), bytes);
    return value;
}

/// What UCP's length fields can hold.
std::size_t longest_interface_address() {
    return stock::is_older_than(11) ? 31 : 63;
}
std::size_t longest_endpoint_address() {
    return stock::is_older_than(12) ? longest_interface_address() : UINT8_MAX;
}

}  // namespace

std::size_t AddressCodec::address_room() {
    const std::size_t rest_of_interface = number_size + sizeof(protocol::Token);
    const std::size_t rest_of_endpoint = number_size + sizeof(protocol::Nonce);
    // Before 1.11 no endpoint address can fit, so none is offered.
    return longest_interface_address() - rest_of_interface -
           (stock::is_older_than(12) && !stock::is_older_than(11) ? rest_of_endpoint : 0);
}

bool AddressCodec::fits_endpoint_address() const {
    return endpoint_size() <= longest_endpoint_address();
}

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
        address = take_device(interface);
        if (!address.empty()) {
            const std::size_t more = wire_.alternatives_size(interface.peek(1).data());
            address = {address.data(), address.size() + interface.take(more).size()};
        }
    }
    if (address.empty()) {
        fail(UCS_ERR_INVALID_ADDR, "the device address is another transport's");
    }
    if (address.size() > decltype(protocol::Address::device)::static_capacity) {
        fail(UCS_ERR_INVALID_ADDR, "the peer's address is too long");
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
        if (avoids_own_host_ && wire_.is_local(address)) {
            fail(UCS_ERR_UNREACHABLE, "it is on this host, which is left to stock's transports");
        }
        if (must_be_same &&
            !std::ranges::equal(address.first(std::min(address.size(), device_size())),
                                own_device())) {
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

#include "transport/address.hpp"

#include "base/log.hpp"

namespace ucshim::transport {
namespace {

/// Reads the low `size` bytes of a number.
template <class T>
T load_low(const void* from, std::size_t offset, std::size_t size) {
    T value{};
    std::memcpy(&value, static_cast<const std::byte*>(from) + offset, size);
    return value;
}

}  // namespace

void AddressCodec::write(uct_device_addr_t* to) const {
    std::ranges::copy(wire_.address().device, reinterpret_cast<std::byte*>(to));
}

void AddressCodec::write(uct_iface_addr_t* to, protocol::Token token) const {
    auto* const start = reinterpret_cast<std::byte*>(to);
    append(append(start, bytes_of(wire_.address().queue).first(number_size)),
           bytes_of(token).first(token_size()));
}

void AddressCodec::write(uct_ep_addr_t* to, const protocol::Credentials& credentials) const {
    write(reinterpret_cast<uct_iface_addr_t*>(to), credentials.token);
    auto* const rest = reinterpret_cast<std::byte*>(to) + interface_size();
    append(append(rest, bytes_of(credentials.id).first(number_size)),
           bytes_of(credentials.nonce).first(nonce_size()));
}

Bytes AddressCodec::read(const uct_device_addr_t* device) const {
    const auto* const start = reinterpret_cast<const std::byte*>(device);
    return {start, start == nullptr ? 0 : wire_.device_address_size(start)};
}

AddressCodec::Remote AddressCodec::read(const uct_device_addr_t* device,
                                        const uct_iface_addr_t* interface) const {
    if (device == nullptr || interface == nullptr) {
        fail(UCS_ERR_INVALID_PARAM, "the peer's {} address is missing",
             device == nullptr ? "device" : "interface or endpoint");
    }
    const Bytes bytes = read(device);
    return {{load_low<std::uint32_t>(interface, 0, number_size), {bytes.begin(), bytes.end()}},
            {.token = load_low<protocol::Token>(interface, number_size, token_size())}};
}

AddressCodec::Remote AddressCodec::read(const uct_device_addr_t* device,
                                        const uct_ep_addr_t* endpoint) const {
    Remote remote = read(device, reinterpret_cast<const uct_iface_addr_t*>(endpoint));
    remote.credentials.id = load_low<protocol::EndpointId>(endpoint, interface_size(), number_size);
    remote.credentials.nonce =
        load_low<protocol::Nonce>(endpoint, interface_size() + number_size, nonce_size());
    return remote;
}

Result<void> AddressCodec::check_reachable(const uct_device_addr_t* device,
                                           bool must_be_same) const noexcept {
    Result<void> verdict = attempt([&] {
        if (device == nullptr) {
            fail(UCS_ERR_UNREACHABLE, "no device address was given");
        }
        const Bytes address = read(device);
        value_or_fail(wire_.check_reachable(address));
        if (must_be_same && !std::ranges::equal(address, wire_.address().device)) {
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

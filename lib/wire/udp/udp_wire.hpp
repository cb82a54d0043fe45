#pragma once

#include "wire/udp/devices.hpp"
#include "wire/udp/path.hpp"
#include "wire/udp/poller.hpp"
#include "wire/udp/router.hpp"
#include "wire/udp/sender.hpp"
#include "wire/wire.hpp"

namespace ucshim::wire::udp {

/// One network interface, with a UDP socket for each of its IP families. It only moves datagrams:
/// tokens, fragmentation and the detection of dead peers belong to the protocol.
class UdpWire final : public Wire {
public:
    UdpWire(const NetworkDevice&, const Settings::Udp&, const protocol::LinkOptions&);

    const protocol::LinkTraits& traits() const noexcept override { return traits_; }
    const protocol::Address& address() const noexcept override { return address_; }
    Performance performance() const noexcept override { return performance_; }

    Result<bool> recognises(std::byte first) const noexcept override {
        return attempt([&] { return DeviceAddress::recognises(first); });
    }
    std::size_t device_address_size(const std::byte* address) const noexcept override {
        return DeviceAddress::packed_size(*address);
    }
    Result<void> check_reachable(Bytes device_address) const noexcept override;
    Result<protocol::PeerKey> identify(const protocol::Address&,
                                       unsigned path_index) const noexcept override;
    Result<std::unique_ptr<protocol::Path>> resolve(const protocol::Address&,
                                                    unsigned path_index) noexcept override;

    std::size_t send(std::span<const protocol::Datagram> datagrams) noexcept override {
        poller_.note_traffic();
        return sender_.send(datagrams);
    }
    std::size_t receive(std::span<protocol::Arrival> arrivals) noexcept override {
        return poller_.receive(arrivals);
    }
    /// The kernel charges its own overhead to the buffer, and frees what was read in batches.
    std::size_t receive_capacity() const noexcept override {
        return sockets_[0].receive_buffer() / 2;
    }
    std::size_t queued_bytes(const protocol::Path& path) const noexcept override {
        return static_cast<const Path&>(path).socket.queued_bytes();
    }
    std::uint64_t overflows() const noexcept override { return poller_.drops(); }
    std::uint64_t drops() const noexcept override { return sender_.drops() + poller_.drops(); }

    // The kernel copies during the call, so there is nothing to register or to wait for.
    Result<std::unique_ptr<Registration>> register_memory(MutableBytes) noexcept override {
        return nullptr;
    }
    void drain() noexcept override {}

    int event_descriptor() const noexcept override { return poller_.event_descriptor(); }
    void arm() noexcept override { poller_.arm(); }

private:
    const std::vector<Socket> sockets_;
    Router router_;
    protocol::LinkTraits traits_;
    protocol::Address address_;
    Performance performance_;
    Poller poller_;
    Sender sender_;
};

}  // namespace ucshim::wire::udp

#pragma once

#include "wire/udp/devices.hpp"
#include "wire/udp/path.hpp"
#include "wire/udp/poller.hpp"
#include "wire/udp/port.hpp"
#include "wire/udp/router.hpp"
#include "wire/udp/sender.hpp"
#include "wire/wire.hpp"

namespace ucshim::wire::udp {

/// One network interface's port, for datagrams and streams. It lists the paths to a peer and moves
/// bytes on them: choosing one, fragmentation and the detection of dead peers belong to the
/// protocol.
class UdpWire final : public Wire {
public:
    /// `others` are addresses of the host's other devices.
    UdpWire(const NetworkDevice&, std::span<const IpAddress> others, const Settings::Udp&,
            const protocol::LinkOptions&);

    const protocol::LinkTraits& traits() const noexcept override { return traits_; }
    const protocol::Address& address() const noexcept override { return address_; }
    Performance performance() const noexcept override { return performance_; }

    Result<bool> recognises(std::byte first) const noexcept override {
        return attempt([&] { return DeviceAddress::recognises(first); });
    }
    std::size_t device_address_size(const std::byte* address) const noexcept override {
        return DeviceAddress::packed_size(*address);
    }
    std::size_t alternatives_size(const std::byte* first) const noexcept override {
        return DeviceAddress::packed_alternatives_size(*first);
    }
    bool is_local(Bytes device_address) const noexcept override;
    bool takes_streams() const noexcept override { return streams_.is_listening(); }
    Result<void> check_reachable(Bytes device_address) const noexcept override;
    Result<protocol::PeerKey> identify(const protocol::Address&,
                                       unsigned path_index) const noexcept override;
    Result<std::unique_ptr<protocol::Path>> resolve(const protocol::Address&,
                                                    unsigned path_index) noexcept override;
    std::vector<std::unique_ptr<protocol::Path>> candidates(const protocol::Address&,
                                                            protocol::Token) noexcept override;
    std::unique_ptr<protocol::Path> path_back(const protocol::Origin&,
                                              const protocol::Address&) noexcept override;

    std::unique_ptr<protocol::Path> stream_beside(const protocol::Path&, const protocol::Address&,
                                                  protocol::Token) noexcept override;
    std::unique_ptr<protocol::ByteStream> open_stream(const protocol::Path&,
                                                      const protocol::Address&,
                                                      protocol::Token) noexcept override;
    std::unique_ptr<protocol::ByteStream> accept_stream() noexcept override {
        return streams_.take_accepted_byte_stream();
    }
    void look_for_streams() noexcept override { streams_.look(); }

    std::size_t send(std::span<const protocol::Datagram> datagrams) noexcept override {
        !datagrams.empty() && datagrams.front().path->is_stream ? streams_.note_traffic()
                                                                : poller_.note_traffic();
        return sender_.send(datagrams);
    }
    std::size_t receive(std::span<protocol::Arrival> arrivals) noexcept override {
        const Time now = Clock::now();
        return streams_.is_due(now) ? receive_from_both(arrivals, now)
                                    : poller_.receive(arrivals, now);
    }
    /// The kernel charges its own overhead to the buffer, and frees what was read in batches.
    std::size_t receive_capacity() const noexcept override {
        return port_.sockets[0].receive_buffer() / 2;
    }
    std::size_t queued_bytes(const protocol::Path& path) const noexcept override {
        return static_cast<const Path&>(path).queued_bytes();
    }
    std::uint64_t overflows() const noexcept override { return poller_.drops(); }
    std::uint64_t drops() const noexcept override { return sender_.drops() + poller_.drops(); }

    // The kernel copies during the call, so there is nothing to register or to wait for.
    Result<std::unique_ptr<Registration>> register_memory(MutableBytes) noexcept override {
        return nullptr;
    }
    void drain() noexcept override {}

    int event_descriptor() const noexcept override { return poll_set_.descriptor(); }
    void arm() noexcept override {
        poller_.arm();
        streams_.look();
    }
    void close_in_child() noexcept override;

private:
    [[gnu::noinline]] std::size_t receive_from_both(std::span<protocol::Arrival> arrivals,
                                                    Time now);
    std::unique_ptr<protocol::Path> datagram_path(const DeviceAddress& peer, const Candidate&,
                                                  std::uint16_t port);
    std::unique_ptr<protocol::Path> finish(std::unique_ptr<Path> path,
                                           const DeviceAddress& peer) const;

    ArrivalBuffers buffers_;
    Port port_;
    const Epoll poll_set_;
    Streams streams_;
    Router router_;
    protocol::LinkTraits traits_;
    protocol::Address address_;
    Performance performance_;
    Poller poller_;
    Sender sender_;
    bool has_skipped_sockets_ = false;
};

}  // namespace ucshim::wire::udp

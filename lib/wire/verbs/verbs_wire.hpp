#pragma once

#include "wire/verbs/receive_queue.hpp"
#include "wire/verbs/send_queue.hpp"
#include "wire/wire.hpp"

namespace ucshim::wire::verbs {

/// Stock's packets on one UD QP. UCP opens every port, and may then prefer other transports, so
/// most of the memory is pinned only when the first peer is resolved.
class VerbsWire final : public Wire {
public:
    /// Fails with the reason if the port cannot be used.
    static std::unique_ptr<VerbsWire> open(Hca&, std::uint8_t port, const Settings&,
                                           const protocol::LinkOptions&);
    VerbsWire(Hca&, std::unique_ptr<const Port>, const protocol::LinkOptions&, const Settings::Ud&);
    ~VerbsWire() override;

    const protocol::LinkTraits& traits() const noexcept override { return traits_; }
    const protocol::Address& address() const noexcept override { return address_; }
    Performance performance() const noexcept override { return performance_; }
    Result<std::unique_ptr<Registration>> register_memory(MutableBytes memory) noexcept override {
        return hca_.register_memory(memory);
    }
    std::span<const HugePages> huge_pages() const noexcept override {
        return port_->settings().huge_pages;
    }

    std::size_t device_address_size(const std::byte* address) const noexcept override {
        return DeviceAddress::packed_size(*address);
    }
    Result<void> check_reachable(Bytes device_address) const noexcept override;
    Result<protocol::PeerKey> identify(const protocol::Address&,
                                       unsigned path_index) const noexcept override;
    Result<std::unique_ptr<protocol::Path>> resolve(const protocol::Address&,
                                                    unsigned path_index) noexcept override;

    std::size_t send(std::span<const protocol::Datagram>) noexcept override;
    std::size_t receive(std::span<protocol::Arrival>) noexcept override;
    void drain() noexcept override;
    void begin_closing() noexcept override;
    void retire_sends(std::uint16_t number) noexcept override {
        sends_.retire(sends_.posted() - static_cast<std::uint16_t>(sends_.posted() - number));
    }
    std::size_t receive_capacity() const noexcept override {
        return receives_.posted() * traits_.datagram_cost;
    }
    void expect_window(std::size_t datagrams) noexcept override { receives_.allow(datagrams); }

    int event_descriptor() const noexcept override { return pair_.event_descriptor(); }
    /// Also wakes when a full send queue has room again.
    void arm() noexcept override;

    std::uint64_t drops() const noexcept override {
        return sends_.drops() + receives_.drops() + unresolved_drops_;
    }

    SendQueue& send_queue() { return sends_; }

private:
    void activate();
    [[gnu::noinline]] std::size_t send_resolved(std::span<const protocol::Datagram>);
    void use_idle_time();
    void recover_if_failed() {
        for (const ibv_wc_status failure : {receives_.failure(), sends_.failure()}) {
            if (failure != IBV_WC_SUCCESS) [[unlikely]] {
                return restart(ibv_wc_status_str(failure));
            }
        }
    }
    [[gnu::cold, gnu::noinline]] void restart(const char* cause) noexcept;

    Hca& hca_;
    /// A paused link holds sends for any time, and not every driver can restart a queue pair. So
    /// we wait for as long as peers would.
    Duration drain_limit_;
    const std::unique_ptr<const Port> port_;
    const protocol::LinkTraits traits_;
    const Performance performance_;
    QueuePair pair_;
    const protocol::Address address_;
    Router router_;
    const std::unique_ptr<VerbsPath> self_;
    SendQueue sends_;
    ReceiveQueue receives_;
    unsigned polls_until_reap_ = 0;
    std::uint64_t restarts_ = 0;
    std::uint64_t unresolved_drops_ = 0;
};

}  // namespace ucshim::wire::verbs

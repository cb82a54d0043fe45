#pragma once

#include <deque>

#include "protocol/simulated_stream.hpp"

namespace ucshim::simulation {

struct Hardware {
    Format format = Format::wide;
    std::uint32_t max_datagram = 1472;
    /// In the link's units of cost. What arrives beyond it is lost.
    std::size_t receive_capacity = 4 << 20;
    std::size_t send_queue = SIZE_MAX;
    /// How long datagrams wait in the send queue. Stable slices are read only then.
    Duration device_delay{};
    /// With any, the link has candidate paths and streams. On the wide format only.
    Subnet subnets = 0;
    /// As in `LinkTraits`, if it has subnets.
    std::uint32_t least_for_stream = 16 << 10;
    std::uint32_t bytes_before_stream = 1 << 20;
};

Address address_of(Port port);

/// A link with the traits of the real wire of its format. It checks the engine's side of the
/// contract in link.hpp.
class SimulatedLink final : public Link {
public:
    static constexpr std::size_t headroom = 16;
    static constexpr MemoryKey key{7};

    SimulatedLink(Network& network, Port port, const Hardware& hardware);

    const LinkTraits& traits() const noexcept override { return traits_; }
    const Address& address() const noexcept override { return address_; }
    Result<std::unique_ptr<Registration>> register_memory(MutableBytes) noexcept override;
    Result<PeerKey> identify(const Address& address, unsigned path_index) const noexcept override;
    Result<std::unique_ptr<Path>> resolve(const Address& address, unsigned) noexcept override;
    std::vector<std::unique_ptr<Path>> candidates(const Address&, Token) noexcept override;
    std::unique_ptr<Path> path_back(const Origin&, const Address&) noexcept override;
    std::unique_ptr<Path> stream_beside(const Path&, const Address&, Token) noexcept override;
    std::unique_ptr<ByteStream> open_stream(const Path&, const Address&, Token) noexcept override;
    std::unique_ptr<ByteStream> accept_stream() noexcept override;
    std::size_t send(std::span<const Datagram> datagrams) noexcept override;
    std::size_t receive(std::span<Arrival> arrivals) noexcept override;
    void drain() noexcept override;
    std::size_t receive_capacity() const noexcept override { return hardware_.receive_capacity; }
    std::uint64_t overflows() const noexcept override { return overflows_; }
    std::size_t queued_bytes(const Path&) const noexcept override { return queued_by_others; }
    void expect_window(std::size_t datagrams) noexcept override { expected_datagrams += datagrams; }

    void arrive(Packet&& packet);
    /// When the device will next `drain` by itself.
    Time device_deadline() const { return outgoing_.empty() ? never : device_deadline_; }
    /// Receive buffers that the engine has not let go of.
    std::size_t buffers_on_loan();

    /// The next `receive` finds that a bulk stream is ready.
    void on_stream_event();
    std::size_t open_streams() const { return streams_.size(); }
    /// Ends every bulk stream, as a reset would.
    void cut_streams();

    /// As when descriptors are short.
    bool refuses_streams = false;
    /// Has no route.
    Port unreachable = 0;
    bool refuses_memory = false;
    std::size_t expected_datagrams = 0;
    std::size_t queued_by_others = 0;

private:
    struct Outgoing {
        Packet packet;
        boost::container::static_vector<Slice, max_datagram_slices> unread;

        void read_slices();
    };

    std::size_t cost(const Packet& packet) const {
        return packet.route.stream != 0
                   ? 0
                   : traits_.datagram_cost + traits_.byte_cost * packet.bytes.size();
    }
    std::size_t count_coalescable() const;
    std::unique_ptr<Path> make_path(Port to, const Route& route, bool is_stream, Token token);

    Network& network_;
    Hardware hardware_;
    LinkTraits traits_;
    Address address_;
    std::vector<Outgoing> outgoing_;
    Time device_deadline_;
    std::deque<Packet> incoming_;
    std::size_t incoming_cost_ = 0;
    std::uint64_t overflows_ = 0;
    std::vector<BufferRef> loans_;
    std::size_t loans_kept_ = 0;
    bool has_unseen_event_ = false;
    List<SimulatedStream, SimulatedStream> streams_;
    std::deque<std::unique_ptr<SimulatedStream>> backlog_;
};

}  // namespace ucshim::simulation

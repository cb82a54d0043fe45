#pragma once

#include "wire/udp/arrival_buffers.hpp"
#include "wire/udp/socket.hpp"

namespace ucshim::wire::udp {

/// Reads a socket into pooled buffers.
///
/// A batched read ends with a failed attempt, which delays a lone message. So reads are single
/// until several in a row have found something, or the caller has been away.
class Receiver {
public:
    Receiver(const Socket& socket, ArrivalBuffers& buffers);
    Receiver(const Receiver&) = delete;
    Receiver& operator=(const Receiver&) = delete;

    /// As `Link::receive`.
    std::size_t receive(std::span<protocol::Arrival> arrivals) noexcept;

    void expect_backlog() { batch_ = backlog_batch_; }
    std::uint64_t drops() const { return drops_; }

private:
    static constexpr std::size_t max_batch = 32;

    /// What one message of a read points to.
    struct Slot {
        BufferRef buffer;
        iovec piece;
        SocketAddress source;
        /// The control messages for GRO and ECN.
        alignas(cmsghdr) std::array<std::byte, 2 * CMSG_SPACE(sizeof(int))> control;
    };

    /// Returns how many of the first `wanted` slots have a buffer: fewer if memory has run out.
    std::size_t prepare(std::size_t wanted);
    /// Returns false if the message had to be dropped.
    bool deliver(std::size_t index, protocol::Arrival& arrival);
    void plan_next_batch(std::size_t received, std::size_t asked);

    const Socket& socket_;
    ArrivalBuffers& buffers_;
    std::size_t batch_ = 1;
    /// Each slot that is ever used takes a buffer, so this doubles only when a batch has been full.
    std::size_t backlog_batch_ = 2;
    std::size_t full_reads_ = 0;
    std::uint64_t drops_ = 0;
    std::array<mmsghdr, max_batch> messages_{};
    std::array<Slot, max_batch> slots_{};
};

}  // namespace ucshim::wire::udp

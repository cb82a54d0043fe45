#pragma once

#include <boost/align/align_up.hpp>

#include "protocol/link.hpp"

namespace ucshim::wire::udp {

/// What a wire's sockets and streams are read into. Any read may bring 64 KiB, so each is made into
/// a large buffer; what is small is copied out, and the large buffer serves the next read.
class ArrivalBuffers {
public:
    static constexpr std::size_t small_size = 2 << 10;
    static constexpr std::size_t large_size = 64 << 10;
    /// Behind the largest read, so that a message can be completed where its first part arrived.
    static constexpr std::size_t spare_size = large_size / 2;

    explicit ArrivalBuffers(std::size_t headroom)
        : headroom_(
              boost::alignment::align_up(std::max<std::size_t>(headroom, 1), alignof(Buffer))),
          small_(headroom_ + small_size),
          large_(headroom_ + large_size + spare_size) {}

    /// Where a buffer's data starts. At least `alignof(Buffer)` bytes lie before.
    std::byte* start_of(const BufferRef& buffer) const { return buffer->data() + headroom_; }

    /// Null if memory has run out.
    BufferRef take(std::size_t size) noexcept {
        try {
            return (size <= small_size ? small_ : large_).take();
        } catch (const std::bad_alloc&) {
            return nullptr;
        }
    }

    /// False if memory has run out.
    bool copy_into(protocol::Arrival& arrival, Bytes bytes) noexcept {
        arrival.buffer = take(bytes.size());
        if (arrival.buffer) {
            arrival.bytes = {start_of(arrival.buffer), append(start_of(arrival.buffer), bytes)};
        }
        return arrival.buffer != nullptr;
    }

private:
    const std::size_t headroom_;
    BufferPool small_;
    BufferPool large_;
};

}  // namespace ucshim::wire::udp

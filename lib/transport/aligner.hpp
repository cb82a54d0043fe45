#pragma once

#include <bit>
#include <limits>

#include "base/error.hpp"
#include "protocol/payload.hpp"

namespace ucshim::transport {

/// Moves received messages to where the user wants them: `offset` bytes before a multiple of
/// `alignment`. As in stock, the offset may be the larger: UCP asks for 8 with any alignment.
class Aligner {
public:
    Aligner(std::size_t alignment, std::size_t offset, std::size_t headroom)
        : alignment_(alignment), offset_(offset), headroom_(headroom) {
        if (!std::has_single_bit(alignment) || alignment > largest_alignment) {
            fail(UCS_ERR_INVALID_PARAM, "am_alignment is {}, but must be a power of two up to {}",
                 alignment, largest_alignment);
        }
        if (alignment > 1) {
            spare_ = Buffer::on_heap(largest_message + alignment);
        }
    }

    bool is_aligned(Bytes message) const { return padding_before(message.data()) == 0; }

    /// A copy that lasts until the next. It cannot fail, since the message is acknowledged.
    [[gnu::noinline]] MutableBytes passing_copy(Bytes message) {
        return copy_into(spare_->bytes(), message);
    }

    /// A copy with a buffer and headroom of its own, if there is memory for one.
    [[gnu::noinline]] Result<protocol::Payload> lasting_copy(Bytes message) const {
        return attempt([&] {
            auto copy = protocol::Payload::on_heap(message.size() + alignment_, headroom_);
            copy.bytes = copy_into(copy.bytes, message);
            return copy;
        });
    }

private:
    static constexpr std::size_t largest_alignment = 1 << 30;
    /// A length on the wire has 16 bits.
    static constexpr std::size_t largest_message = std::numeric_limits<std::uint16_t>::max();

    std::size_t padding_before(const std::byte* place) const {
        return -(reinterpret_cast<std::uintptr_t>(place) + offset_) & (alignment_ - 1);
    }
    MutableBytes copy_into(MutableBytes room, Bytes message) const {
        std::byte* const start = room.data() + padding_before(room.data());
        return {start, append(start, message)};
    }

    const std::size_t alignment_;
    const std::size_t offset_;
    const std::size_t headroom_;
    BufferRef spare_;
};

}  // namespace ucshim::transport

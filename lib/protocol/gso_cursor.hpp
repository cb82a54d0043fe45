#pragma once

#include <algorithm>

#include "protocol/packet.hpp"

namespace ucshim::protocol {

/// A packet's planned place in a GSO send, which takes datagrams of one size and a shorter
/// last. A trip through the kernel costs as much as tens of KiB, so a burst's packets are laid
/// end to end: one that leaves its datagram short shares it with the next.
///
///     | message A        | end of A, B, start of C | C                | end of C |
///
/// A default one can be followed by nothing. `limit` is the size of a full datagram.
class GsoCursor {
public:
    /// A fragment's header, and the body that a packet can hold inline. A smaller gap is padded, or
    /// ends the send if not even a length prefix fits.
    static constexpr std::uint32_t least_room = 60;

    GsoCursor() = default;

    bool begins_send() const { return start_ == Start::send; }
    bool shares_datagram() const { return start_ == Start::inside_datagram; }
    /// What the datagram before this one lacks of a full one.
    std::uint32_t gap_before() const { return gap_before_; }
    bool changes_last_datagram() const { return shares_datagram() || gap_before_ != 0; }

    std::uint32_t left_in_send() const {
        return start_ == Start::unplanned ? 0 : remaining(max_gso_size, send_end_);
    }

    /// The largest packet that can follow in the same send: none, or `least_room` or more.
    std::uint32_t room(std::uint32_t limit) const {
        const std::uint32_t gap = remaining(limit, datagram_end_);
        std::uint32_t room = 0;
        if (can_share(gap)) {
            room = remaining(std::min(left_in_send(), gap), prefixes());
        } else if (gap == 0 || gap >= missing_prefix()) {
            room = std::min(remaining(left_in_send(), gap), limit);
        }
        return room >= least_room ? room : 0;
    }

    /// The place of the packet that follows, which begins a send if there is no room for it.
    GsoCursor next(std::uint32_t size, std::uint32_t limit) const {
        const std::uint32_t gap = remaining(limit, datagram_end_);
        if (size > room(limit)) {
            return {Start::send, size, size, 0};
        }
        if (!can_share(gap)) {
            return {Start::datagram, send_end_ + gap + size, size, gap};
        }
        const std::uint32_t added = prefixes() + size;
        return {Start::inside_datagram, send_end_ + added, datagram_end_ + added, 0};
    }

private:
    enum class Start : std::uint8_t { unplanned, send, datagram, inside_datagram };

    GsoCursor(Start start, std::uint32_t send_end, std::uint32_t datagram_end,
              std::uint32_t gap_before)
        : send_end_(static_cast<std::uint16_t>(send_end)),
          datagram_end_(static_cast<std::uint16_t>(datagram_end)),
          gap_before_(static_cast<std::uint8_t>(gap_before)),
          start_(start) {}

    static std::uint32_t remaining(std::uint32_t amount, std::uint32_t taken) {
        return amount - std::min(amount, taken);
    }
    /// A packet gets its length prefix only once something follows it in its datagram.
    std::uint32_t missing_prefix() const { return shares_datagram() ? 0 : sizeof(LengthPrefix); }
    std::uint32_t prefixes() const { return missing_prefix() + sizeof(LengthPrefix); }
    bool can_share(std::uint32_t gap) const { return gap >= prefixes() + least_room; }

    std::uint16_t send_end_ = 0;
    std::uint16_t datagram_end_ = 0;
    std::uint8_t gap_before_ = 0;
    Start start_ = Start::unplanned;
};

}  // namespace ucshim::protocol

#pragma once

#include <array>

#include "base/list.hpp"
#include "protocol/gso_cursor.hpp"
#include "protocol/packet.hpp"

namespace ucshim::protocol {

/// A packet's body, gathered from up to `max_slices` places.
struct GatherList {
    std::array<Slice, max_slices> slices;
    std::uint8_t count = 0;
    std::uint32_t size = 0;

    void add(Slice slice) {
        if (slice.size != 0) {
            slices[count++] = slice;
            size += slice.size;
        }
    }
    void add(Bytes bytes, MemoryKey key = MemoryKey::none) {
        add({bytes.data(), static_cast<std::uint32_t>(bytes.size()), key});
    }
    void clear() { size = count = 0; }

    void set_to_part(const GatherList& whole, std::uint32_t offset, std::uint32_t length) {
        clear();
        for (const Slice& slice : std::span(whole.slices).first(whole.count)) {
            const std::uint32_t skipped = std::min(offset, slice.size);
            offset -= skipped;
            add({slice.data + skipped, std::min(slice.size - skipped, length - size), slice.key});
        }
    }

    std::byte* copy_to(std::byte* to) const {
        for (const Slice& slice : std::span(slices).first(count)) {
            to = append(to, {slice.data, slice.size});
        }
        return to;
    }
};

/// A packet from its making until its acknowledgement: first in a SendQueue, then in LossRecovery.
/// Once any of it has been sent, its content never changes.
struct TxPacket : ListHook<> {
    /// What fits behind the longest message header in `Datagram::header`.
    static constexpr std::size_t inline_capacity =
        max_header_size - header_size(Format::wide, Kind::message);

    TxPacket(Content what, BufferRef storage) : content(what), buffer(std::move(storage)) {}

    std::uint32_t size(Format format) const {
        return header_size(format, content.kind) + body.size;
    }
    /// Our own memory for the body, or for the start of it.
    std::byte* storage() { return buffer ? buffer->data() : inline_data.data(); }
    /// Makes the first `length` bytes of the storage the whole body.
    void use_storage(std::size_t length) {
        body.clear();
        body.add({storage(), length}, buffer ? buffer->key() : MemoryKey::none);
    }

    Psn psn;
    Content content;
    /// What it counts for in a window; see `LinkTraits`.
    std::uint32_t cost = 0;
    /// While it is unsent, more messages may join it until its body has this many bytes.
    std::uint32_t bundle_limit = 0;
    std::uint8_t transmissions = 0;
    /// It waits to be retransmitted.
    bool is_lost = false;
    bool requested_ack = false;
    /// It was in flight while the receiver had no room, so its loss says nothing of the path.
    bool was_refused = false;
    /// It is on its way through the BulkPath.
    bool was_streamed = false;
    /// Some of the body is the user's memory.
    bool is_zero_copy = false;
    /// Where its next subpackets start: the peer has what comes before, or the link had room for
    /// it.
    SubpacketOffset split_progress = 0;
    /// Its planned place in a GSO send.
    GsoCursor position;
    Time sent_at;
    BufferRef buffer;
    GatherList body;
    std::array<std::byte, inline_capacity> inline_data;
};

}  // namespace ucshim::protocol

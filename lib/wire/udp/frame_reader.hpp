#pragma once

#include <cstring>

#include "wire/udp/arrival_buffers.hpp"

namespace ucshim::wire::udp {

/// On a stream, this precedes what one GSO send would have carried.
struct FrameHeader {
    std::uint16_t size;
    /// Of each datagram but the last.
    std::uint16_t segment_size;

    bool is_valid() const { return segment_size != 0 && segment_size <= size; }
};

/// Cuts a stream's bytes into frames, each in a buffer of its own. A read that completes a large
/// frame stops after the next header, so large frames are never copied while they keep coming.
///
/// It holds a buffer only for an unfinished frame, whose body starts at the buffer's start.
class FrameReader {
public:
    explicit FrameReader(ArrivalBuffers& buffers) : buffers_(buffers) {}

    /// Calls `read` with a place for bytes, and is told how many have come. Gives `take` an Arrival
    /// for each frame that they complete. False if the stream is malformed or memory has run out,
    /// after which it must not be called again.
    bool read_once(const auto& read, const auto& take) {
        const BufferRef buffer =
            unfinished_ ? std::move(unfinished_) : buffers_.take(ArrivalBuffers::large_size);
        if (!buffer) {
            return false;
        }
        const MutableBytes all(header_of(buffer),
                               2 * sizeof(FrameHeader) + ArrivalBuffers::large_size);
        const std::size_t known = size_of_frame(all.first(filled_));
        const std::size_t end =
            known > ArrivalBuffers::small_size ? known + sizeof(FrameHeader) : all.size();
        MutableBytes rest = all.first(filled_ + read(all.first(end).subspan(filled_)));

        bool is_given_away = false;
        for (std::size_t size = 0; (size = size_of_frame(rest)) <= rest.size();
             rest = rest.subspan(size)) {
            const auto header = load<FrameHeader>(rest.data());
            protocol::Arrival arrival{.bytes = rest.subspan(sizeof header, header.size),
                                      .segment_size = header.segment_size};
            if (rest.data() == all.data() && header.size > ArrivalBuffers::small_size) {
                arrival.buffer = buffer;
                is_given_away = true;
            }
            if (!header.is_valid() ||
                (!arrival.buffer && !buffers_.copy_into(arrival, arrival.bytes))) {
                return false;
            }
            take(std::move(arrival));
        }
        return keep(rest, is_given_away ? nullptr : buffer);
    }

private:
    /// With its header. If that is incomplete, the size of a header.
    static std::size_t size_of_frame(Bytes start) {
        return sizeof(FrameHeader) +
               (start.size() < sizeof(FrameHeader) ? 0 : load<FrameHeader>(start.data()).size);
    }

    std::byte* header_of(const BufferRef& buffer) const {
        return buffers_.start_of(buffer) - sizeof(FrameHeader);
    }

    /// `reusable` may be null.
    bool keep(Bytes start, BufferRef reusable) {
        filled_ = start.size();
        if (start.empty()) {
            return true;
        }
        unfinished_ = reusable ? std::move(reusable) : buffers_.take(ArrivalBuffers::large_size);
        if (unfinished_ && header_of(unfinished_) != start.data()) {
            std::memmove(header_of(unfinished_), start.data(), start.size());
        }
        return unfinished_ != nullptr;
    }

    ArrivalBuffers& buffers_;
    BufferRef unfinished_;
    std::size_t filled_ = 0;
};

}  // namespace ucshim::wire::udp

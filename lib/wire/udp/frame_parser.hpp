#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/bytes.hpp"

namespace ucshim::wire::udp {

/// On a stream, this precedes what one GSO send would have carried.
struct FrameHeader {
    std::uint16_t size;
    /// Of each datagram but the last.
    std::uint16_t segment_size;

    bool is_valid() const { return segment_size != 0 && segment_size <= size; }
};

/// Cuts a stream's bytes into frames, however the reads have cut them. It keeps at most one
/// unfinished frame.
class FrameParser {
public:
    /// Gives `take` each frame that `input` completes, as its header and body. False if the stream
    /// is malformed.
    bool parse(Bytes input, const auto& take) {
        while (!input.empty()) {
            Bytes frame = input;
            if (!partial_.empty() || missing_from(input) != 0) {
                const Bytes part = input.first(std::min(input.size(), missing_from(partial_)));
                partial_.insert(partial_.end(), part.begin(), part.end());
                input = input.subspan(part.size());
                frame = partial_;
                if (missing_from(frame) != 0) {
                    continue;
                }
            }
            const auto header = load<FrameHeader>(frame.data());
            if (!header.is_valid()) {
                return false;
            }
            take(header, frame.subspan(sizeof header, header.size));
            input = input.subspan(partial_.empty() ? sizeof header + header.size : 0);
            partial_.clear();
        }
        return true;
    }

private:
    /// To complete the header, or else the frame, that `bytes` start with.
    static std::size_t missing_from(Bytes bytes) {
        const std::size_t size =
            sizeof(FrameHeader) +
            (bytes.size() < sizeof(FrameHeader) ? 0 : load<FrameHeader>(bytes.data()).size);
        return size - std::min(size, bytes.size());
    }

    std::vector<std::byte> partial_;
};

}  // namespace ucshim::wire::udp

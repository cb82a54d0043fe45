#pragma once

#include <algorithm>

#include "base/buffer.hpp"

namespace ucshim::protocol {

/// Received bytes, and the buffer that keeps them.
struct Payload {
    BufferRef buffer;
    MutableBytes bytes;
    /// Nothing else lives in the buffer, so the headroom before the bytes is free to use.
    bool exclusive = false;

    /// Room for `size` bytes outside the link's memory, which is scarce.
    static Payload on_heap(std::size_t size, std::size_t headroom) {
        BufferRef buffer = Buffer::on_heap(headroom + size);
        const MutableBytes bytes = buffer->bytes().subspan(headroom);
        return {std::move(buffer), bytes, true};
    }

    [[gnu::noinline]] Payload copy_to_heap(std::size_t headroom) const {
        Payload copy = on_heap(bytes.size(), headroom);
        append(copy.bytes.data(), bytes);
        return copy;
    }
};

/// Joins the consecutive parts of one whole.
class Assembly {
public:
    bool empty() const { return !whole_.buffer; }
    std::size_t total() const { return whole_.bytes.size(); }

    void start(Payload room) {
        whole_ = std::move(room);
        filled_ = 0;
    }

    void clear() { start({}); }

    std::size_t filled() const { return filled_; }

    /// True when the whole is complete. What runs past its end is padding.
    bool add(Bytes part) {
        part = part.first(std::min(part.size(), total() - filled_));
        append(&whole_.bytes[filled_], part);
        filled_ += part.size();
        return filled_ == total();
    }

    Payload take() { return std::exchange(*this, {}).whole_; }

private:
    Payload whole_;
    std::size_t filled_ = 0;
};

}  // namespace ucshim::protocol

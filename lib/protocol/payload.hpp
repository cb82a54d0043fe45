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
    /// Nothing lives after the bytes.
    bool has_free_tail = false;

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
class Reassembler {
public:
    bool empty() const { return !whole_.buffer; }
    std::size_t total() const { return whole_.bytes.size(); }

    void start(Payload room) {
        whole_ = std::move(room);
        filled_ = 0;
    }

    /// Starts on top of the first part, if the rest has room behind it. That spares copying it.
    bool start_in_place(const Payload& first, std::size_t total) {
        const MutableBytes all = first.buffer->bytes();
        const std::size_t offset = first.bytes.data() - all.data();
        if (!first.has_free_tail || offset + total > all.size()) {
            return false;
        }
        start({first.buffer, all.subspan(offset, total), first.exclusive});
        return true;
    }

    void clear() { start({}); }

    std::size_t filled() const { return filled_; }

    /// True when the whole is complete. What runs past its end is padding.
    bool add(Bytes part) {
        part = part.first(std::min(part.size(), total() - filled_));
        if (std::byte* const place = &whole_.bytes[filled_]; place != part.data()) {
            append(place, part);
        }
        filled_ += part.size();
        return filled_ == total();
    }

    Payload take() { return std::exchange(*this, {}).whole_; }

private:
    Payload whole_;
    std::size_t filled_ = 0;
};

}  // namespace ucshim::protocol

#pragma once

#include "base/object_pool.hpp"
#include "containers/frag_list.hpp"
#include "protocol/packet.hpp"
#include "protocol/payload.hpp"

namespace ucshim::protocol {

/// Keeps one connection's packets that arrived beyond a gap, until the gap closes.
class ReorderBuffer {
public:
    struct Packet : FragList::Element {
        Content content;
        Payload payload;
    };

    /// The memory that all connections of an interface share.
    struct Store {
        /// A thousand of the largest datagrams.
        static constexpr std::size_t max_bytes = 64 << 20;

        ObjectPool<Packet> packets;
        std::size_t bytes = 0;
    };

    /// A quarter of the 16 bits that SACK ranges have: 10 Gbit/s for 20 ms at Ethernet's MTU.
    static constexpr std::int32_t max_lead = 1 << 14;

    explicit ReorderBuffer(Store& store) : store_(store) {}
    ReorderBuffer(const ReorderBuffer&) = delete;
    ReorderBuffer& operator=(const ReorderBuffer&) = delete;
    ~ReorderBuffer() { clear(); }

    bool empty() const { return order_.empty() && due_ == nullptr; }
    /// Whether a packet's turn has come, and it has not been popped.
    bool has_due() const { return due_ != nullptr; }

    enum class Outcome { kept, duplicate, refused };

    /// `received` is the last packet taken in order.
    Outcome keep(Psn received, Psn psn, Content content, Payload payload);

    /// Tells that `psn` was taken in order without being kept. Then take all that are due.
    void note_taken_in_order(Psn psn);
    /// The next in order, or null. It stays until it is popped.
    const Packet* due();
    void pop();

    /// Writes as many ranges as fit, and returns how many there are.
    std::size_t list_ranges(std::span<SackRange> ranges) const;

    void clear();

private:
    static std::size_t weight(const Packet& packet) {
        return sizeof packet + sizeof(Buffer) + packet.payload.buffer->capacity();
    }
    void release(Packet& packet);

    Store& store_;
    FragList order_{0, FragList::unlimited_holes};
    Packet* due_ = nullptr;
};

}  // namespace ucshim::protocol

#include "protocol/send_queue.hpp"

namespace ucshim::protocol {

SendQueue::~SendQueue() {
    clear();
    context_.completions.discard(waiters_);
}

void SendQueue::clear() {
    packets_.clear_and_dispose(context_.packets.disposer());
    cost_ = 0;
}

bool SendQueue::reserve_in_bundle(std::size_t size) {
    TxPacket& packet = packets_.back();
    const bool is_bundle = packet.content.kind == Kind::bundle;
    const std::size_t used = packet.body.size + (is_bundle ? 0 : sizeof(RecordHeader));
    const std::size_t record_size = sizeof(RecordHeader) + size;
    if (used + record_size > packet.bundle_limit || record_size > largest_bundled) {
        return false;
    }
    if (!is_bundle || used + record_size > packet.buffer->capacity()) {
        BufferRef larger = context_.send_buffers.take(used + record_size);
        packet.body.copy_to(
            is_bundle ? larger->data()
                      : start_record(larger->data(), packet.content.tag, packet.body.size));
        packet.buffer = std::move(larger);
        packet.content = {Kind::bundle};
        packet.use_storage(used);
    }
    return true;
}

void SendQueue::segment_last(std::uint32_t limit) {
    TxPacket& packet = packets_.back();
    const bool follows_on = context_.traits.has_gso() && &packet != &packets_.front();
    const GsoCursor before = follows_on ? std::next(packets_.rbegin())->position : GsoCursor();
    const std::uint32_t size = packet.size(context_.traits.format);
    const std::uint32_t room = before.room(limit);

    // The receiver has to reassemble what is cut, so a packet that fits a datagram is cut only if
    // at least half of it then goes with the present send.
    const bool is_worth_cutting = room != 0 && size > room && 2 * before.left_in_send() >= size;
    packet.position = before.next(size, limit);
    // Only a bundle that has grown can lack the memory, and that can still go as subpackets.
    if ((size > limit || is_worth_cutting) &&
        attempt([&] { context_.packets.reserve(most_fragments(packet.body.size) - 1); })) {
        fragment_last(before, limit);
    }
}

/// The packet becomes its own first fragment.
[[gnu::flatten]] void SendQueue::fragment_last(GsoCursor before, std::uint32_t limit) {
    static_assert(header_size(Format::wide, Kind::fragment) + TxPacket::inline_capacity <=
                      GsoCursor::least_room,
                  "no later fragment may point into the first");
    TxPacket& first = packets_.back();
    const GatherList whole = first.body;
    const std::uint32_t header = header_size(context_.traits.format, Kind::fragment);
    std::uint32_t offset = 0;
    const auto fill_and_push = [&](TxPacket& fragment) {
        const std::uint32_t room = before.room(limit);
        fragment.body.set_to_part(whole, offset,
                                  (room != 0 ? room : std::min(limit, max_gso_size)) - header);
        fragment.position = before = before.next(header + fragment.body.size, limit);
        offset += fragment.body.size;
        push(fragment);
    };

    packets_.pop_back();
    cost_ -= first.cost;
    next_psn_ = first.psn;
    first.content = {Kind::fragment,
                     first.content.kind == Kind::bundle ? bundle_tag : first.content.tag,
                     static_cast<std::uint16_t>(whole.size)};
    first.bundle_limit = 0;
    fill_and_push(first);
    while (offset < whole.size) {
        TxPacket& fragment = context_.packets.make(first.content, first.buffer);
        fragment.is_zero_copy = first.is_zero_copy;
        fill_and_push(fragment);
    }

    // Whoever waited for the packet now waits for its last fragment.
    const Psn last = next_psn_ - 1;
    flush_target_ = flush_target_ == first.psn ? last : flush_target_;
    Completions::retarget(waiters_, first.psn, last);
}

void SendQueue::check_invariants() const {
    std::uint32_t cost = 0;
    Psn next = packets_.empty() ? next_psn_ : packets_.front().psn;
    for (const TxPacket& packet : packets_) {
        invariant(packet.psn == std::exchange(next, next + 1), "queued PSNs are consecutive");
        invariant(packet.transmissions == 0 && !packet.is_lost, "a queued packet is unsent");
        cost += packet.cost;
    }
    invariant(next == next_psn_, "queued PSNs end just before the next");
    invariant(cost == cost_, "a send queue's cost is that of its packets");
    invariant(flush_target_ < next_psn_, "only a packet that exists is awaited");
}

}  // namespace ucshim::protocol

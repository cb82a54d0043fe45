#include "protocol/reorder_buffer.hpp"

namespace ucshim::protocol {

ReorderBuffer::Outcome ReorderBuffer::keep(Psn received, Psn psn, Content content,
                                           Payload payload) {
    if (psn - received > max_lead || store_.bytes > Store::max_bytes) {
        return Outcome::refused;
    }
    if (order_.empty()) {
        order_.set_head(received.low());
    }
    Packet& packet = store_.packets.make(Packet{{}, content, std::move(payload)});
    if (order_.insert(packet, psn.low()) == FragList::Order::duplicate) {
        store_.packets.destroy(packet);
        return Outcome::duplicate;
    }
    store_.bytes += weight(packet);
    return Outcome::kept;
}

void ReorderBuffer::note_taken_in_order(Psn psn) {
    FragList::Element not_stored{};
    order_.insert(not_stored, psn.low());
}

const ReorderBuffer::Packet* ReorderBuffer::due() {
    if (due_ == nullptr) {
        due_ = static_cast<Packet*>(order_.pull());
    }
    return due_;
}

void ReorderBuffer::pop() {
    release(*std::exchange(due_, nullptr));
}

std::size_t ReorderBuffer::list_ranges(std::span<SackRange> ranges) const {
    auto next = ranges.begin();
    order_.for_each_run([&](std::uint16_t first, std::uint16_t last) {
        *next++ = {first, last};
        return next != ranges.end();
    });
    return order_.run_count();
}

void ReorderBuffer::clear() {
    if (has_due()) {
        pop();
    }
    while (FragList::Element* element = order_.pull(true)) {
        release(static_cast<Packet&>(*element));
    }
}

void ReorderBuffer::release(Packet& packet) {
    store_.bytes -= weight(packet);
    store_.packets.destroy(packet);
}

}  // namespace ucshim::protocol

#include "protocol/receive_queue.hpp"

namespace ucshim::protocol {
namespace {

/// Calls a function when the scope ends, also by an exception.
template <class Function>
struct Finally {
    ~Finally() { function(); }
    Function function;
};
template <class Function>
Finally(Function) -> Finally<Function>;

/// At least two datagrams, so that a sender never has to stop and wait for each.
std::uint32_t window_to_advertise(const Context& context) {
    const std::uint64_t datagram = context.cost(ethernet_datagram);
    return std::clamp<std::uint64_t>(context.flow_control.share_of(context.link.receive_capacity()),
                                     2 * datagram, context.traits.max_rwnd * datagram);
}

void start_message(Context& context, Reassembler& message, std::size_t total,
                   const Payload& fragment, Caller caller) {
    const std::size_t headroom = context.config.headroom;
    // A pooled buffer is for messages that fill a good part of it and are delivered at once.
    if (caller == Caller::background || total > context.max_message ||
        total <= context.max_message / 4) {
        message.start(Payload::on_heap(total, headroom));
    } else if (!message.start_in_place(fragment, total)) {
        BufferRef buffer = context.reassembly_buffers.take();
        const MutableBytes room = buffer->bytes().subspan(headroom, total);
        message.start({std::move(buffer), room, true});
    }
}

}  // namespace

ReceiveBuffers& ReceiveQueue::buffers(Context& context) {
    if (buffers_ == nullptr) {
        buffers_ = &context.receive_buffers.make(context.reorder_store);
    }
    return *buffers_;
}

void ReceiveQueue::release_if_empty(Context& context) {
    if (buffers_ != nullptr) {
        if (!buffers_->packet.empty() && buffers_->packet_psn <= last_) [[unlikely]] {
            buffers_->packet.clear();  // It has come whole meanwhile.
        }
        if (buffers_->empty()) {
            clear(context);
        }
    }
}

void ReceiveQueue::clear(Context& context) {
    if (buffers_ != nullptr) {
        context.receive_buffers.destroy(*std::exchange(buffers_, nullptr));
    }
}

void ReceiveQueue::on_packet(Context& context, Content content, Psn psn, Payload&& body,
                             Caller caller) {
    const Finally release{[&] { release_if_empty(context); }};
    if (is_stuck() && !accept_due(context, caller)) [[unlikely]] {
        ++context.counters.drops;
    } else if (psn != last_ + 1) [[unlikely]] {
        on_out_of_order(context, content, psn, std::move(body));
    } else {
        accept_and_enqueue(context, content, std::move(body), caller);
        if (buffers_ != nullptr && !buffers_->reordered.empty()) [[unlikely]] {
            buffers_->reordered.note_taken_in_order(last_);
            accept_due(context, caller);
        }
    }
}

void ReceiveQueue::accept_and_enqueue(Context& context, Content content, Payload&& body,
                                      Caller caller) {
    accept(context, content, std::move(body), caller,
           [&](Delivery&& delivery) { enqueue(context, std::move(delivery), caller); });
}

void ReceiveQueue::on_out_of_order(Context& context, Content content, Psn psn, Payload&& body) {
    auto outcome = ReorderBuffer::Outcome::duplicate;
    owe_sack(psn > last_);
    if (psn > last_) {
        // It may stay for long, so it must not pin a buffer that is mostly empty or others'.
        if (!body.exclusive || 2 * body.bytes.size() < body.buffer->capacity()) {
            body = body.copy_to_heap(context.config.headroom);
        }
        outcome = buffers(context).reordered.keep(last_, psn, content, std::move(body));
    }
    context.counters.drops += outcome == ReorderBuffer::Outcome::kept ? 0 : 1;
    if (outcome == ReorderBuffer::Outcome::duplicate && carries_messages(content.kind) &&
        duplicates_ != UINT8_MAX) {
        ++duplicates_;
    }
}

bool ReceiveQueue::accept_due(Context& context, Caller caller) {
    ReorderBuffer& reordered = buffers_->reordered;
    const Result<void> outcome = attempt([&] {
        for (; const ReorderBuffer::Packet* packet = reordered.due(); reordered.pop()) {
            accept_and_enqueue(context, packet->content, Payload(packet->payload), caller);
        }
    });
    owes_sack_ = true;
    saw_gap_ = !reordered.empty();
    release_if_empty(context);
    return outcome.has_value();
}

void ReceiveQueue::accept_control(Context& context, Kind kind) {
    closes_.fin = closes_.fin || kind == Kind::fin;
    closes_.shutdown = closes_.shutdown || kind == Kind::shutdown;
    if (!is_handshake(kind)) {
        owe_ack(context);
    }
}

std::optional<Delivery> ReceiveQueue::reassemble(Context& context, Content content,
                                                 const Payload& fragment, Caller caller) {
    Reassembler& message = buffers(context).message;
    if (message.empty()) {
        start_message(context, message, content.total, fragment, caller);
    }
    context.deliveries.reserve();  // A message that is lost after this would not be sent again.
    if (message.total() == content.total) [[likely]] {
        if (!message.add(fragment.bytes)) {
            return std::nullopt;
        }
        Delivery whole{message.take(), content.tag, content.tag == bundle_tag};
        if (!whole.is_bundle || is_whole_bundle(whole.payload.bytes)) [[likely]] {
            return whole;
        }
    }
    message.clear();
    ++context.counters.drops;
    return std::nullopt;
}

std::optional<Payload> ReceiveQueue::on_subpacket(Context& context, const Header& header,
                                                  Bytes body) {
    if (header.psn <= last_) {
        owe_sack();
        ++context.counters.drops;
        return std::nullopt;
    }
    const Finally release{[&] { release_if_empty(context); }};
    Reassembler& packet = buffers(context).packet;
    Psn& psn = buffers_->packet_psn;
    const std::size_t offset = load<SubpacketOffset>(body.data());
    const Bytes part = body.subspan(sizeof(SubpacketOffset));
    // Retransmissions add up, however they are cut, and the packet needed next is never displaced.
    if (offset == 0 && (packet.empty() || (psn != header.psn && psn != last_ + 1))) {
        packet.start(Payload::on_heap(header.content.total, context.config.headroom));
        psn = header.psn;
    }
    if (header.psn != psn || header.content.total != packet.total() || offset > packet.filled() ||
        offset + part.size() <= packet.filled()) {
        ++context.counters.drops;
    } else if (packet.add(part.subspan(packet.filled() - offset))) {
        return packet.take();
    }
    return std::nullopt;
}

void ReceiveQueue::owe_ack(Context& context) {
    owes_ack_ = true;
    context.flow_control.count_sender(counted_in_, context.clock.now());
    if (uses_sack_) {
        // A change of under an eighth is not worth a packet of its own.
        const std::uint64_t due = window_to_advertise(context);
        owes_sack_ = owes_sack_ || 8 * due < 7ULL * rwnd_ || 7 * due > 8ULL * rwnd_;
    }
}

Bytes ReceiveQueue::write_sack(Context& context, MutableBytes space, std::int64_t stamp,
                               std::int64_t echo) {
    std::array<SackRange, Sack::max_ranges> all;
    const std::span ranges =
        std::span(all).first((space.size() - sizeof(Sack)) / sizeof(SackRange));
    const std::size_t count = buffers_ != nullptr ? buffers_->reordered.list_ranges(ranges) : 0;
    rwnd_ = window_to_advertise(context);
    const bool has_overflowed =
        (count != 0 || echo != 0) &&
        context.flow_control.has_overflowed(context.link.overflows(), context.clock.now());
    const Sack sack{
        .flags = static_cast<std::uint8_t>(
            (is_paused_ ? Sack::pause : 0) | (saw_ce_mark_ ? Sack::ecn_echo : 0) |
            (has_refused_ || context.deliveries.is_full() ? Sack::refusing : 0) |
            (count > ranges.size() ? Sack::truncated : 0) | (has_overflowed ? Sack::overflow : 0)),
        .duplicates = duplicates_,
        .max_datagram = static_cast<std::uint16_t>(std::min(context.traits.max_datagram, 0xffffU)),
        .rwnd = rwnd_,
        .stamp = stamp,
        .echo = echo,
        .reassembled = static_cast<SubpacketOffset>(
            buffers_ != nullptr && buffers_->packet_psn == last_ + 1 ? buffers_->packet.filled()
                                                                     : 0)};
    return {space.data(), append(append(space.data(), bytes_of(sack)),
                                 std::as_bytes(ranges.first(std::min(count, ranges.size()))))};
}

}  // namespace ucshim::protocol

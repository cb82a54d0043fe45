#pragma once

#include "protocol/context.hpp"

namespace ucshim::protocol {

/// Who is making progress. The background thread cannot deliver messages, so it copies them out of
/// the link's scarce buffers.
enum class Caller : std::uint8_t { application, background };

/// What a ReceiveQueue needs only while it holds packets or parts of them.
struct ReceiveBuffers {
    explicit ReceiveBuffers(ReorderBuffer::Store& store) : reordered(store) {}

    bool empty() const { return reordered.empty() && message.empty() && packet.empty(); }

    ReorderBuffer reordered;
    Reassembler message;
    /// A packet that comes as subpackets, and its PSN.
    Reassembler packet;
    Psn packet_psn;
};

/// The receiving half of a connection: puts packets in order, reassembles messages, hands them to
/// the DeliveryQueue, and knows which ACK it owes.
///
/// An ACK is owed when the sender requests one, and any outgoing packet pays that. A gap, a
/// duplicate, an ECN mark or a change of the window owes a SACK at once, or to a stock peer an ACK
/// or a NACK.
///
/// Invariants: every packet up to `last` has been accepted exactly once; the buffers exist only
/// while they hold something. A packet that a SACK has reported is never dropped, even if memory
/// runs out.
class ReceiveQueue {
public:
    explicit ReceiveQueue(Psn first) : last_(first - 1) {}
    ReceiveQueue(const ReceiveQueue&) = delete;
    ReceiveQueue& operator=(const ReceiveQueue&) = delete;
    /// Frees all that it holds, as it must before it is destroyed.
    void clear(Context& context);

    /// The last packet accepted in order: the cumulative ACK.
    Psn last() const { return last_; }
    /// For a first packet that the handshake has dealt with.
    void skip_to(Psn psn) { last_ = std::max(last_, psn); }

    /// Header prediction, as in TCP: whether this packet is the next, with nothing else under way.
    bool is_predicted(Psn psn) const { return psn == last_ + 1 && buffers_ == nullptr; }
    /// Takes the next packet in order, and gives `deliver` the message or bundle that it completes.
    template <class Deliver>
    void accept(Context& context, Content content, Payload&& body, Caller caller,
                Deliver&& deliver) {
        if (content.kind == Kind::message || content.kind == Kind::bundle) [[likely]] {
            if (caller == Caller::background) [[unlikely]] {
                body = body.copy_to_heap(context.config.headroom);
            }
            deliver(Delivery{std::move(body), content.tag, content.kind == Kind::bundle});
        } else if (content.kind != Kind::fragment) {
            accept_control(context, content.kind);
        } else if (std::optional<Delivery> whole = reassemble(context, content, body, caller)) {
            deliver(std::move(*whole));
        }
        ++last_;
        ++context.counters.accepted;
    }
    /// The usual `deliver`.
    void enqueue(Context& context, Delivery&& delivery, Caller caller) {
        caller == Caller::application
            ? context.deliveries.push(std::move(delivery), delivery_mark_)
            : context.deliveries.push_from_background(std::move(delivery), delivery_mark_);
    }

    /// Takes any packet that has a PSN.
    void on_packet(Context& context, Content content, Psn psn, Payload&& body, Caller caller);
    /// Returns the whole packet, once this completes it.
    std::optional<Payload> on_subpacket(Context& context, const Header& header, Bytes body);
    /// Whether a packet whose turn has come is still waiting for memory.
    bool is_stuck() const { return buffers_ != nullptr && buffers_->reordered.has_due(); }
    /// Accepts the packets whose turn has come. False if it is still stuck.
    [[gnu::noinline]] bool accept_due(Context& context, Caller caller);

    /// What has been accepted since the last call.
    struct CloseSignals {
        bool fin : 1 = false;
        bool shutdown : 1 = false;
    };
    CloseSignals take_closes() { return std::exchange(closes_, {}); }

    /// Whether our SACKs ask the peer to admit no new sends from its user. What it has queued still
    /// comes.
    bool is_paused() const { return is_paused_; }
    void pause(bool is_refusing) {
        is_paused_ = owes_sack_ = true;
        has_refused_ = has_refused_ || is_refusing;
    }
    void resume() {
        is_paused_ = false;
        owe_sack();
    }

    bool owes_ack() const { return owes_ack_ || owes_sack_; }
    bool owes_nack() const { return owes_sack_ && saw_gap_; }
    /// The sender has requested an ACK.
    [[gnu::noinline]] void owe_ack(Context& context);
    void owe_sack(bool for_gap = false) {
        owes_sack_ = true;
        saw_gap_ = saw_gap_ || for_gap;
    }
    void note_ce_mark() { saw_ce_mark_ = owes_sack_ = true; }
    /// From now on the ACKs are SACKs, which advertise a window.
    void enable_sack() { uses_sack_ = true; }
    void on_ack_piggybacked() { owes_ack_ = false; }
    void on_ack_sent() {
        owes_ack_ = owes_sack_ = saw_gap_ = saw_ce_mark_ = has_refused_ = false;
        duplicates_ = 0;
    }
    /// Writes a SACK with as many ranges as fit `space`.
    Bytes write_sack(Context& context, MutableBytes space, std::int64_t stamp, std::int64_t echo);

    void check_invariants() const {
        invariant(buffers_ == nullptr || !buffers_->empty(), "empty receive buffers are freed");
    }

private:
    void accept_control(Context& context, Kind kind);
    [[gnu::noinline]] std::optional<Delivery> reassemble(Context& context, Content content,
                                                         const Payload& fragment, Caller caller);
    void accept_and_enqueue(Context& context, Content content, Payload&& body, Caller caller);
    [[gnu::noinline]] void on_out_of_order(Context& context, Content content, Psn psn,
                                           Payload&& body);
    ReceiveBuffers& buffers(Context& context);
    void release_if_empty(Context& context);

    ReceiveBuffers* buffers_ = nullptr;
    Psn last_;
    /// As last advertised; 0 before the first SACK.
    std::uint32_t rwnd_ = 0;
    DeliveryQueue::Mark delivery_mark_{};
    FlowControl::Period counted_in_{};
    std::uint8_t duplicates_ = 0;
    CloseSignals closes_;
    bool uses_sack_ : 1 = false;
    bool owes_ack_ : 1 = false;
    bool owes_sack_ : 1 = false;
    bool saw_gap_ : 1 = false;
    bool saw_ce_mark_ : 1 = false;
    bool has_refused_ : 1 = false;
    bool is_paused_ : 1 = false;
};

}  // namespace ucshim::protocol

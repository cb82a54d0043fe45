#pragma once

#include "protocol/context.hpp"

namespace ucshim::protocol {

/// One connection's packets that are accepted and numbered but not yet sent, and the completions
/// that wait for the peer to acknowledge them.
///
/// Small messages that queue up share a packet, called a bundle. Only the last packet can grow, and
/// only the last is ever cut into fragments, so PSNs never change once given.
///
/// Invariants: the PSNs are consecutive and end just before `next_psn`; `cost` is the sum of the
/// packets' costs; `flush_target` is before `next_psn`.
class SendQueue {
public:
    /// Larger messages gain nothing from a bundle: copying one costs as much as its own datagram.
    static constexpr std::size_t largest_bundled = 16 << 10;

    SendQueue(Context& context, Psn next)
        : context_(context), next_psn_(next), flush_target_(next - 1) {}
    SendQueue(const SendQueue&) = delete;
    SendQueue& operator=(const SendQueue&) = delete;
    ~SendQueue();

    bool empty() const { return packets_.empty(); }
    Psn next_psn() const { return next_psn_; }
    std::uint32_t cost() const { return cost_; }
    const List<TxPacket>& packets() const { return packets_; }
    List<TxPacket>& packets() { return packets_; }

    /// A packet for a body of `size` bytes, to fill and `push`. Nothing can fail once it is made.
    TxPacket& make_packet(Content content, BufferRef storage, std::size_t size) {
        context_.packets.reserve(most_fragments(size));
        return context_.packets.make(content, std::move(storage));
    }
    void push(TxPacket& packet) {
        packet.psn = next_psn_;
        packet.cost = context_.cost(packet.size(context_.traits.format));
        ++next_psn_;
        cost_ += packet.cost;
        packets_.push_back(packet);
    }
    void pop() {
        cost_ -= packets_.front().cost;
        packets_.pop_front();
    }
    void clear();

    /// Whether more messages may join the last packet.
    bool has_open_bundle() const { return !empty() && packets_.back().bundle_limit != 0; }
    /// Makes the last packet a bundle with space for a message of this size, if its limit allows.
    bool reserve_in_bundle(std::size_t size);
    /// The space behind the bundle's records, as far as it may grow without `reserve_in_bundle`.
    MutableBytes bundle_space() const {
        const TxPacket& bundle = packets_.back();
        const std::size_t limit =
            std::min<std::size_t>(bundle.bundle_limit, bundle.buffer->capacity());
        return bundle.buffer->bytes().first(limit).subspan(bundle.body.size);
    }
    /// Records have been written to that space, up to `end`.
    void grow_bundle(const std::byte* end) {
        TxPacket& bundle = packets_.back();
        const auto added =
            static_cast<std::uint32_t>(end - bundle.buffer->data()) - bundle.body.size;
        bundle.body.slices[0].size = bundle.body.size += added;
        bundle.cost += context_.traits.byte_cost * added;
        cost_ += context_.traits.byte_cost * added;
    }

    /// Plans the last packet's place in a GSO send (its `position`). It is cut into fragments, each
    /// with its own PSN, if it exceeds `limit` or a part of it would fill that send.
    [[gnu::noinline]] void segment_last(std::uint32_t limit);

    /// The last packet that a flush has to wait for.
    Psn flush_target() const { return flush_target_; }
    void set_flush_target(Psn psn) { flush_target_ = psn; }
    bool has_waiters() const { return !waiters_.empty(); }
    /// Has `cookie` completed once the flush target is acknowledged. Pass `is_psn_final` only if
    /// that packet can no longer be cut, since cutting moves its waiters to its last fragment.
    /// Consecutive packets with one cookie then share an entry.
    void add_waiter(ConnectionId id, void* cookie, bool is_psn_final) {
        is_psn_final ? context_.completions.add_to_run(waiters_, id, flush_target_, cookie)
                     : context_.completions.add(waiters_, id, flush_target_, cookie);
    }
    void complete(Psn up_to, ucs_status_t status) {
        context_.completions.complete(waiters_, up_to, status);
    }

    void check_invariants() const;

private:
    /// One for each of the least datagrams, and a short one wherever a GSO send begins or ends.
    static std::size_t most_fragments(std::size_t size) {
        return size / (least_datagram - header_size(Format::wide, Kind::fragment)) + 4;
    }
    void fragment_last(GsoCursor before, std::uint32_t limit);

    Context& context_;
    List<TxPacket> packets_;
    Psn next_psn_;
    std::uint32_t cost_ = 0;
    Psn flush_target_;
    Completions::Queue waiters_;
};

}  // namespace ucshim::protocol

#pragma once

#include "protocol/batcher.hpp"
#include "protocol/loss_recovery.hpp"
#include "protocol/packetizer.hpp"
#include "protocol/path_selector.hpp"
#include "protocol/send_queue.hpp"

namespace ucshim::protocol {

class Connection;

/// Whether the application is expected to send more at once.
enum class Train : std::uint8_t { over, continues };

/// The sending half of a connection: a SendQueue that feeds a LossRecovery. It exists only while
/// there is something to send or to wait for, which keeps an idle connection small.
///
/// It sends retransmissions first, then new packets, then an ACK if none of them carried it. The
/// peer acknowledges only on request, so the last packet before a pause requests an ACK if anybody
/// waits.
///
/// A *loan* is the user's memory in a zero-copy message. On udp, a user who polls gets small loans
/// back right after they have left, and we keep a copy for retransmission. That overlaps the
/// journey, saves an ACK, and does not depend on a peer that may be computing.
///
/// A large packet takes the peer's BulkPath if that is ready. So do all that follow until nothing
/// is outstanding, since they would overtake it.
///
/// Two shortcuts leave work undone: an ACK that has arrived may be applied later, and messages are
/// appended to the open bundle before its size and cost are updated. The accessors `queue()` and
/// `recovery()` do that deferred work first, so nothing else needs to know of it.
///
/// Invariants: the queue starts where LossRecovery ends; an ACK stays unapplied only while nothing
/// is queued and nobody waits; the open bundle has the room that it is thought to have; a sender
/// that may send is on the ready list or waits for its pacing timer.
class Sender final : public PacketSource,
                     public PathUser,
                     public ProbeTimer,
                     public PacingTimer,
                     public ListHook<Sender> {
public:
    /// What a connection keeps while it has no Sender.
    struct Saved {
        Psn next_psn;
        LossRecovery::PathState path;
    };

    Sender(Context& context, Connection& connection, const Saved& saved);
    Saved save() { return {queue().next_psn(), recovery().path()}; }

    Connection& connection() const { return connection_; }
    /// It may not yet have applied the last ACK.
    const LossRecovery& stale_recovery() const { return recovery_; }

    // Accepting messages.

    /// For one more message. As with a socket's send buffer, there is room beyond the window.
    bool has_room() const {
        return bundle_end_ != nullptr || (buffer_left() > 0 && !recovery_.is_paused());
    }
    Batcher::TrainId& last_train() { return last_train_; }
    /// Where to write a message that needs no check to join the open bundle, or null.
    std::byte* extend_bundle(std::uint8_t handler, std::size_t size) {
        if (sizeof(RecordHeader) + size > static_cast<std::size_t>(bundle_limit_ - bundle_end_)) {
            return nullptr;
        }
        std::byte* const place = start_record(bundle_end_, handler, size);
        bundle_end_ = place + size;
        return place;
    }
    /// The same with all checks, and with more memory for the bundle if it needs that.
    std::byte* join_bundle(std::uint8_t handler, std::size_t size) {
        return queue_.has_open_bundle() ? try_to_join(handler, size) : nullptr;
    }
    /// A packet whose body is its first `size` bytes of storage, with `more` still to be added. It
    /// must be passed to `send_immediately` or `enqueue`, and nothing can fail until then.
    TxPacket& make_packet(Content content, std::size_t size, std::size_t more = 0) {
        return make_packet(
            content, size > TxPacket::inline_capacity ? context_.send_buffers.take(size) : nullptr,
            size, more);
    }
    TxPacket& make_packet(Content content, BufferRef storage, std::size_t size, std::size_t more) {
        if (queue_.has_open_bundle()) [[unlikely]] {
            segment_bundle();
        }
        TxPacket& packet = queue_.make_packet(content, std::move(storage), size + more);
        packet.use_storage(size);
        return packet;
    }
    /// Sends a message before it is queued or tracked, so that the bookkeeping overlaps its
    /// journey. False, with nothing done, unless it can leave now and need not request an ACK.
    bool send_immediately(Packetizer& packetizer, TxPacket& packet);
    /// `cookie`, if any, is completed once the message is acknowledged or copied.
    void enqueue(TxPacket& packet, bool may_be_joined, void* cookie = nullptr);
    void enqueue_control(Kind kind, Bytes body = {});

    // Transmitting.

    void make_ready() {
        if (!is_ready()) {
            context_.ready.push_back(*this);
        }
    }
    bool is_ready() const { return PacketSource::is_linked(); }
    /// Gives the packetizer all that may leave. False if the link is full.
    bool transmit(Packetizer& packetizer, Train train);
    void on_sent(TxPacket& packet) override;
    void on_link_full(TxPacket* packet) override;

    // Acknowledgements.

    /// True if it acknowledges something new.
    bool on_ack(Psn ack, bool is_piggybacked) {
        apply_deferred();
        note_ack_of_flush(ack, is_piggybacked);
        return apply_ack(ack);
    }
    /// As `LossRecovery::apply_ack_later`, but nobody may be waiting for it.
    bool apply_ack_later(Psn ack, bool has_pending_requests) {
        note_ack_of_flush(ack, true);
        const bool is_awaited = has_pending_requests || !queue_.empty() || queue_.has_waiters();
        return (!is_awaited || ack <= recovery_.acknowledged()) && recovery_.apply_ack_later(ack);
    }
    void on_sack(const Header& header, const Sack& sack, Bytes ranges);
    void on_nack(Psn ack);

    // What the user waits for.

    bool has_unflushed() { return queue().flush_target() > recovery().acknowledged(); }
    /// A flush must wait for all packets so far, not only for messages.
    void flush_covers_all() { queue().set_flush_target(queue_.next_psn() - 1); }
    /// Gets the flush target acknowledged soon, however often a user polls for that, and then
    /// has `cookie`, if any, completed.
    void flush(void* cookie);
    /// Makes the last packet or a probe request an ACK.
    void request_ack();
    /// Replaces the user's memory by copies, so that what was accepted is still delivered.
    void copy_user_memory();
    /// Ends every wait with `status`.
    void cancel_waiters(ucs_status_t status);

    // The connection's life.

    bool has_packets() { return !queue().empty() || !recovery().empty(); }
    bool has_messages();
    bool expects_answer() override { return has_packets() || recovery().is_paused(); }
    void on_path_changed() override;
    void on_bulk_path_closed() override;
    void on_peer_ended() override;
    /// Returns false once `limit` has passed without an answer.
    bool on_timeout(Duration limit);
    void restart_timer(bool forgets_silence = false);
    void forget_silence() { recovery().forget_silence(); }
    void idle_for(Duration duration) { recovery().arm_timer(duration); }
    /// The peer's own CREQ has made ours needless, whether or not that has left.
    void discard_creq();
    /// The peer has shut down: drops what was only for its benefit.
    void on_peer_gone();
    /// Drops every packet, and ends every wait with `status`.
    void abort(ucs_status_t status);

    void check_invariants() const;

private:
    SendQueue& queue() { return apply_deferred(), queue_; }
    LossRecovery& recovery() { return apply_deferred(), recovery_; }
    void apply_deferred() {
        if (bundle_end_ != nullptr) {
            queue_.grow_bundle(bundle_end_);
            bundle_end_ = bundle_limit_ = nullptr;
        }
        if (recovery_.has_unapplied_ack()) {
            apply_ack(recovery_.unapplied_ack());
        }
    }

    void note_ack_of_flush(Psn ack, bool is_piggybacked) {
        if (flushed_ > recovery_.acknowledged() && ack >= flushed_) [[unlikely]] {
            is_interactive_ = is_piggybacked;
        }
    }

    std::int64_t buffer_left() const {
        return std::int64_t{recovery_.window()} + spare_buffer_ - recovery_.cost() - queue_.cost();
    }
    bool has_backlog() const { return recovery_.has_lost() || !queue_.empty(); }
    using Carrier = LossRecovery::Carrier;
    Carrier usual_carrier() const;
    [[gnu::noinline]] void copy_loans();
    void choose_carrier(std::uint32_t size);
    void segment_last();
    std::uint32_t datagram_limit() const;
    bool fits_datagram(std::uint32_t message_size) const;
    [[gnu::noinline]] std::byte* try_to_join(std::uint8_t handler, std::size_t size);
    [[gnu::noinline]] void segment_bundle();
    struct Budget;
    [[gnu::noinline]] Budget find_budget(const Path& path);
    bool transmit_packets(Packetizer& packetizer, const Packetizer::Route& route, Train train);
    bool transmit_packet(Packetizer& packetizer, const Packetizer::Route& route, TxPacket& packet,
                         bool requests_ack);
    [[gnu::noinline]] bool transmit_ack(Packetizer& packetizer, const Packetizer::Route& route);
    void count_in_flight(TxPacket& packet, bool requests_ack);
    [[gnu::noinline]] void note_retransmission(const TxPacket& packet);
    [[gnu::noinline]] bool apply_ack(Psn ack);
    [[gnu::noinline]] void note_bulk_acked(std::uint32_t cost, Time sent_at);
    void on_progress();

    Context& context_;
    Connection& connection_;
    SendQueue queue_;
    LossRecovery recovery_;
    /// While messages may join the open bundle unchecked: where its records end, and may end.
    std::byte* bundle_end_ = nullptr;
    std::byte* bundle_limit_ = nullptr;
    /// What is accepted beyond the window.
    const std::uint32_t spare_buffer_;
    Batcher::TrainId last_train_{};
    /// The timestamp of the peer's probe, for our next SACK.
    std::int64_t echo_ = 0;
    /// The flush target at the last flush.
    Psn flushed_;
    /// The bytes of loans that are to be copied. Unless it is 0, nothing else waits for an ACK.
    std::uint32_t lent_ = 0;
    bool was_link_offered_loans_ = false;
    /// The last flush was ended by a reply, so the next may well need no probe. TCP calls this
    /// ping-pong mode.
    bool is_interactive_ = false;
    /// Large packets are outstanding.
    bool has_bulk_ = false;
    Time bulk_acked_at_;
    /// The last packet must request an ACK, or a probe must.
    bool must_request_ack_ = false;
    bool owes_probe_ = false;
    /// What is owed again if the link refuses the ACK that it was last given.
    struct {
        std::int64_t echo = 0;
        bool is_probe = false;
    } ack_in_batch_;
};

}  // namespace ucshim::protocol

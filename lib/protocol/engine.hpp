#pragma once

#include <concepts>
#include <optional>
#include <span>

#include "protocol/batcher.hpp"
#include "protocol/connection_table.hpp"

namespace ucshim::protocol {

/// Reliable, ordered messages over a link's datagrams, for all connections of one interface. It
/// routes arriving packets and expiring timers to their connections, and schedules who sends when.
///
/// - A message out: `send` makes a packet in the connection's Sender. A lone one goes straight to
///   the link (`Sender::send_immediately`). Otherwise it waits in the SendQueue, as the Batcher and
///   the window say, until `transmit` passes it through the Packetizer. LossRecovery then keeps it.
/// - A message in: `receive` finds the Connection, whose ReceiveQueue puts it in order and into the
///   DeliveryQueue.
/// - Its ACK: if the packet requested one, the ReceiveQueue owes it, and the receiver's Sender
///   sends it at the next `transmit`. Back here, `Sender::on_ack` frees the packet and completes
///   its waiters.
///
/// *Stock* is unmodified UCX, whose UD packets we speak on verbs. The *wide* format is our longer
/// header on UDP. Windows count *cost*: a packet's bytes plus an overhead for each datagram, like
/// an skb's truesize. A *cookie* is the user's completion handle, and a *waiter* is a cookie that
/// waits for an ACK. A *pending request* is a send that was refused for lack of room, and is queued
/// to be tried again. A *handler* is UCT's active message id. The *user* is UCT's caller,
/// usually UCP, and a *poll* is its call of progress. A message is *lone* if it is sent outside a
/// batch, or is all that one read brought. The *link* is the wire, udp or verbs, as we see it.
///
/// It calls nothing but its link and its time source: what the user must hear of is returned, or
/// waits in a queue. Calls must not overlap.
class Engine {
public:
    Engine(Link& link, TimeSource& time, const Config& config) : context_(link, time, config) {}
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    ~Engine() { context_.link.drain(); }

    std::uint32_t max_message() const { return context_.max_message; }
    const LinkTraits& link_traits() const { return context_.traits; }
    const Counters& counters() const { return context_.counters; }
    Token token() const { return context_.config.token; }
    /// The last reading of the clock.
    Time last_time() const { return context_.clock.now(); }
    ConnectionTable& connections() { return connections_; }
    std::size_t resources_in_use() const { return context_.resources_in_use(); }
    /// Throws `std::logic_error` with the first invariant that does not hold.
    void check_invariants() const;

    Connection& connect(const Address& address, Token token, unsigned path_index);

    // Sending. Each of these needs the connection's `admit` first.

    /// Sends the `size` bytes that `write` puts where it is told.
    template <std::invocable<std::byte*> Write>
    void send(Connection& connection, std::uint8_t handler, Write write, std::size_t size) {
        if (Sender* const sender = connection.active_sender()) [[likely]] {
            if (std::byte* const place = sender->extend_bundle(handler, size)) {
                write(place);
                return hold_or_transmit(size, true);
            }
        }
        Sender& sender = connection.sender();
        const bool is_holdable = batcher_.may_hold(sender.last_train());
        if (std::byte* const place = sender.join_bundle(handler, size)) {
            write(place);
            return on_queued(sender, size, is_holdable);
        }
        TxPacket& packet = sender.make_packet({Kind::message, handler}, size);
        write(packet.storage());
        submit(sender, packet, is_holdable, true);
    }
    /// Sends a copy of the parts, `size` bytes in all.
    void send(Connection& connection, std::uint8_t handler, std::span<const Bytes> parts,
              std::size_t size) {
        const auto write = [parts](std::byte* to) {
            for (const Bytes part : parts) {
                to = append_few(to, part);
            }
        };
        send(connection, handler, write, size);
    }
    /// A registered buffer; one of `max_message` bytes can be filled and passed to `send_filled`.
    BufferRef take_buffer(std::size_t size) { return context_.send_buffers.take(size); }
    void send_filled(Connection& connection, std::uint8_t handler, BufferRef buffer,
                     std::size_t size);
    /// Copies the header but reads the slices until `cookie`, if any, is completed.
    void send_zero_copy(Connection& connection, std::uint8_t handler, Bytes header,
                        std::span<const Slice> slices, void* cookie);

    // Transmitting.

    /// Whether accepted messages are waiting for the rest of their train.
    bool is_holding() const { return batcher_.is_holding(); }
    Time held_since() const { return batcher_.held_since(); }
    bool has_output() const { return !context_.ready.empty(); }
    /// Whether accepted messages need more calls before they can leave: the link is full, or a
    /// window or the pacer has lately held packets back.
    bool is_stalled() const {
        // Long enough for the background thread to see that the application has left.
        constexpr Duration lately = std::chrono::milliseconds(2);
        return is_link_full() || last_time() - context_.backlogged_at < lately;
    }
    /// Hands the link all that may leave, which ends a train of messages as a poll does.
    void transmit() {
        batcher_.begin_poll();
        transmit_replies();
    }
    /// The same at the start of a poll, unless a sustained train is still filling its batch.
    void transmit_at_poll() {
        if (!batcher_.outlasts_poll()) [[likely]] {
            transmit();
        }
    }
    /// The same at the end of a poll, for what its callbacks have sent.
    void transmit_replies() {
        if (has_output() || is_holding()) [[unlikely]] {
            transmit(Train::over);
        }
        batcher_.end_poll();
    }

    // Receiving.

    /// Takes one burst from the link, and returns how many arrivals it had.
    std::size_t receive(Caller caller) {
        const std::size_t count = context_.link.receive(arrivals_);
        if (count != 0) {
            on_arrivals(count, caller);
        }
        return count;
    }
    /// The same for an application that can take a message this instant. A lone one that nothing
    /// precedes is put in `lone`, and skips the DeliveryQueue.
    std::size_t receive_or_hand_over(std::optional<Delivery>& lone) {
        const std::size_t count = context_.link.receive(arrivals_);
        if (count == 0) {
            return 0;
        }
        const auto hand_over = [&](Connection&, Delivery&& message) {
            lone.emplace(std::move(message));
            context_.clock.mark_stale();
        };
        if (count != 1 || !deliveries().empty() || !route_predicted(arrivals_.front(), hand_over))
            [[unlikely]] {
            on_arrivals(count, Caller::application);
        }
        return count;
    }
    /// Lets the peers go on that were asked to pause, if the DeliveryQueue has been emptied.
    void resume_peers() noexcept {
        if (!context_.paused.empty()) [[unlikely]] {
            resume_paused();
        }
    }

    // Timers.

    bool has_timers() const { return !context_.timers.empty(); }
    /// When to call `expire_timers` and `transmit` at the latest.
    Time next_deadline() const;
    void expire_timers(Time now) {
        context_.clock.advance_to(now);
        if (context_.timers.may_be_due(now)) [[unlikely]] {
            fire_timers(now);
        }
    }

    // What the user waits for.

    /// The user may wait for completions without polling, until `note_user_polls`. False if they
    /// have to poll once more first.
    bool note_user_sleeps() {
        return std::exchange(context_.may_user_sleep, true) || !has_output();
    }
    void note_user_polls() { context_.may_user_sleep = false; }
    /// UCS_OK if all that was sent is acknowledged; INPROGRESS if `cookie` is to be completed.
    ucs_status_t flush(Connection& connection, void* cookie);
    /// UCS_OK or INPROGRESS.
    ucs_status_t flush_all();
    /// Makes the peer answer or time out.
    ucs_status_t check(Connection& connection, void* cookie);

    /// Has `cookie` taken behind the completions that are due now.
    void complete(Connection& connection, void* cookie, ucs_status_t status);
    /// Fails a connection for a cause that lies above the engine.
    void abort(Connection& connection, std::string_view cause);

    DeliveryQueue& deliveries() { return context_.deliveries; }
    PendingQueue& pending() { return context_.pending; }
    Warnings& warnings() { return context_.warnings; }
    /// The next one due: of any connection, or of the one named.
    std::optional<Completion> take_completion(ConnectionId of = ConnectionId::none) {
        return context_.completions.take(of);
    }
    struct Failure {
        void* owner;
        Error error;
        /// The peer's kernel has said that its process is gone.
        bool has_peer_ended;
    };
    /// The next of the user's connections that has failed.
    std::optional<Failure> take_failure();
    bool has_failures() const { return !context_.failures.empty(); }
    /// Whether anything waits to be taken.
    bool has_events() const {
        return !context_.deliveries.empty() || context_.completions.has_due() ||
               !context_.pending.empty() || !context_.failures.empty();
    }
    /// Whether a poll has only the link to look at, going by the last reading of the clock.
    bool is_quiet() const { return !has_events() && !context_.timers.may_be_due(last_time()); }

    // Closing.

    /// The user lets go. Take its pending requests first, and its completions afterwards. False if
    /// the connection had to be dropped, for want of memory to copy its zero-copy messages.
    bool close(Connection& connection) noexcept;
    /// Tells every peer what we have received and that we are leaving.
    void shut_down() noexcept;
    /// Until when the peers' ACKs are then worth waiting for: the past, if none is due.
    Time shutdown_deadline();
    /// Ends that wait, and warns of the messages that may not have arrived.
    void abandon_unacknowledged();

private:
    bool is_link_full() const { return packetizer_.was_link_full() && has_output(); }
    [[gnu::noinline]] void submit(Sender& sender, TxPacket& packet, bool is_holdable,
                                  bool may_be_joined);
    [[gnu::noinline]] void on_queued(Sender& sender, std::size_t size, bool is_holdable);
    void hold_or_transmit(std::size_t size, bool may_wait, Train train = Train::continues) {
        ++context_.counters.messages;
        if (!batcher_.add(size) || !may_wait) [[unlikely]] {
            transmit(train);
            batcher_.extend_train();
        }
    }
    [[gnu::noinline]] void transmit(Train train);

    void on_arrivals(std::size_t count, Caller caller);
    [[gnu::noinline]] void on_arrival(Arrival& arrival, Caller caller);
    void on_datagram(Payload&& datagram, const Arrival& from, Caller caller);
    [[gnu::noinline]] void on_packet(Payload&& packet, const Arrival& from, Caller caller);
    Connection* find_receiver(Format format, Header& header, std::uint32_t source) {
        Connection* const connection = connections_.find(header.destination);
        return connection != nullptr && connection->authenticate(format, header, source)
                   ? connection
                   : nullptr;
    }
    /// Routes a datagram of one message that requests no ACK to `Connection::accept_predicted`. It
    /// is compiled once for each format, which then costs no branches.
    bool route_predicted(Arrival& arrival, const auto& deliver) {
        return link_traits().format == Format::stock
                   ? route_predicted_as<Format::stock>(arrival, deliver)
                   : route_predicted_as<Format::wide>(arrival, deliver);
    }
    template <Format format>
    bool route_predicted_as(Arrival& arrival, const auto& deliver) {
        Header header;
        if (arrival.bytes.size() > arrival.segment_size || arrival.is_ce_marked ||
            !is_plain_message(format, arrival.bytes) || !decode(format, arrival.bytes, header) ||
            header.token != token()) [[unlikely]] {
            return false;
        }
        Connection* const connection = find_receiver(format, header, arrival.sender);
        if (connection == nullptr ||
            !connection->accept_predicted(header, arrival, header_size(format, Kind::message),
                                          [&](Delivery&& message) {
                                              deliver(*connection, std::move(message));
                                          })) [[unlikely]] {
            return false;
        }
        ++context_.counters.received;
        return true;
    }
    void resume_paused() noexcept;

    void fire_timers(Time now);

    Context context_;
    ConnectionTable connections_{context_};
    Batcher batcher_{context_.traits, context_.clock};
    Packetizer packetizer_{context_};
    /// Twice what a verbs poll takes by default.
    std::array<Arrival, 32> arrivals_;
};

}  // namespace ucshim::protocol

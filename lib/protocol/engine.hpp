#pragma once

#include <concepts>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "base/settings.hpp"
#include "protocol/batch.hpp"
#include "protocol/batcher.hpp"
#include "protocol/connection_table.hpp"
#include "protocol/endpoint_table.hpp"
#include "protocol/send_buffers.hpp"
#include "protocol/timers.hpp"
#include "protocol/turns.hpp"
#include "protocol/warnings.hpp"

namespace ucshim::protocol {

/// The protocol has no clock of its own, so that a simulator can run it in virtual time.
class TimeSource {
public:
    virtual Time now() noexcept = 0;

protected:
    ~TimeSource() = default;
};

struct Config {
    Settings::Ud ud;
    /// Unpredictable: ids and nonces come from it.
    std::uint64_t seed = 0;
    /// Of the wide format only.
    Token token = Token::none;
    ProcessName name;
    /// Bytes to keep free before each message that has a buffer to itself.
    std::size_t headroom = 0;
    /// Stock's is 1. Both ends must agree.
    Psn first_psn{1};
};

struct Counters {
    std::uint64_t messages = 0;
    std::uint64_t datagrams = 0;
    std::uint64_t resends = 0;
    std::uint64_t probes = 0;
    std::uint64_t received = 0;
    /// Packets that were taken in order.
    std::uint64_t accepted = 0;
    /// Malformed, stale, misdirected, repeated or refused.
    std::uint64_t drops = 0;
};

/// Whether the application will take the messages at once.
enum class Application : std::uint8_t { present, away };

/// Reliable, ordered messages over a link's datagrams, for all endpoints of one interface.
///
/// It calls nothing but its link and its time source: what the user must hear of is returned, or
/// waits in a queue. Calls must not overlap. Each concern has its own source file, named below.
class Engine {
public:
    Engine(Link& link, TimeSource& time, const Config& config);
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    ~Engine();

    std::uint32_t max_message() const { return max_message_; }
    const LinkTraits& link_traits() const { return traits_; }
    const Counters& counters() const { return counters_; }
    Token token() const { return config_.token; }
    EndpointTable& endpoints() { return endpoints_; }
    ConnectionTable& connections() { return connections_; }
    Turns& turns() { return turns_; }
    Warnings& warnings() { return warnings_; }
    /// Packets, buffers, waiters and flights that are in use: none, once all is quiet.
    std::size_t resources_in_use() const;

    // handshake.cpp

    /// Connects to an interface, or adopts the endpoint that its request has already made.
    Endpoint& connect(const Address& address, Token token, unsigned path_index);
    /// Makes a passive endpoint the user's.
    void adopt(Endpoint& endpoint);
    /// Makes an endpoint for `pair`.
    Endpoint& create(unsigned path_index);
    void pair(Endpoint& endpoint, const Address& address, const Credentials& remote);
    Credentials credentials(const Endpoint& endpoint) const {
        return {config_.token, endpoint.id, endpoint.nonce};
    }

    // sender.hpp and sender.cpp

    /// UCS_OK if one message may be sent now; NO_RESOURCE if later; else why never.
    inline ucs_status_t admit(const Endpoint& endpoint) const;

    /// Sends the `size` bytes that `write` puts where it is told. Like the rest, only if admitted.
    template <std::invocable<std::byte*> Write>
    void send(Endpoint& endpoint, std::uint8_t handler, Write write, std::size_t size);
    /// Sends a copy of the parts, `size` bytes in all.
    void send(Endpoint& endpoint, std::uint8_t handler, std::span<const Bytes> parts,
              std::size_t size) {
        send(
            endpoint, handler,
            [parts](std::byte* to) {
                for (const Bytes part : parts) {
                    to = append_few(to, part);
                }
            },
            size);
    }
    /// A buffer of `max_message` bytes, to fill and pass to `send_filled`.
    BufferRef take_buffer() { return buffers_.take(max_message_); }
    BufferRef take_control_buffer() { return buffers_.take(EncodedIntroduction::static_capacity); }
    void send_filled(Endpoint& endpoint, std::uint8_t handler, BufferRef buffer, std::size_t size);
    /// Copies the header but reads the slices until `cookie`, if any, is completed.
    void send_borrowed(Endpoint& endpoint, std::uint8_t handler, Bytes header,
                       std::span<const Slice> slices, void* cookie);

    /// Whether accepted messages are waiting for the rest of their burst.
    bool is_holding() const { return batcher_.is_holding(); }
    Time held_since() const { return batcher_.held_since(); }

    // transmitter.cpp

    bool has_output() const { return !ready_.empty(); }
    /// Whether the link had no room for some of it.
    bool is_stalled() const { return link_was_full_ && has_output(); }
    /// Hands the link all that may leave. A sender that was in the middle of a burst may go on
    /// with it; for any other, the next message leaves at once.
    void transmit() {
        apply_postponed_ack();
        batcher_.begin_poll();
        transmit_replies();
    }
    /// As `transmit`, for an application that polls: it may be in the middle of a stream.
    void transmit_at_poll() {
        if (!batcher_.outlasts_poll([this] { return tick(); })) [[likely]] {
            transmit();
        }
    }
    /// As `transmit`, after handing the application what one `transmit` and `receive` brought. It
    /// may answer next, so what can be tidied later is left, and a burst may still go on.
    void transmit_replies() {
        if (has_output() || is_holding()) [[unlikely]] {
            transmit(Burst::over);
        }
        batcher_.interrupt_run(now_);
    }

    // receiver.hpp and receiver.cpp

    /// Takes one burst from the link, and returns how many arrivals it had.
    std::size_t receive(Application application) {
        const std::size_t count = link_.receive(arrivals_);
        if (count != 0) {
            on_arrivals(count, application);
        }
        return count;
    }
    /// The same for an application that can take a message this instant. A lone one that nothing
    /// precedes is put in `lone`, and skips the inbox.
    inline std::size_t receive_or_hand_over(std::optional<Delivery>& lone);
    Inbox& inbox() { return inbox_; }
    /// Lets the peers go on that were asked to wait, if the inbox has been emptied.
    void resume_peers() noexcept {
        if (!paused_.empty()) [[unlikely]] {
            resume_paused();
        }
    }

    // recovery.cpp

    bool has_timers() const { return !timers_.empty(); }
    /// When to call `expire_timers` and `transmit` at the latest.
    Time next_deadline() const;
    void expire_timers(Time now) {
        now_ = std::max(now_, now);
        if (timers_.may_be_due(now)) [[unlikely]] {
            fire_timers(now);
        }
    }
    /// The time of the engine's last look at the clock.
    Time last_time() const { return now_; }

    // requests.cpp

    /// UCS_OK if all that was sent is acknowledged; INPROGRESS if `cookie` is to be completed.
    ucs_status_t flush(Endpoint& endpoint, void* cookie);
    /// UCS_OK or INPROGRESS.
    ucs_status_t flush_all();
    /// Completes every waiter as cancelled. What was accepted is still delivered, from copies.
    ucs_status_t cancel(Endpoint& endpoint, void* cookie);
    /// Makes the peer answer or time out.
    ucs_status_t check(Endpoint& endpoint, void* cookie);

    /// The next one due: of any endpoint, or of the one named.
    std::optional<Completion> take_completion(EndpointId of = EndpointId::none) {
        return completions_.take(of);
    }

    /// False if there is no need to wait.
    bool add_pending(Endpoint& endpoint, Arbiter::Element& request);

    /// Whether anything waits to be taken.
    bool has_events() const {
        return !inbox_.empty() || completions_.has_due() || !turns_.empty() || !failures_.empty();
    }
    /// Whether a poll has only the link to look at, going by the last look at the clock.
    bool is_quiet() const { return !has_events() && !timers_.may_be_due(now_); }

    // closing.cpp

    /// The user lets go. Take its pending requests first, and its completions afterwards. False
    /// if the connection had to be dropped, for want of memory to copy what the user had lent.
    bool close(Endpoint& endpoint) noexcept;

    struct Failure {
        void* owner;
        Error error;
    };
    /// The next owned endpoint that has failed.
    std::optional<Failure> take_failure();

    /// Tells every peer what we have received and that we are leaving.
    void say_goodbye() noexcept;
    /// Until when the peers' acknowledgements are then worth waiting for: the past, if none is due.
    Time shutdown_deadline() const;
    /// Ends the wait, and warns of the messages that may not have arrived.
    void abandon_unacknowledged();

private:
    enum class Burst : std::uint8_t { over, continues };

    /// Larger messages gain nothing from sharing a bundle.
    static constexpr std::size_t largest_bundled = 16 << 10;
    static constexpr std::size_t largest_tiny = sizeof(Outbound::prefix);
    /// The least UCX_IB_SEG_SIZE.
    static constexpr std::uint32_t least_datagram = 128;

    // engine.cpp
    Time tick() { return now_ = std::max(time_.now(), now_ + Duration(1)); }
    /// Once in a received burst at most, and not at all for a plain exchange of messages.
    void refresh_time() {
        if (std::exchange(time_is_stale_, false)) {
            tick();
        }
    }
    Endpoint& make_endpoint(unsigned path_index);
    void destroy(Endpoint& endpoint);
    void destroy(Flight& flight);
    Flight& flight_of(Endpoint& endpoint) {
        if (endpoint.flight == nullptr) [[unlikely]] {
            return start_flight(endpoint);
        }
        return *endpoint.flight;
    }
    [[gnu::noinline]] Flight& start_flight(Endpoint& endpoint);
    void make_ready(Flight& flight) {
        if (!flight.ListHook<Ready>::is_linked()) {
            ready_.push_back(flight);
        }
    }

    // handshake.cpp
    void introduce(Endpoint& endpoint, Kind kind);
    [[gnu::noinline]] void on_request(const Header& header, Bytes body, std::uint32_t sender);
    bool accept(const PeerKey& key, const Header& header, const Introduction& request,
                std::uint32_t sender, Filing filing);
    void answer(Endpoint& endpoint, const Header& header, const Introduction& request);
    [[gnu::noinline]] bool on_reply(Endpoint& endpoint, const Header& header, Bytes body);
    static void learn_dialect(Endpoint& endpoint, const Header& header) {
        if (endpoint.dialect == Dialect::unknown) {
            endpoint.dialect = header.upgraded ? Dialect::ours : Dialect::stock;
        }
    }
    bool lacks_first_packet(const Endpoint& endpoint) const;
    void skip_request(Endpoint& endpoint);
    void establish(Endpoint& endpoint, const Credentials& remote);
    [[gnu::noinline]] void confirm(Endpoint& endpoint);

    // sender.hpp and sender.cpp
    std::uint32_t cost(std::size_t size) const {
        return static_cast<std::uint32_t>(traits_.datagram_cost + traits_.byte_cost * size);
    }
    [[gnu::noinline]] Outbound* find_bundle(Flight& flight, std::size_t record_size);
    inline std::byte* extend(Flight& flight, Outbound& bundle, std::size_t record_size) const;
    [[gnu::noinline]] void finish_joining(Flight& flight, Outbound& bundle, std::size_t size,
                                          bool in_burst);
    [[gnu::noinline]] void send_record(Flight& flight, std::uint8_t handler, BufferRef buffer,
                                       std::size_t size, bool in_burst);
    Outbound& make_packet(Flight& flight, Content content, BufferRef buffer, std::size_t size);
    Psn number(Flight& flight, Outbound& packet);
    void enqueue_control(Endpoint& endpoint, Kind kind, Bytes body = {});
    void enqueue_message(Flight& flight, Outbound& packet);
    bool is_in_burst() {
        return batcher_.continues_burst([this] { return tick(); });
    }
    void close_way() { open_.endpoint = nullptr; }
    void count_message(std::size_t size) {
        ++counters_.messages;
        batcher_.note_held(size);
    }
    /// True if the batch, or its full sends, went to the link.
    bool release_or_hold(Flight& flight, std::size_t size, bool in_burst);

    // fragments.cpp
    std::uint32_t path_limit(const Endpoint& endpoint) const;
    std::uint32_t datagram_limit(const Endpoint& endpoint) const;
    bool fits_datagram(const Endpoint& endpoint, std::uint32_t message_size) const;
    std::uint32_t bundle_limit(const Endpoint& endpoint) const;
    /// One for each of the least datagrams, and a short one wherever a send begins or ends.
    static std::size_t most_fragments(std::size_t size) {
        return size / (least_datagram - header_size(Format::wide, Kind::fragment)) + 4;
    }
    /// Before the last unsent packet leaves or gets a successor, if it has been growing.
    void finish_last_packet(Flight& flight) {
        if (!flight.window.unsent().empty() && flight.window.unsent().back().bundle_limit != 0 &&
            flight.endpoint.shares_datagrams) {
            lay_out_last_packet(flight);
        }
    }
    [[gnu::noinline]] void lay_out_last_packet(Flight& flight);
    void cut_last_packet(Flight& flight, Spot before, std::uint32_t limit);

    // transmitter.cpp
    [[gnu::noinline]] void transmit(Burst burst, const Outbound* first_kept = nullptr);
    [[gnu::noinline]] void transmit_full_sends(Flight& flight);
    bool stage(Flight& flight, Burst burst, const Outbound* first_kept);
    bool is_time_to_ask(const Flight& flight, Psn psn, std::uint32_t cost) const;
    static void note_new_packet(Flight& flight, const Outbound& packet, bool asked);
    bool stage_packet(Flight& flight, Outbound& packet, bool ask_for_ack);
    [[gnu::noinline]] bool fill_last_datagram(const Flight& flight, const Outbound& packet,
                                              const Header& header);
    static void greet(Flight& flight, bool expects_answer);
    bool needs_pieces(const Endpoint& endpoint, const Outbound& packet, std::uint32_t size) const;
    [[gnu::noinline]] bool stage_pieces(Flight& flight, const Header& header, Outbound& packet);
    [[gnu::noinline]] bool stage_acknowledgement(Flight& flight);
    Bytes write_status(Flight& flight);
    Header header_for(const Endpoint& endpoint, Content content, Psn psn, bool ask_for_ack) const;
    bool make_room() { return !batch_.is_full() || send_batch(); }
    [[gnu::noinline]] bool send_batch();
    void note_departure(Flight& flight, Outbound& packet);
    void await_answer(Flight& flight);

    // receiver.cpp
    void on_arrivals(std::size_t count, Application application);
    [[gnu::noinline]] void on_arrival(Arrival& arrival);
    void on_datagram(Payload&& datagram, std::uint32_t sender);
    [[gnu::noinline]] void on_packet(Payload&& packet, std::uint32_t sender);
    bool is_timely(Endpoint& endpoint, const Header& header, Bytes body);
    [[gnu::noinline]] void on_unsequenced(Endpoint& endpoint, const Header& header, Bytes body,
                                          std::uint32_t sender);
    void on_piece(Endpoint& endpoint, const Header& header, Bytes body, std::uint32_t sender);
    void on_sequenced(Endpoint& endpoint, const Header& header, Payload&& body);
    bool refuses(Endpoint& endpoint, Kind kind);
    [[gnu::noinline]] void on_out_of_order(Endpoint& endpoint, const Header& header,
                                           Payload&& body);
    [[gnu::noinline]] bool consume_early(Endpoint& endpoint);
    void consume(Endpoint& endpoint, Content content, Payload&& body);
    [[gnu::noinline]] void assemble(Endpoint& endpoint, Content content, const Payload& fragment);
    void start_assembly(Assembly& message, std::size_t total, const Payload& fragment);
    void deliver(Endpoint& endpoint, Delivery&& delivery);
    [[gnu::noinline]] void owe_ack(Endpoint& endpoint);
    [[gnu::noinline]] Flight& owe_report(Endpoint& endpoint);
    std::uint32_t window_to_grant() const;
    void resume_paused() noexcept;

    // recovery.cpp
    [[gnu::noinline]] void on_ack(Flight& flight, Psn ack);
    void on_status(Endpoint& endpoint, const Header& header, Bytes body);
    void on_nack(Endpoint& endpoint, Psn ack);
    void on_delivered(Flight& flight, const SendWindow::Delivered& delivered);
    void on_loss(Flight& flight, Time sent_at);
    [[gnu::noinline]] void note_resend(Flight& flight, const Outbound& packet);
    void restart_timer(Flight& flight);
    void fire_timers(Time now);
    void on_timer(Flight& flight);
    void retire(Flight& flight);
    Duration patience(const Endpoint& endpoint) const;

    // shortcuts.cpp
    bool send_ahead(Flight& flight, std::uint8_t handler, BufferRef& buffer, Bytes message);
    [[gnu::noinline]] bool send_tiny(Flight& flight, std::uint8_t handler, std::size_t size);
    bool is_way_clear(Flight& flight, std::uint32_t size);
    Datagram& begin_ahead(Flight& flight, std::uint8_t handler, std::uint32_t size);
    void record_ahead(Flight& flight, Outbound& packet);

    // receiver.hpp
    inline Endpoint* addressee(Format format, Header& header, std::uint32_t sender);
    template <class Take>
    bool take_predicted(Arrival& arrival, Take&& take);
    template <Format format, class Take>
    bool take_predicted_as(Arrival& arrival, Take&& take);
    inline bool postpone_ack(Flight& flight, Psn ack);
    void apply_postponed_ack() {
        if (postponed_ack_.flight != nullptr) {
            on_ack(*std::exchange(postponed_ack_.flight, nullptr), postponed_ack_.psn);
        }
    }

    // requests.cpp
    ucs_status_t wait_for_acks(Endpoint& endpoint, void* cookie);
    void hurry(Flight& flight);
    void send_keepalive(Endpoint& endpoint);
    void return_borrowed(Flight& flight);

    // closing.cpp
    static ucs_status_t failure_status(const Endpoint& endpoint) {
        return endpoint.peer_gone ? UCS_ERR_CONNECTION_RESET : UCS_ERR_ENDPOINT_TIMEOUT;
    }
    void fail_endpoint(Endpoint& endpoint, std::string_view cause);
    std::string describe_silence(const Flight& flight) const;
    void warn_of_abandoned(const Flight& flight, std::string_view cause);
    void disown(Endpoint& endpoint, Role role);
    void finish_if_closed(Endpoint& endpoint);
    [[gnu::noinline]] void on_finish(Endpoint& endpoint);
    [[gnu::noinline]] void on_goodbye(Endpoint& endpoint);
    bool is_obsolete(const Endpoint& endpoint) const;
    void review(Endpoint& endpoint);

    Link& link_;
    TimeSource& time_;
    const Config config_;
    const LinkTraits traits_;
    const std::uint32_t max_message_;
    /// How far past the last acknowledged packet we may send.
    const std::int32_t max_span_;
    const std::uint32_t most_unasked_;
    Time now_;
    bool time_is_stale_ = false;
    Time last_progress_;
    Counters counters_;
    std::mt19937_64 random_;

    SendBuffers buffers_;
    BufferPool assembly_buffers_;
    ObjectPool<Endpoint> endpoint_pool_;
    ObjectPool<Flight> flight_pool_;
    ObjectPool<Outbound> packet_pool_;
    Completions completions_;
    EarlyPackets::Store early_store_;

    EndpointTable endpoints_;
    PeerTable peers_;
    ConnectionTable connections_;
    std::size_t unconfirmed_count_ = 0;
    bool leaving_ = false;

    Timers timers_;
    unsigned probes_since_loss_ = 0;
    /// One that has come with a message, and that nobody waits for. Whatever would wait for
    /// it or act on its absence applies it first.
    struct {
        Flight* flight = nullptr;
        Psn psn;
    } postponed_ack_;

    List<Flight, Ready> ready_;
    /// An endpoint whose next message needs no further check: it may add `room` bytes to the held
    /// bundle, or leave at once if it is tiny and nothing is held. Whatever could send one of its
    /// packets, end the connection or narrow its window closes the way.
    struct {
        const Endpoint* endpoint = nullptr;
        Outbound* packet = nullptr;
        std::size_t room = 0;
    } open_;
    Batcher batcher_{traits_};
    bool link_was_full_ = false;
    Batch batch_{traits_.format};

    std::array<Arrival, 32> arrivals_;
    Application application_ = Application::present;
    Inbox inbox_;
    ReceiveShare share_;
    std::vector<EndpointId> paused_;

    Turns turns_{endpoints_, max_span_};
    std::vector<std::pair<EndpointId, std::string>> failures_;
    Warnings warnings_;
};

}  // namespace ucshim::protocol

#include "protocol/receiver.hpp"
#include "protocol/sender.hpp"

#pragma once

#include <deque>
#include <list>
#include <vector>

#include "rma/messages.hpp"
#include "rma/stream_count.hpp"

namespace ucshim::rma {

/// Brings ranges of a peer's memory here: for our gets, and for the peer's large puts.
///
/// The receiver asks for each part, by a stream if it is large and otherwise by message. Both
/// carriers answer in order, so their data needs no address, and nothing can be written that is not
/// awaited. A stream reads straight into its destination. Where several are faster, each part
/// goes to the one that has least to bring.
///
/// TCP's retransmission timeout is 200 ms, where the engine's is two RTTs. So while the streams are
/// silent, the peer is pinged by message. If it keeps answering, they have stalled: they are
/// closed, and their parts are asked for again. Messages then carry everything for a while, with
/// exponential backoff. The same happens if a stream fails, or none can be opened.
///
/// Invariant: each unfinished pull's missing bytes are exactly its parts in the queues.
class Fetcher {
public:
    /// Below this, a stream's two system calls and its own round trip cost more than they save.
    static constexpr std::size_t least_for_stream = 16 << 10;

    struct Pull {
        OperationId id;
        Range source;
        /// Without a key, it is the user's own buffer.
        Target destination;
        std::uint64_t missing = source.length;
        bool is_refused = false;
        /// It has ended, and answers that are still on their way are dropped.
        bool is_over = false;
        unsigned pieces = 0;

        bool is_for_peer() const { return destination.key != Key::none; }
    };

    Fetcher(const Shared& shared, protocol::Connection& connection)
        : shared_(shared), connection_(connection) {}

    bool is_busy() const { return !pulls_.empty(); }
    std::size_t size() const { return pulls_.size(); }
    bool has_stream() const { return !streams_.empty(); }

    /// `source` is not empty.
    void add(OperationId id, const Range& source, const Target& destination);
    /// No stream is used until the peer has carried out all messages that were sent so far.
    void wait_for_messages();
    /// Ends our own pulls, which then write nothing more, and are not reported.
    void cancel_own() noexcept;

    /// These return false for a message that was not asked for.
    bool on_data(Bytes data);
    bool on_no_data();
    bool on_pong();

    /// Asks and reads. Returns how many bytes the stream has brought.
    std::size_t progress(Time now);
    /// When `progress` is due if nothing arrives.
    Time deadline() const { return deadline_; }
    /// Gives `report` each pull that has ended.
    void take_ended(const auto& report) {
        for (; !ended_.empty(); ended_.pop_front()) {
            report(ended_.front());
        }
    }
    void close_idle_stream() { close_streams(); }

    void check_invariants() const;

private:
    using Pulls = std::list<Pull>;
    /// A part of a pull.
    struct Piece {
        Pulls::iterator pull;
        std::uint64_t offset;
        std::uint64_t length;

        Part source() const { return {pull->source, offset, length}; }
    };
    using Pieces = std::deque<Piece>;

    struct Stream {
        std::unique_ptr<protocol::ByteStream> socket;
        Pieces asked;
        std::uint64_t asked_bytes = 0;
        std::vector<std::byte> unsent_requests;
    };
    struct Turn {
        enum class End { pause, unwanted, failure };
        std::size_t bytes = 0;
        End end = End::pause;
    };

    bool fill(Piece& piece, std::uint64_t length, const auto& write);
    void advance(Pieces& queue, std::uint64_t length);
    void end(Pull& pull, bool is_refused);
    void ask(Time now);
    bool ask_by_stream(Time now);
    void ask_by_message();
    void note_asked(std::uint64_t length) noexcept;
    void request(Stream& stream, const Piece& piece);
    bool can_use_streams(Time now);
    bool awaits_streams() const;
    std::size_t use_streams(Time now);
    Turn use_stream(Stream& stream, Time now);
    void watch_streams(Time now);
    void give_up_streams(Time now);
    void close_streams();
    void ping();

    const Shared shared_;
    protocol::Connection& connection_;
    Pulls pulls_;
    std::deque<Pull> ended_;
    Pieces unasked_;
    Pieces by_message_;
    std::uint64_t asked_by_message_ = 0;

    std::list<Stream> streams_;
    StreamCount stream_count_;
    /// Of the streams' last byte, or of the last pong.
    Time silent_since_;
    unsigned pongs_in_silence_ = 0;
    std::uint64_t bytes_since_stall_ = 0;
    Duration backoff_{};
    Time no_stream_until_;

    unsigned pings_unanswered_ = 0;
    /// Pongs that must come before the stream is used.
    unsigned pongs_awaited_ = 0;
    Time deadline_ = never;
};

}  // namespace ucshim::rma

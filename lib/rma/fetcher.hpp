#pragma once

#include <deque>
#include <list>
#include <vector>

#include "rma/messages.hpp"

namespace ucshim::rma {

/// Brings ranges of a peer's memory here: for our gets, and for the peer's large puts.
///
/// The receiver asks for each part, by a stream if it is large and otherwise by message. Both
/// carriers answer in order, so their data needs no address, and nothing can be written that is not
/// awaited. A stream reads straight into its destination.
///
/// TCP's retransmission timeout is 200 ms, where the engine's is two RTTs. So while the stream is
/// silent, the peer is pinged by message. If it keeps answering, the stream has stalled: it is
/// closed, and its parts are asked for again. Messages then carry everything for a while, with
/// exponential backoff. The same happens if a stream fails, or none can be opened.
///
/// Invariant: each unfinished pull's missing bytes are exactly its parts in the three queues.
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
    bool has_stream() const { return stream_ != nullptr; }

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
    void close_idle_stream() { close_stream(); }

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

    bool fill(Piece& piece, std::uint64_t length, const auto& write);
    void advance(Pieces& queue, std::uint64_t length);
    void end(Pull& pull, bool is_refused);
    void ask(Time now);
    void ask_by_stream(const Piece& piece);
    bool can_use_stream(Time now);
    std::size_t use_stream(Time now);
    void watch_stream(Time now);
    void give_up_stream(Time now);
    void close_stream();
    void ping();

    const Shared shared_;
    protocol::Connection& connection_;
    Pulls pulls_;
    std::deque<Pull> ended_;
    Pieces unasked_;
    Pieces by_message_;
    Pieces by_stream_;
    std::uint64_t asked_by_message_ = 0;

    std::unique_ptr<protocol::ByteStream> stream_;
    std::vector<std::byte> unsent_requests_;
    /// Of the stream's last byte, or of the last pong.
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

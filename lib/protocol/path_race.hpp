#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "protocol/context.hpp"

namespace ucshim::protocol {

/// Sends a challenge or a response of about `size` bytes. It is lost if the link is full.
void send_path_test(Context& context, Path& path, Kind kind, Token to, PathTest test,
                    std::size_t size);

/// One search for the best path that works, after Happy Eyeballs (RFC 8305).
///
/// Each round sends a challenge on every candidate. A *stream* is a path that carries our datagrams
/// inside a TCP connection. Streams cost a socket, so they join in the second round.
///
/// After the first response, the better candidates get a short time to answer too,
/// and then the best that has answered wins. If that is worse than the path in use, it has to win
/// several rounds: a peer that is short of CPU drops datagrams, but loses nothing of a stream.
///
/// As in QUIC (RFC 9000, 8.2), challenges are unpredictable and padded, so a response proves that
/// the peer is at that address and that full packets get there.
///
/// While nothing answers, the streams show what the peer's kernel knows. It accepts them for a
/// process that is stopped, and refuses them for one that has ended.
class PathRace {
public:
    enum class Cause : std::uint8_t {
        /// One stream starts at once, which also shows whether the host accepts streams.
        first_contact,
        /// The best path to this machine is known to be bad, so it gets no head start.
        known_fault,
        /// The peer is silent, or we search for a reason that is not listed here.
        silence,
        /// The peer's challenge came by another path than ours.
        challenged,
    };
    /// Whom the challenges are for.
    struct Target {
        Token token = Token::none;
        /// UCT's (see `TableEntry`). It does not index the candidates.
        std::uint8_t path_index = 0;
        /// Datagrams get through, but too few or too slowly.
        bool wants_stream = false;
    };
    enum class Liveness : std::uint8_t { unknown, stopped, ended };

    /// `in_use_for` is the token of the process that `in_use` was found for. It differs from the
    /// target's if a new process has taken over the address.
    PathRace(Context& context, Cause cause, const Address& address, const Target& target,
             std::shared_ptr<Path> in_use, Token in_use_for);

    Token token() const { return target_.token; }
    bool wants_stream() const { return target_.wants_stream; }

    /// Adds where a packet of the peer came from: ICE's peer-reflexive candidate (RFC 8445).
    void add_reflexive(std::unique_ptr<Path> path);

    /// Sends the next round, and returns how long to wait.
    Duration run_round();
    /// Whether a few RTTs and retransmitted SYNs would have been enough for an answer.
    bool has_run_long() const;
    /// If this is the answer that its round waited for, returns how long to wait for better ones.
    std::optional<Duration> on_response(std::uint64_t id);
    /// The peer has acknowledged a packet, which is as good as a response on the path in use.
    void on_progress() { note_answer(in_use_); }

    /// Null until it is decided.
    std::shared_ptr<Path> winner() const;
    bool is_won_by_best() const { return best_ == 0 && !candidates_[0].path->is_stream; }
    /// Notes in the context which hosts have accepted a stream.
    void note_accepted_streams();
    /// `was_heard` says whether the path in use is known to have led to the peer.
    Liveness liveness(bool was_heard);
    /// The candidates, for people.
    std::string describe() const;

private:
    struct Candidate {
        std::shared_ptr<Path> path;
        std::uint64_t id;
        /// It is a stream that has yet to be connected.
        bool is_waiting = false;
        /// It is the link's own candidate, so that we would be the one to connect it.
        bool is_outgoing = false;
        /// False for the path in use if it was found for an earlier process at this address.
        bool is_for_target = true;
    };

    static constexpr std::size_t none = SIZE_MAX;

    std::size_t insert(std::shared_ptr<Path> path);
    void challenge(Candidate& candidate);
    void note_answer(std::size_t index);

    Context& context_;
    const Cause cause_;
    const Target target_;
    /// Best first.
    std::vector<Candidate> candidates_;
    std::size_t in_use_ = none;
    std::size_t best_ = none;
    bool has_in_use_answered_ = false;
    bool is_round_answered_ = false;
    unsigned rounds_ = 0;
    unsigned rounds_answered_ = 0;
    /// Begun since the last response.
    unsigned silent_rounds_ = 0;
    Time round_started_;
};

}  // namespace ucshim::protocol

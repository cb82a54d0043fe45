#pragma once

#include "protocol/black_hole_detector.hpp"
#include "protocol/bulk_path.hpp"
#include "protocol/path_race.hpp"
#include "protocol/policer_detector.hpp"

namespace ucshim::protocol {

/// Keeps one peer on the best path that works. Sequence numbers belong to connections, not to
/// paths, so a move can neither lose nor reorder a message.
///
/// It starts a PathRace at the first contact with a machine, when the peer falls silent, when the
/// peer's own packets come by another path, when UDP is policed, and now and then
/// while it sends on a path that is not the best. Nothing but challenges goes to a new address
/// until that has answered.
class PathSelector : public Timer, public ListHook<Host> {
public:
    PathSelector(Context& context, const ProcessName& name)
        : Timer(Purpose::paths), context_(context), name_(name) {}

    bool has_path() const { return path_ != nullptr; }
    Path& path() const { return *path_; }
    const Address& address() const { return address_; }
    const BlackHoleDetector& black_hole() const { return black_hole_; }
    BulkPath& bulk() { return bulk_; }
    void add_user(PathUser& user) { users_.push_back(user); }

    /// For each new connection. `origin` is that of its CREQ, or null. Fails if there is no route.
    Result<void> on_contact(const Address& address, const PathRace::Target& target,
                            const Origin* origin);
    /// For a connection without a CREQ. A peer that speaks first could not otherwise learn where a
    /// NAT has put us.
    void announce(Token token) {
        if (host_ != nullptr) {
            start_race(PathRace::Cause::silence, token);
        }
    }
    /// A CREQ or a challenge has come by this path, from the process with this token. One that ours
    /// has prompted starts no race.
    void on_request_from(std::unique_ptr<Path> back, Token token, bool is_triggered);
    void on_response(std::uint64_t id);
    /// The process with this token has acknowledged a packet. If its ACK needed a stream, we must
    /// not settle on datagrams: that might close the stream which the peer has chosen.
    void on_progress(Token token, bool is_from_stream) {
        was_heard_ = true;
        if (host_ != nullptr && !is_from_stream) {
            host_->heard_at = context_.clock.now();
        }
        if (race_ && race_->token() == token) [[unlikely]] {
            if (path_->is_stream || !is_from_stream) {
                race_->on_progress();
            }
            liveness_ = PathRace::Liveness::unknown;
        }
    }
    /// An ACK has been overdue for `silence`.
    void on_silence(Duration silence, Duration rtt, Token token);
    void on_packet_sent(Time now) {
        if (now >= next_retry_) [[unlikely]] {
            retry_better_paths();
        }
    }
    /// `packets` counts all that the peer was ever sent.
    void on_retransmission(std::uint64_t packets);
    /// A packet of this size has been lost `count` times.
    void on_loss(std::uint32_t size, unsigned count);
    /// To the process with this token, once the BulkPath has asked for that.
    void open_bulk_path(Token token);
    void on_timer();

    /// Of the process with this token. Connections to earlier ones at its address share the Peer.
    PathRace::Liveness liveness(Token token) const {
        return race_ && race_->token() == token ? liveness_ : PathRace::Liveness::unknown;
    }
    /// The path in use, and the peer's name if that is known.
    std::string describe() const;
    /// The paths that the present race is trying.
    std::string describe_tried() const { return race_ ? race_->describe() : path_->describe(); }

private:
    Result<void> resolve(const Origin* origin);
    void use(std::shared_ptr<Path> path);
    void on_first_contact(bool came_by_stream);
    void start_race(PathRace::Cause cause, Token token) noexcept;
    [[gnu::noinline]] void retry_better_paths();
    bool may_leave_datagrams() const { return context_.traits.has_candidates && !path_->is_stream; }
    bool wants_stream() const { return policer_.is_holding_down(context_.clock.now()); }
    void race_for_stream();
    void finish_race();
    void move_to(std::shared_ptr<Path> path);
    void plan_keepalive();
    void set_timer(Duration delay) { context_.timers.set(*this, context_.clock.now() + delay); }

    std::shared_ptr<Path> path_;
    /// Where that leads; null if it is our own machine.
    Host* host_ = nullptr;
    /// `never` while the path is the best.
    Time next_retry_ = never;
    std::unique_ptr<PathRace> race_;
    bool was_heard_ = false;
    bool has_moved_ = false;
    PathRace::Liveness liveness_ = PathRace::Liveness::unknown;
    BlackHoleDetector black_hole_;
    PolicerDetector policer_;
    Context& context_;
    const ProcessName& name_;
    PathUsers users_;
    BulkPath bulk_{context_, users_};
    Time resolved_at_;
    /// The process that the path was found for.
    PathRace::Target target_;
    Address address_;
};

}  // namespace ucshim::protocol

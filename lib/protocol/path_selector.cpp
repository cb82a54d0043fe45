#include "protocol/path_selector.hpp"

#include <algorithm>

namespace ucshim::protocol {
namespace {

using namespace std::chrono_literals;

// Routes and neighbours change, so a new connection resolves afresh, but not each of a burst.
constexpr Duration path_lifetime = 100ms;
// Longer than a peer's background thread waits for an application that has no core.
constexpr Duration silence_before_race = 80ms;
// A peer whose neighbours on its machine answer is probably waiting for a core. The kernel's
// verdict on a killed one still comes within a second.
constexpr Duration silence_beside_others = 400ms;
// RFC 9002's threshold of persistent congestion, rounded up.
constexpr int rtts_before_race = 4;
// A few packets in this time cost a busy peer nothing measurable.
constexpr Duration retry_interval = 1s;
// RFC 8445's interval, and half of the time for which Linux's NAT remembers a UDP flow at least.
constexpr Duration keepalive_interval = 15s;

}  // namespace

Result<void> PathSelector::on_contact(const Address& address, const PathRace::Target& target,
                                      const Origin* origin) {
    const bool is_new = !has_path();
    address_ = address;
    if (is_new || (!race_ && !has_moved_ && context_.clock.now() - resolved_at_ > path_lifetime)) {
        target_ = target;
        if (Result<void> resolved = resolve(origin); !resolved) {
            return resolved;
        }
    }
    if (!context_.traits.has_candidates) {
        return {};
    }
    std::unique_ptr<Path> back =
        origin != nullptr ? context_.link.path_back(*origin, address_) : nullptr;
    if (is_new && host_ != nullptr) {
        on_first_contact(back && back->is_stream);
    }
    on_request_from(std::move(back), target.token, false);
    return {};
}

void PathSelector::on_first_contact(bool came_by_stream) {
    plan_keepalive();
    const Time now = context_.clock.now();
    if (host_->is_best_path_good == false || came_by_stream) {
        start_race(PathRace::Cause::known_fault, target_.token);
    } else if (host_->is_best_path_good) {
        return;
    } else if (now - host_->first_raced_at < retry_interval) {
        host_->waiting.push_back(*this);
    } else {
        host_->first_raced_at = now;
        start_race(PathRace::Cause::first_contact, target_.token);
    }
}

void PathSelector::use(std::shared_ptr<Path> path) {
    host_ = path->host != 0 ? &context_.hosts[path->host] : nullptr;
    path_ = std::move(path);
}

Result<void> PathSelector::resolve(const Origin* origin) {
    Result<std::unique_ptr<Path>> path = context_.link.resolve(address_, target_.path_index);
    if (!path && origin != nullptr) {
        // Behind a NAT, the peer's own address may lead nowhere.
        if (std::unique_ptr<Path> back = context_.link.path_back(*origin, address_)) {
            path = std::move(back);
            has_moved_ = true;
        }
    }
    if (!path) {
        return tl::unexpected(path.error());
    }
    use(std::move(*path));
    resolved_at_ = context_.clock.now();
    return {};
}

void PathSelector::on_request_from(std::unique_ptr<Path> back, Token token, bool is_triggered) {
    if (!back || back->is_bulk) {
        return;
    }
    if (!is_triggered && !back->is_same_as(*path_)) {
        start_race(PathRace::Cause::challenged, token);
    }
    if (race_ && race_->token() == token) {
        race_->add_reflexive(std::move(back));
    }
}

void PathSelector::on_silence(Duration silence, Duration rtt, Token token) {
    const bool do_others_answer = host_ != nullptr && !path_->is_stream &&
                                  context_.clock.now() - host_->heard_at < silence / 2;
    if (context_.traits.has_candidates &&
        silence >= std::max(do_others_answer ? silence_beside_others : silence_before_race,
                            rtts_before_race * rtt)) {
        if (path_->is_stream) {
            policer_.release();
        }
        start_race(PathRace::Cause::silence, token);
    }
}

void PathSelector::retry_better_paths() {
    next_retry_ = context_.clock.now() + retry_interval;
    if (!path_->is_stream || !wants_stream()) {
        start_race(PathRace::Cause::silence, target_.token);
    }
}

void PathSelector::on_retransmission(std::uint64_t packets) {
    bulk_.note_loss();
    if (may_leave_datagrams() && policer_.note_retransmission(packets, context_.clock.now())) {
        race_for_stream();
    }
}

/// A filter may pass challenges but no data: by its length, once GRO has merged it.
void PathSelector::on_loss(std::uint32_t size, unsigned count) {
    black_hole_.note_loss(size, count, context_.clock.now());
    if (count >= BlackHoleDetector::losses_that_no_size_explains && may_leave_datagrams() &&
        policer_.hold_down(context_.clock.now())) {
        race_for_stream();
    }
}

void PathSelector::open_bulk_path(Token token) {
    if (!race_) {
        bulk_.open(context_.link.stream_beside(*path_, address_, token),
                   {token, target_.path_index});
    }
}

void PathSelector::race_for_stream() {
    race_.reset();
    start_race(PathRace::Cause::silence, target_.token);
}

/// Its first round waits for the timer, since a batch may be half built now. Without memory there
/// is no race, and the next silence asks again.
void PathSelector::start_race(PathRace::Cause cause, Token token) noexcept {
    // A race for an earlier process at this address can never be won, so it must make way.
    if (race_ && (race_->token() == token || !race_->has_run_long())) {
        return;
    }
    if (attempt([&] {
            race_ = std::make_unique<PathRace>(
                context_, cause, address_,
                PathRace::Target{token, target_.path_index, wants_stream()}, path_, target_.token);
        })) {
        liveness_ = PathRace::Liveness::unknown;
        set_timer({});
    }
}

void PathSelector::on_response(std::uint64_t id) {
    bulk_.on_response(id);
    if (const std::optional<Duration> wait = race_ ? race_->on_response(id) : std::nullopt) {
        liveness_ = PathRace::Liveness::unknown;
        set_timer(*wait);
    }
    if (race_) {
        (void)attempt([this] { race_->note_accepted_streams(); });  // The peer may not last long.
    }
}

void PathSelector::on_timer() {
    if (!race_) {
        // A peer that refuses our streams may be behind a NAT or a stateful firewall. Once that has
        // forgotten the flow, nothing of ours would get through.
        if (host_ != nullptr && !host_->accepts_streams && !path_->is_stream) {
            send_path_test(context_, *path_, Kind::challenge, target_.token,
                           {.path_index = target_.path_index, .is_triggered = 1}, 0);
            plan_keepalive();
        }
        return;
    }
    set_timer(retry_interval);  // In case memory runs out below.
    race_->note_accepted_streams();
    if (race_->wants_stream() && race_->has_run_long()) {
        policer_.release();
        return finish_race();
    }
    if (race_->winner() ||
        (race_->has_run_long() && std::ranges::none_of(users_, &PathUser::expects_answer))) {
        return finish_race();
    }
    liveness_ = race_->liveness(was_heard_);
    if (liveness_ == PathRace::Liveness::ended) {
        std::ranges::for_each(users_, &PathUser::on_peer_ended);
    }
    set_timer(race_->run_round());
}

void PathSelector::finish_race() {
    const std::unique_ptr<PathRace> race = std::move(race_);
    if (std::shared_ptr<Path> winner = race->winner()) {
        was_heard_ = true;
        target_.token = race->token();
        has_moved_ = !race->is_won_by_best();
        next_retry_ = has_moved_ ? context_.clock.now() + retry_interval : never;
        if (!race->wants_stream() && host_ != nullptr) {
            host_->is_best_path_good = !has_moved_;
            host_->waiting.clear_and_dispose([this](PathSelector* other) {
                if (has_moved_ && other != this) {
                    other->start_race(PathRace::Cause::known_fault, other->target_.token);
                }
            });
        }
        if (winner != path_) {
            move_to(std::move(winner));
        }
    }
    plan_keepalive();
}

void PathSelector::move_to(std::shared_ptr<Path> path) {
    const std::string before = describe();
    ++context_.counters.moves;
    context_.counters.stream_peers += path->is_stream ? 1 : 0;
    context_.counters.stream_peers -=
        path_->is_stream && context_.counters.stream_peers != 0 ? 1 : 0;
    use(std::move(path));
    black_hole_ = {};
    bulk_.close();
    std::ranges::for_each(users_, &PathUser::on_path_changed);
    if (has_moved_) {
        context_.warnings.add(Warnings::Kind::path_moved,
                              fmt::format("{} does not answer, so its traffic has moved to {}",
                                          before, path_->describe()));
    }
}

void PathSelector::plan_keepalive() {
    host_ != nullptr ? set_timer(keepalive_interval) : Timer::unlink();
}

std::string PathSelector::describe() const {
    return name_.pid == 0 ? path_->describe()
                          : fmt::format("{} ({})", path_->describe(), name_.describe());
}

}  // namespace ucshim::protocol

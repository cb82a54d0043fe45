#include "protocol/path_race.hpp"

#include <algorithm>

#include "protocol/black_hole_detector.hpp"

namespace ucshim::protocol {
namespace {

using namespace std::chrono_literals;

// Above the RTT of any network that a parallel job runs on. It doubles with each round.
constexpr Duration first_round = 50ms;
// So that a path which heals, or a process that ends, is noticed within a second.
constexpr Duration longest_round = 250ms;
// They take 350 ms. The kernel's word counts only then, when any path would have shown the peer
// alive.
constexpr unsigned rounds_before_verdict = 3;
// RFC 8305's least delay between attempts. A better path gets this much, and one more RTT.
constexpr Duration head_start = 10ms;
// At 10% loss each way, a path that works fails them all once in 800 races.
constexpr unsigned rounds_before_demotion = 4;
// Bounds what a peer can add by coming from ever new addresses.
constexpr std::size_t most_candidates = 32;

}  // namespace

void send_path_test(Context& context, Path& path, Kind kind, Token to, PathTest test,
                    std::size_t size) {
    static constexpr std::array<std::byte, BlackHoleDetector::base_datagram> padding{};
    constexpr std::uint32_t header = header_size(Format::wide, Kind::challenge);
    constexpr std::uint32_t unpadded = header + sizeof test;
    test.token = context.config.token;
    test.set_sender(context.link.address());

    Datagram datagram{.path = &path, .header_size = header, .slice_count = 1};
    encode(Format::wide, {.content = {kind}, .token = to}, datagram.header.data());
    datagram.size = std::max<std::uint32_t>(
        std::min<std::size_t>({size, path.max_datagram, padding.size()}), unpadded);
    datagram.slices[0] = {bytes_of(test).data(), sizeof test};
    if (datagram.size > unpadded) {
        datagram.slices[datagram.slice_count++] = {padding.data(), datagram.size - unpadded};
    }
    context.counters.datagrams += context.link.send({&datagram, 1});
}

PathRace::PathRace(Context& context, Cause cause, const Address& address, const Target& target,
                   std::shared_ptr<Path> in_use, Token in_use_for)
    : context_(context), cause_(cause), target_(target) {
    for (std::unique_ptr<Path>& path : context.link.candidates(address, target.token)) {
        const bool is_stream = path->is_stream;
        if (is_stream || !target.wants_stream) {
            candidates_.push_back({std::move(path), context.random(), is_stream, true});
        }
    }
    const std::size_t index = insert(in_use);
    in_use_ = index;
    candidates_[index].path = std::move(in_use);
    candidates_[index].is_waiting = false;
    candidates_[index].is_for_target = in_use_for == target.token;
}

/// A new one goes between the datagram paths and the streams. Returns its index.
///
/// If both sides have connected and each chose the other's stream, each would close its own. So,
/// like ICE's controlling agent, the side with the lower token ranks the peer's streams last.
std::size_t PathRace::insert(std::shared_ptr<Path> path) {
    auto place = std::ranges::find_if(
        candidates_, [&](const Candidate& each) { return each.path->is_same_as(*path); });
    if (place != candidates_.end()) {
        return place - candidates_.begin();
    }
    if (!path->is_stream || context_.config.token > target_.token) {
        place = std::ranges::find_if(candidates_,
                                     [](const Candidate& each) { return each.path->is_stream; });
    }
    const std::size_t index = place - candidates_.begin();
    candidates_.insert(place, {std::move(path), context_.random()});
    for (std::size_t* later : {&in_use_, &best_}) {
        *later += *later != none && *later >= index ? 1 : 0;
    }
    return index;
}

void PathRace::add_reflexive(std::unique_ptr<Path> path) {
    if (const std::size_t count = candidates_.size(); count < most_candidates) {
        Candidate& candidate = candidates_[insert(std::move(path))];
        // Only a new one is challenged at once, or two races could prompt each other for ever.
        if (rounds_ != 0 && candidates_.size() != count) {
            challenge(candidate);
        }
    }
}

Duration PathRace::run_round() {
    round_started_ = context_.clock.now();
    ++silent_rounds_;
    if (!std::exchange(is_round_answered_, false) && !has_in_use_answered_) {
        best_ = none;
    }
    if (best_ != none && rounds_ != 0) {
        // The one that has answered goes first, in case the link has no room for all.
        for (std::size_t index = best_ + 1; index-- != 0;) {
            if (!candidates_[index].is_waiting) {
                challenge(candidates_[index]);
            }
        }
        return longest_round;
    }
    // Streams that are still to be connected in this round.
    std::size_t new_streams = rounds_ != 0 || cause_ == Cause::known_fault || target_.wants_stream
                                  ? candidates_.size()
                                  : (cause_ == Cause::first_contact ? 1 : 0);
    const bool is_needed = rounds_ >= rounds_before_verdict || cause_ == Cause::known_fault;
    // They take turns to be first, in case the link has no room for all.
    for (std::size_t count = 0; count < candidates_.size(); ++count) {
        Candidate& candidate = candidates_[(rounds_ + count) % candidates_.size()];
        if (candidate.is_waiting && new_streams != 0) {
            candidate.is_waiting = false;
            --new_streams;
        }
        if (!candidate.is_waiting) {
            candidate.path->connect(is_needed);
            challenge(candidate);
        }
    }
    const Duration round =
        std::min(first_round * (1U << std::min(rounds_++, rounds_before_verdict)), longest_round);
    // In step with retransmissions, every response might find the link full.
    return round - round * static_cast<int>(context_.random() % 64) / 512;
}

void PathRace::challenge(Candidate& candidate) {
    send_path_test(context_, *candidate.path, Kind::challenge, target_.token,
                   {.id = candidate.id,
                    .path_index = target_.path_index,
                    .is_triggered = cause_ == Cause::challenged},
                   BlackHoleDetector::base_datagram);
}

bool PathRace::has_run_long() const {
    return rounds_ > 2 * rounds_before_verdict;
}

void PathRace::note_answer(std::size_t index) {
    if (target_.wants_stream && !candidates_[index].path->is_stream) {
        return;
    }
    best_ = std::min(best_, index);
    has_in_use_answered_ = has_in_use_answered_ || index == in_use_;
}

std::optional<Duration> PathRace::on_response(std::uint64_t id) {
    const std::size_t index =
        std::ranges::find(candidates_, id, &Candidate::id) - candidates_.begin();
    if (index == candidates_.size()) {
        return std::nullopt;
    }
    note_answer(index);
    silent_rounds_ = 0;
    if (best_ == none || std::exchange(is_round_answered_, true)) {
        return std::nullopt;
    }
    ++rounds_answered_;
    return (cause_ == Cause::known_fault ? Duration{} : head_start) +
           std::min(context_.clock.now() - round_started_, first_round);
}

std::shared_ptr<Path> PathRace::winner() const {
    if (best_ == none || rounds_ == 0 ||
        (best_ > in_use_ && rounds_answered_ < rounds_before_demotion &&
         cause_ != Cause::known_fault)) {
        return nullptr;
    }
    // Streams are all alike, and so are reflexive paths. Moving among them could go on for ever.
    const Candidate& best = candidates_[best_];
    const bool is_no_better =
        best.path->is_stream || (!best.is_outgoing && !candidates_[in_use_].path->is_stream);
    return has_in_use_answered_ && is_no_better ? candidates_[in_use_].path : best.path;
}

void PathRace::note_accepted_streams() {
    for (const Candidate& each : candidates_) {
        if (each.is_outgoing && each.path->connect_result() == Path::Connect::accepted) {
            context_.hosts[each.path->host].accepts_streams = true;
        }
    }
}

PathRace::Liveness PathRace::liveness(bool was_heard) {
    if (silent_rounds_ < rounds_before_verdict || best_ != none || target_.wants_stream) {
        return Liveness::unknown;
    }
    Path& in_use = *candidates_[in_use_].path;
    bool is_refused_there = false;
    bool is_refused_everywhere = true;
    for (const Candidate& each : candidates_) {
        const Path::Connect result = each.path->connect_result();
        if (result == Path::Connect::accepted && each.is_for_target) {
            return Liveness::stopped;
        }
        const bool is_refused = result == Path::Connect::refused;
        is_refused_there = is_refused_there || (is_refused && each.path->host == in_use.host);
        is_refused_everywhere =
            is_refused_everywhere && (is_refused || !each.path->is_stream || !each.is_outgoing);
    }
    if (!is_refused_there || !(was_heard || is_refused_everywhere)) {
        return Liveness::unknown;
    }
    // A firewall may refuse streams too. So the host must have accepted one before, or refuse
    // datagrams as well. That takes ICMP, which is rate-limited and often filtered.
    const bool is_confirmed = context_.hosts[in_use.host].accepts_streams || in_use.is_refused();
    return is_confirmed ? Liveness::ended : Liveness::unknown;
}

std::string PathRace::describe() const {
    std::string text;
    for (const Candidate& each : candidates_) {
        text += (text.empty() ? "" : ", ") + each.path->describe();
    }
    return text;
}

}  // namespace ucshim::protocol

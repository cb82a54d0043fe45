// Acknowledgements, loss and timers.
//
// One timer per flight runs while an answer is due. It starts at two round trips and backs off.
// When it fires we send a probe, not data: the peer is usually just computing, and its answer
// tells exactly what is missing. Only the handshake, which no probe can reach, is resent blind.
// A stock peer answers a gap with a NACK and has discarded all that followed, so it gets
// everything again.
//
// Silence is the sum of the intervals that ran out, not the time on the clock. A process that was
// stopped for an hour has therefore waited for one interval, and blames no one.

#include "protocol/engine.hpp"

namespace ucshim::protocol {
namespace {

using namespace std::chrono_literals;

// Below this, most probes would only find a peer that is about to answer.
constexpr Duration shortest_interval = 32us;
// Where probes keep finding nothing lost, peers are busy or descheduled, and answering slows them.
constexpr unsigned idle_probes_per_doubling = 16;
constexpr unsigned most_doublings = 5;
constexpr Duration link_retry_interval = 50us;
constexpr Duration idle_flight_period = 10s;
// At least this many probes go unanswered before a peer is given up.
constexpr int least_attempts = 120;
// A peer that keeps answering but takes nothing must not be probed at full speed for ever.
constexpr std::uint8_t max_fresh_starts = 24;

constexpr std::uint32_t least_window_datagrams = 4;
constexpr std::uint8_t max_reorder_tolerance = 8;
constexpr unsigned losses_per_tolerance_step = 8;
constexpr std::uint8_t losses_that_suggest_a_limit = 4;
constexpr std::uint64_t resends_worth_a_warning = 500;

}  // namespace

[[gnu::flatten]] void Engine::on_ack(Flight& flight, Psn ack) {
    if (flight.backing_off) [[unlikely]] {
        refresh_time();
    }
    if (ack > flight.window.acknowledged()) [[likely]] {
        SendWindow::Delivered delivered;
        flight.window.acknowledge(ack, delivered);
        flight.rewinding = false;
        completions_.complete(flight.waiters, flight.window.acknowledged(), UCS_OK);
        on_delivered(flight, delivered);
        if (flight.endpoint.unconfirmed) [[unlikely]] {
            confirm(flight.endpoint);
        }
    } else if (flight.backing_off && !flight.endpoint.peer_busy &&
               flight.fresh_starts < max_fresh_starts) {
        // The peer is back, so the next probe need not wait long.
        ++flight.fresh_starts;
        flight.silence += std::min(now_ - flight.timer_start, flight.interval);
        restart_timer(flight);
    }
}

void Engine::on_delivered(Flight& flight, const SendWindow::Delivered& delivered) {
    Endpoint& endpoint = flight.endpoint;
    // After a prompt reply there is nothing to time, and nothing to learn that would move a timer.
    if (!flight.window.empty() || flight.backing_off || delivered.asked_for_ack ||
        2 * endpoint.round_trip.estimate() > shortest_interval) [[unlikely]] {
        refresh_time();
        // An acknowledgement that we did not ask for came at the peer's leisure.
        if (const Duration sample = now_ - delivered.sent_at.value_or(now_);
            delivered.sent_at &&
            (delivered.asked_for_ack || sample < endpoint.round_trip.estimate())) {
            endpoint.round_trip.add_sample(sample);
        }
        restart_timer(flight);
    }
    if (flight.window_limited && delivered.sent_at && *delivered.sent_at > flight.recovery_start &&
        endpoint.congestion.size() < endpoint.peer_window) [[unlikely]] {
        endpoint.congestion.grow(delivered.cost, cost(datagram_limit(endpoint)));
    }
    // What was acknowledged unasked needs no asking, or crossing messages would ask for ever.
    flight.unasked_cost = std::min(flight.unasked_cost, flight.window.cost_in_flight());
    flight.unasked_packets = std::min(flight.unasked_packets, flight.window.span());
    if (flight.window.empty()) [[likely]] {
        flight.window_limited = false;
    } else if (flight.window.has_backlog()) {
        make_ready(flight);
    }
    flight.silence = {};
    flight.attempts = flight.fresh_starts = 0;
    last_progress_ = now_;
    turns_.offer(endpoint);
}

void Engine::on_status(Endpoint& endpoint, const Header& header, Bytes body) {
    const auto status = load<Status>(body.data());
    const Bytes ranges = body.subspan(sizeof status);
    const Time echo{Duration(status.echo)};
    if (status.max_datagram < least_datagram || echo > now_ || echo < Time{}) {
        ++counters_.drops;
        return;
    }
    Flight& flight = flight_of(endpoint);
    endpoint.peer_max_datagram = status.max_datagram;
    endpoint.peer_window = std::max(status.window, 1U);
    const bool is_busy = (status.flags & Status::busy) != 0;
    if (is_busy != endpoint.peer_busy) {
        endpoint.peer_busy = is_busy;
        restart_timer(flight);
    }
    if (is_busy) {
        flight.silence = {};
    }
    if ((status.flags & Status::duplicate) != 0) {
        endpoint.reorder_tolerance =
            std::min<std::uint8_t>(endpoint.reorder_tolerance + 1, max_reorder_tolerance);
    }
    if (header.ack_request) {
        flight.echo = status.stamp;
    }
    turns_.offer(endpoint);

    SendWindow& window = flight.window;
    if (header.ack != window.acknowledged()) {
        return;  // It was overtaken, and its ranges are old news.
    }
    SendWindow::Delivered delivered;
    window.acknowledge_ranges(ranges, delivered);
    if (delivered.cost != 0) {
        on_delivered(flight, delivered);
    }
    if (status.echo != 0) {
        endpoint.round_trip.add_sample(now_ - echo);
        window.note_arrival_of_probe(echo);
    }
    if ((status.flags & Status::full) != 0) {
        for (Outbound& packet : window.sent()) {
            packet.refused = true;
        }
        return;
    }
    const Psn limit =
        (status.flags & Status::truncated) != 0 && !ranges.empty()
            ? header.ack.nearest(load<Range>(ranges.last<sizeof(Range)>().data()).last)
            : window.next_unsent();
    const Duration tolerance = endpoint.round_trip.estimate() * endpoint.reorder_tolerance / 4;
    if (const std::optional<Time> sent_at = window.detect_loss(limit, tolerance)) {
        on_loss(flight, *sent_at);
    }
    if (window.has_backlog()) {
        make_ready(flight);
    }
}

void Engine::on_nack(Endpoint& endpoint, Psn ack) {
    Flight* flight = endpoint.flight;
    if (flight == nullptr || flight->rewinding || flight->window.sent().empty() ||
        ack != flight->window.acknowledged()) {
        return;
    }
    flight->rewinding = true;
    for (Outbound& packet : flight->window.sent()) {
        flight->window.mark_lost(packet);
    }
    on_loss(*flight, flight->window.sent().front().sent_at);
    make_ready(*flight);
}

void Engine::on_loss(Flight& flight, Time sent_at) {
    probes_since_loss_ = 0;
    if (sent_at > flight.recovery_start) {
        flight.recovery_start = now_;
        // Reordering may have stopped, and tolerating it delays every resend.
        if (flight.endpoint.reorder_tolerance != 0 && random_() % losses_per_tolerance_step == 0) {
            --flight.endpoint.reorder_tolerance;
        }
        flight.endpoint.congestion.shrink(least_window_datagrams * cost(PathLimit::ethernet));
    }
}

void Engine::note_resend(Flight& flight, const Outbound& packet) {
    Peer& peer = *flight.endpoint.peer;
    ++counters_.resends;
    ++flight.attempts;
    if (!carries_messages(packet.content.kind) || packet.refused) {
        return;
    }
    if (traits_.format == Format::wide && packet.transmissions >= losses_that_suggest_a_limit) {
        // Once the smaller pieces have failed as often, they are the suspects.
        const std::uint32_t size = packet.size(traits_.format);
        const bool pieces_fail = packet.transmissions >= 3 * losses_that_suggest_a_limit;
        peer.limit.suspect(pieces_fail ? std::min(size, PathLimit::ethernet) : size, now_);
    }
    if (++peer.resends == resends_worth_a_warning) {
        if (peer.resends * 5 > peer.packets) {
            // The send that led here has been accepted, and must not fail.
            attempt([&] {
                warnings_.add(Warnings::Kind::heavy_loss,
                              fmt::format("heavy packet loss: {} of the last {} packets to {} were "
                                          "resends; `ucshim ping` tests the path",
                                          peer.resends, peer.packets, peer.describe()));
            });
        }
        peer.resends = peer.packets = 0;
    }
}

void Engine::restart_timer(Flight& flight) {
    flight.backing_off = false;
    flight.timer_start = now_;
    const Duration least =
        shortest_interval * (1U << (probes_since_loss_ / idle_probes_per_doubling));
    flight.interval = std::clamp(config_.ud.timer_tick, shortest_interval,
                                 std::max(2 * flight.endpoint.round_trip.estimate(), least));
    timers_.queue(flight);
}

Time Engine::next_deadline() const {
    return std::min(has_output() ? now_ + link_retry_interval : never, timers_.next());
}

void Engine::fire_timers(Time now) {
    close_way();
    apply_postponed_ack();
    const auto run_out = [this](Flight& flight) {
        try {
            on_timer(flight);
        } catch (const std::exception&) {
            restart_timer(flight);
            throw;
        }
    };
    timers_.fire(now, run_out, [this](Endpoint& endpoint) { review(endpoint); });
}

void Engine::on_timer(Flight& flight) {
    Endpoint& endpoint = flight.endpoint;
    if (flight.early.has_due()) [[unlikely]] {
        consume_early(endpoint);
        return restart_timer(flight);
    }
    if (!flight.expects_answer()) {
        return retire(flight);
    }
    flight.silence += flight.interval;
    const Duration limit = patience(endpoint);
    if (endpoint.peer_gone) {
        return fail_endpoint(endpoint, "has closed its interface before taking all our messages");
    }
    if (flight.silence >= limit) {
        return fail_endpoint(endpoint, describe_silence(flight));
    }

    List<Outbound>& sent = flight.window.sent();
    if (!sent.empty() && is_handshake(sent.front().content.kind)) {
        flight.window.mark_lost(sent.front());
    } else {
        flight.owes_probe = true;
        flight.rewinding = false;
        ++flight.attempts;
        probes_since_loss_ =
            std::min(probes_since_loss_ + 1, most_doublings * idle_probes_per_doubling);
    }
    make_ready(flight);

    // Jitter keeps a crowd that lost its packets together from trying again together.
    const double jitter = std::uniform_real_distribution(0.875, 1.125)(random_);
    const Duration longest =
        std::max(std::min<Duration>(limit / least_attempts, 5s), flight.interval);
    // Clamped in floating point, since the user's factor may be too large for a Duration.
    const std::chrono::duration<double, Duration::period> longer =
        flight.interval * std::max(config_.ud.timer_backoff * jitter, 1.0);
    flight.interval = std::min(longer < longest ? std::chrono::ceil<Duration>(longer) : longest,
                               limit - flight.silence);
    flight.backing_off = true;
    flight.timer_start = now_;
    timers_.queue(flight);
}

/// Frees a flight that has nothing left to do, and its endpoint if no one needs that.
void Engine::retire(Flight& flight) {
    Endpoint& endpoint = flight.endpoint;
    const bool holds_parts = !flight.early.empty() || !flight.message.empty() ||
                             (!flight.pieces.empty() && flight.pieces_psn > endpoint.received);
    if (flight.ListHook<Ready>::is_linked()) {
        restart_timer(flight);
    } else if (is_obsolete(endpoint)) {
        destroy(endpoint);
    } else if (endpoint.has_failed() || !holds_parts) {
        destroy(flight);
    } else {
        // The next move is the peer's. Looking again later keeps every flight in the queue.
        // The wait comes before the interval, so that it never counts as silence.
        flight.backing_off = false;
        flight.timer_start = now_ + idle_flight_period;
        timers_.queue(flight);
    }
}

/// An endpoint that only the peer uses outlasts a peer that is stopped for a while.
Duration Engine::patience(const Endpoint& endpoint) const {
    const bool serves_peer = endpoint.role != Role::owned && !endpoint.peer_finished;
    return config_.ud.timeout + (serves_peer ? config_.ud.linger_timeout : Duration{});
}

}  // namespace ucshim::protocol

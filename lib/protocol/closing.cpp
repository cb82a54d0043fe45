// How connections end.
//
// Memory permitting, a closed endpoint still delivers what it had accepted, and still receives,
// because the peer may be using the other direction. Between our own peers each side says when it
// has finished, and both ends are freed once both have. Stock says nothing, so there the endpoint
// lingers.
//
// A closing interface says goodbye in sequence. The answer proves that the peer has seen our last
// acknowledgement, so no one is left waiting for a process that has gone.

#include "protocol/engine.hpp"

namespace ucshim::protocol {
namespace {

// Stock cannot confirm an acknowledgement, so the last one is repeated.
constexpr int farewell_acks = 3;
// An endpoint may outlive its review, so a linger time of 0 must not make reviews endless.
constexpr Duration shortest_review_period = std::chrono::milliseconds(100);

// How long a closing interface waits without progress. Our own peers say when they leave, so
// their silence means a pause of the link and is worth the whole timeout. Stock leaves without a
// word, so its silence usually means that it has gone.
constexpr Duration wait_for_stock = std::chrono::seconds(2);
constexpr Duration wait_for_goodbyes = std::chrono::milliseconds(100);

bool has_unacknowledged_messages(const Flight& flight) {
    const auto is_message = [](const Outbound& packet) {
        return carries_messages(packet.content.kind);
    };
    return std::ranges::any_of(flight.window.sent(), is_message) ||
           std::ranges::any_of(flight.window.unsent(), is_message);
}

/// A paired endpoint is freed as soon as its finish is acknowledged.
bool has_listener(const Endpoint& endpoint) {
    return !endpoint.peer_gone && !(endpoint.paired && endpoint.peer_finished);
}

/// False if the user has cancelled what is unacknowledged, or the peer takes no more.
bool are_messages_wanted(const Flight& flight) {
    return has_listener(flight.endpoint) &&
           (flight.is_awaited() || flight.endpoint.closed_unflushed);
}

}  // namespace

bool Engine::close(Endpoint& endpoint) noexcept {
    apply_postponed_ack();
    endpoint.closed_unflushed = endpoint.flight != nullptr && endpoint.flight->is_awaited();
    const Result<ucs_status_t> cancelled = attempt([&] { return cancel(endpoint, nullptr); });
    Arbiter::deschedule(endpoint.pending());
    endpoint.owner = nullptr;
    if (!cancelled) [[unlikely]] {
        completions_.complete(endpoint.flight->waiters, endpoint.next_psn, UCS_ERR_CANCELED);
        destroy(endpoint);
        return false;
    }
    if (endpoint.phase == Phase::unconnected || endpoint.has_failed()) {
        destroy(endpoint);
        return true;
    }
    tick();
    disown(endpoint, Role::closed);
    // If this fails, its review tries again.
    attempt([&] {
        flight_of(endpoint);  // Its timer frees the endpoint when the time has come.
        finish_if_closed(endpoint);
    });
    transmit();
    return true;
}

void Engine::disown(Endpoint& endpoint, Role role) {
    endpoint.role = role;
    timers_.plan_review(endpoint,
                        now_ + std::max(config_.ud.linger_timeout, shortest_review_period));
}

void Engine::finish_if_closed(Endpoint& endpoint) {
    if (endpoint.role == Role::closed && endpoint.phase == Phase::connected &&
        endpoint.dialect == Dialect::ours && !endpoint.sent_finish && has_listener(endpoint)) {
        enqueue_control(endpoint, Kind::finish);
        endpoint.sent_finish = true;
    }
}

void Engine::on_finish(Endpoint& endpoint) {
    owe_ack(endpoint);
    endpoint.peer_finished = true;
    if (endpoint.role == Role::passive) {
        // A stale request could make this endpoint again, and no connect must adopt that one.
        connections_.retire_number(endpoint);
        disown(endpoint, Role::closed);
    }
    finish_if_closed(endpoint);
}

void Engine::on_goodbye(Endpoint& endpoint) {
    owe_ack(endpoint);
    endpoint.peer_gone = true;
    endpoint.peer_busy = false;
    // Another process may come to live at its address, and must not be met by this connection.
    connections_.unfile(endpoint);
    if (Flight& flight = *endpoint.flight; !flight.is_awaited() && flight.window.unsent().empty()) {
        link_.drain();
        SendWindow::Delivered untimed;
        flight.window.acknowledge(endpoint.next_psn - 1, untimed);
    }
    turns_.offer(endpoint);
}

/// Whether an endpoint with nothing outstanding is of no more use to either side.
bool Engine::is_obsolete(const Endpoint& endpoint) const {
    // A pair's closed end stays until it knows whether the peer would understand a finish.
    const bool has_told_pair = endpoint.paired && endpoint.dialect != Dialect::unknown;
    return endpoint.role != Role::owned &&
           (endpoint.has_failed() || endpoint.peer_gone ||
            (endpoint.role == Role::closed && (endpoint.peer_finished || has_told_pair)));
}

/// An unowned endpoint's linger time has run out.
void Engine::review(Endpoint& endpoint) {
    disown(endpoint, endpoint.role);
    finish_if_closed(endpoint);
    const bool is_idle = now_ - endpoint.heard_at >= config_.ud.linger_timeout &&
                         (endpoint.flight == nullptr || !endpoint.flight->expects_answer());
    if (!is_idle) {
        return;
    }
    // Stock reuses its ids and checks nothing, so a keepalive could hit another connection.
    if (endpoint.dialect == Dialect::ours && endpoint.phase == Phase::connected) {
        send_keepalive(endpoint);
    } else if (endpoint.role == Role::closed) {
        destroy(endpoint);
    } else if (endpoint.flight != nullptr) {
        endpoint.flight->early.clear();  // Stock was never told that we have them.
    }
}

void Engine::fail_endpoint(Endpoint& endpoint, std::string_view cause) {
    if (endpoint.role == Role::owned) {
        failures_.emplace_back(endpoint.id, fmt::format("{} {}", endpoint.peer->describe(), cause));
    }
    Flight& flight = flight_of(endpoint);
    if (endpoint.role != Role::owned || leaving_) {
        warn_of_abandoned(flight, cause);
    }
    endpoint.phase = Phase::failed;
    endpoint.peer_busy = false;
    connections_.unfile(endpoint);

    link_.drain();
    flight.window.clear();
    flight.early.clear();
    flight.awaited = flight.window.acknowledged();
    completions_.complete(flight.waiters, endpoint.next_psn, failure_status(endpoint));
    flight.ListHook<Ready>::unlink();
    restart_timer(flight);
}

std::string Engine::describe_silence(const Flight& flight) const {
    const bool ever_answered = flight.endpoint.heard_at != Time{};
    const std::string_view remedy =
        traits_.format == Format::wide
            ? "check that it is running, and that firewalls pass UDP both ways and keep its ports "
              "(UCSHIM_UDP_PORT_RANGE picks the ports)"
            : "check that it is running, and that the fabric joins these two ports";
    return fmt::format("{} for {:.3g} s, through {} resends and probes (UCX_UD_TIMEOUT={:g}s); {}",
                       ever_answered ? "answered before, but has acknowledged nothing"
                                     : "never answered, though we tried",
                       in_seconds(flight.silence), flight.attempts, in_seconds(config_.ud.timeout),
                       ever_answered ? "it has probably ended or been stopped" : remedy);
}

std::optional<Engine::Failure> Engine::take_failure() {
    while (!failures_.empty()) {
        auto [id, message] = std::move(failures_.back());
        failures_.pop_back();
        if (Endpoint* endpoint = endpoints_.find(id)) {
            endpoint->phase = Phase::reported;
            turns_.offer(*endpoint);
            return Failure{endpoint->owner, {failure_status(*endpoint), std::move(message)}};
        }
    }
    return std::nullopt;
}

/// A peer for whose goodbye there is no memory still gets its messages.
void Engine::say_goodbye() noexcept {
    apply_postponed_ack();
    leaving_ = true;
    last_progress_ = tick();
    const auto for_each_listener = [this](const auto& tell) {
        endpoints_.for_each([&](Endpoint& endpoint) {
            if (endpoint.phase == Phase::connected && has_listener(endpoint)) {
                attempt([&] { tell(endpoint); });
            }
        });
    };
    for_each_listener([this](Endpoint& endpoint) {
        if (endpoint.flight != nullptr) {
            endpoint.flight->wants_ack = true;
            make_ready(*endpoint.flight);
        }
        if (endpoint.dialect == Dialect::ours) {
            enqueue_control(endpoint, Kind::goodbye);
            restart_timer(*endpoint.flight);
        }
    });
    for (int round = 0; round < farewell_acks; ++round) {
        for_each_listener([this](Endpoint& endpoint) {
            if (endpoint.dialect != Dialect::ours &&
                now_ - endpoint.heard_at < config_.ud.timeout) {
                owe_report(endpoint);
            }
        });
        transmit();
    }
}

Time Engine::shutdown_deadline() const {
    Duration wait = has_output() ? wait_for_goodbyes : Duration{};
    for (const Flight& flight : timers_.flights()) {
        const Endpoint& endpoint = flight.endpoint;
        if (flight.window.empty() || !has_listener(endpoint) ||
            endpoint.phase != Phase::connected) {
            continue;
        }
        wait = std::max(wait, wait_for_goodbyes);
        if (are_messages_wanted(flight) && has_unacknowledged_messages(flight)) {
            const bool says_goodbye =
                endpoint.peer_max_datagram != 0 && endpoint.heard_at != Time{};
            wait = std::max(wait, says_goodbye ? config_.ud.timeout
                                               : std::min(config_.ud.timeout, wait_for_stock));
        }
    }
    return wait == Duration{} ? Time{} : last_progress_ + wait;
}

void Engine::abandon_unacknowledged() {
    for (const Flight& flight : timers_.flights()) {
        warn_of_abandoned(flight, "had not acknowledged them when the interface closed");
    }
}

void Engine::warn_of_abandoned(const Flight& flight, std::string_view cause) {
    if (has_unacknowledged_messages(flight)) {
        warnings_.add(are_messages_wanted(flight) ? Warnings::Kind::abandoned_messages
                                                  : Warnings::Kind::unwanted_messages,
                      fmt::format("gave up on messages that were sent but not flushed: {} {}",
                                  flight.endpoint.peer->describe(), cause));
    }
}

}  // namespace ucshim::protocol

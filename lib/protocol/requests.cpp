// What the user waits for: flushes, checks, completions, and room to send.

#include "protocol/engine.hpp"

namespace ucshim::protocol {

ucs_status_t Engine::flush(Endpoint& endpoint, void* cookie) {
    apply_postponed_ack();
    if (endpoint.phase == Phase::reported) {
        return failure_status(endpoint);
    }
    // A flush must not overtake the requests that are waiting to send.
    if (endpoint.phase == Phase::connecting || endpoint.phase == Phase::failed ||
        !turns_.is_first_in_line(endpoint)) {
        return UCS_ERR_NO_RESOURCE;
    }
    return wait_for_acks(endpoint, cookie);
}

ucs_status_t Engine::flush_all() {
    apply_postponed_ack();
    // A pending request is an operation that the user has already issued.
    bool waiting = completions_.has_due() || !turns_.empty();
    for (Flight& flight : timers_.flights()) {
        waiting = waiting || !flight.endpoint.pending().empty();
        if (flight.is_awaited()) {
            waiting = true;
            hurry(flight);
        }
    }
    transmit();
    return waiting ? UCS_INPROGRESS : UCS_OK;
}

ucs_status_t Engine::cancel(Endpoint& endpoint, void* cookie) {
    close_way();
    apply_postponed_ack();
    if (Flight* flight = endpoint.flight) {
        return_borrowed(*flight);
        completions_.complete(flight->waiters, endpoint.next_psn, UCS_ERR_CANCELED);
        flight->awaited = flight->window.acknowledged();
    }
    return wait_for_acks(endpoint, cookie);
}

ucs_status_t Engine::check(Endpoint& endpoint, void* cookie) {
    apply_postponed_ack();
    if (endpoint.phase == Phase::reported) {
        return failure_status(endpoint);
    }
    if (endpoint.phase != Phase::connected) {
        return cookie == nullptr ? UCS_OK : UCS_ERR_NO_RESOURCE;
    }
    if (endpoint.flight == nullptr || endpoint.flight->window.empty()) {
        send_keepalive(endpoint);
        transmit();
    }
    if (cookie == nullptr) {
        return UCS_OK;
    }
    endpoint.flight->awaited = endpoint.next_psn - 1;
    return wait_for_acks(endpoint, cookie);
}

void Engine::send_keepalive(Endpoint& endpoint) {
    const std::uint64_t put_address = 0;
    enqueue_control(endpoint, Kind::keepalive, bytes_of(put_address));
}

ucs_status_t Engine::wait_for_acks(Endpoint& endpoint, void* cookie) {
    Flight* flight = endpoint.flight;
    const bool unacknowledged = flight != nullptr && flight->is_awaited();
    // Completions that are due but not yet taken come first.
    if (!unacknowledged && !completions_.has_due(endpoint.id)) {
        return UCS_OK;
    }
    if (cookie != nullptr) {
        unacknowledged ? completions_.add(flight->waiters, endpoint.id, flight->awaited, cookie)
                       : completions_.add_due(endpoint.id, cookie);
    }
    if (unacknowledged) {
        hurry(*flight);
        transmit();
    }
    return UCS_INPROGRESS;
}

/// Asks for an acknowledgement, but only once for the same packets, however often a user polls.
void Engine::hurry(Flight& flight) {
    if (std::exchange(flight.hurried, flight.awaited) != flight.awaited &&
        flight.endpoint.phase == Phase::connected) {
        const List<Outbound>& sent = flight.window.sent();
        if (!flight.window.unsent().empty() || !sent.back().asked_for_ack) {
            flight.wants_ack = true;
            make_ready(flight);
        }
    }
}

/// Replaces the user's memory by copies, so that the stream has no gap after a cancel.
void Engine::return_borrowed(Flight& flight) {
    bool is_drained = false;
    for (List<Outbound>* list : {&flight.window.sent(), &flight.window.unsent()}) {
        for (Outbound& packet : *list) {
            if (!packet.borrowed) {
                continue;
            }
            if (!std::exchange(is_drained, true)) {
                link_.drain();
            }
            BufferRef copy = buffers_.take(packet.body.size);
            const Bytes bytes{copy->data(), packet.body.copy_to(copy->data())};
            packet.body = {};
            packet.body.add(bytes, copy->key());
            packet.buffer = std::move(copy);
            packet.borrowed = false;
        }
    }
}

bool Engine::add_pending(Endpoint& endpoint, Arbiter::Element& request) {
    apply_postponed_ack();
    return turns_.add(endpoint, request);
}

}  // namespace ucshim::protocol

#include "protocol/connection_table.hpp"

#include <limits>

namespace ucshim::protocol {
namespace {

using Queue = ConnMatch::Queue;

/// Challengers share a number with the endpoint that they challenge, so theirs gets more bits.
ConnMatch::Number challenger_number(std::uint32_t number, EndpointId remote) {
    return (static_cast<ConnMatch::Number>(remote) + 1) << 32 | number;
}

ConnMatch::Number filed_number(const ConnMatch::Element* element) {
    const auto& endpoint = static_cast<const Endpoint&>(*element);
    return endpoint.filing == Filing::challenger
               ? challenger_number(endpoint.number, endpoint.remote.id)
               : endpoint.number;
}

Queue queue_of(const Endpoint& endpoint) {
    return endpoint.filing == Filing::expected ? Queue::expected : Queue::unexpected;
}

}  // namespace

ConnectionTable::ConnectionTable()
    : match_(sizeof(PeerKey), std::numeric_limits<ConnMatch::Number>::max(), filed_number) {}

std::uint32_t ConnectionTable::next_number(const PeerKey& peer) {
    const ConnMatch::Number number = match_.next_number(peer);
    if (number >= UINT32_MAX) {
        fail(UCS_ERR_EXCEEDS_LIMIT, "all {} connection numbers for a peer are used", UINT32_MAX);
    }
    return static_cast<std::uint32_t>(number);
}

void ConnectionTable::retire_number(const Endpoint& endpoint) {
    // A wild number from the network must not use up the rest.
    if (endpoint.number < UINT32_MAX / 2) {
        match_.skip_past(endpoint.peer->key, endpoint.number);
    }
}

void ConnectionTable::file(Endpoint& endpoint, Filing filing) {
    unfile(endpoint);
    endpoint.filing = filing;
    try {
        match_.insert(endpoint.peer->key, filed_number(&endpoint), endpoint, queue_of(endpoint));
    } catch (const std::bad_alloc&) {
        endpoint.filing = Filing::nowhere;
        throw;
    }
}

void ConnectionTable::unfile(Endpoint& endpoint) {
    if (endpoint.filing != Filing::nowhere) {
        match_.remove(endpoint.peer->key, endpoint, queue_of(endpoint));
        endpoint.filing = Filing::nowhere;
    }
}

void ConnectionTable::clear() {
    match_.cleanup([](Bytes, Queue, ConnMatch::Element& element) {
        static_cast<Endpoint&>(element).filing = Filing::nowhere;
    });
}

Endpoint* ConnectionTable::find(const PeerKey& peer, std::uint32_t number) const {
    return static_cast<Endpoint*>(match_.find(peer, number, Queue::any));
}

Endpoint* ConnectionTable::find_passive(const PeerKey& peer, std::uint32_t number) const {
    return static_cast<Endpoint*>(match_.find(peer, number, Queue::unexpected));
}

Endpoint* ConnectionTable::find_challenger(const PeerKey& peer, std::uint32_t number,
                                           EndpointId remote) const {
    return static_cast<Endpoint*>(
        match_.find(peer, challenger_number(number, remote), Queue::unexpected));
}

}  // namespace ucshim::protocol

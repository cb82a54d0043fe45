// How large datagrams may be, and where packets are cut.
//
// Where datagrams can be shared, a burst's small messages fill one long bundle, which is cut when
// it is complete, and each cut falls where it fills a datagram (see `Spot`).

#include "protocol/engine.hpp"

namespace ucshim::protocol {

/// The largest datagram that can reach the peer.
std::uint32_t Engine::path_limit(const Endpoint& endpoint) const {
    if (endpoint.peer_max_datagram == 0) {
        return traits_.max_datagram;  // We could not split a message for this peer anyway.
    }
    const Peer& peer = *endpoint.peer;
    return std::min(
        {peer.path->max_datagram, peer.limit.at(now_), std::uint32_t{endpoint.peer_max_datagram}});
}

/// The largest datagram to make now. A narrow window takes smaller ones, where size has a cost.
std::uint32_t Engine::datagram_limit(const Endpoint& endpoint) const {
    const std::uint32_t limit = path_limit(endpoint);
    if (traits_.byte_cost == 0 || endpoint.peer_max_datagram == 0) {
        return limit;
    }
    return std::min(limit, std::max(endpoint.window() / 2, PathLimit::ethernet + 20));
}

bool Engine::fits_datagram(const Endpoint& endpoint, std::uint32_t message_size) const {
    const std::uint32_t size = header_size(traits_.format, Kind::message) + message_size;
    return size <= least_datagram || size <= datagram_limit(endpoint);
}

std::uint32_t Engine::bundle_limit(const Endpoint& endpoint) const {
    const std::uint32_t in_one_datagram =
        datagram_limit(endpoint) - header_size(traits_.format, Kind::bundle);
    return std::min(max_message_, endpoint.shares_datagrams
                                      ? std::max(in_one_datagram, endpoint.window() / 2)
                                      : in_one_datagram);
}

/// Gives the last unsent packet its spot, whole or as fragments.
void Engine::lay_out_last_packet(Flight& flight) {
    List<Outbound>& unsent = flight.window.unsent();
    Outbound& packet = unsent.back();
    const bool follows_on = flight.endpoint.shares_datagrams && &packet != &unsent.front();
    const Spot before = follows_on ? std::next(unsent.rbegin())->spot : Spot();
    const std::uint32_t limit = datagram_limit(flight.endpoint);
    const std::uint32_t size = packet.size(traits_.format);
    const std::uint32_t room = before.room(limit);

    // Its receiver has to join the parts again, which only a real saving of sends is worth.
    const bool is_worth_cutting = room != 0 && size > room && 2 * before.left_in_send() >= size;
    packet.spot = before.next(size, limit);
    // Only a bundle can lack the memory, and that can still go in pieces.
    if ((size > limit || is_worth_cutting) &&
        attempt([&] { packet_pool_.reserve(most_fragments(packet.body.size) - 1); })) {
        cut_last_packet(flight, before, limit);
    }
}

/// The packet becomes its own first fragment.
[[gnu::flatten]] void Engine::cut_last_packet(Flight& flight, Spot before, std::uint32_t limit) {
    static_assert(
        header_size(Format::wide, Kind::fragment) + sizeof(Outbound::prefix) <= Spot::least_room,
        "no later fragment may point into the first");
    Outbound& first = flight.window.unsent().back();
    const Gather whole = first.body;
    const std::uint32_t header = header_size(traits_.format, Kind::fragment);
    const auto take = [&](Outbound& fragment, std::uint32_t offset) {
        const std::uint32_t room = before.room(limit);
        fragment.body.set_to_part(whole, offset,
                                  (room != 0 ? room : std::min(limit, largest_send)) - header);
        fragment.spot = before = before.next(header + fragment.body.size, limit);
        return offset + fragment.body.size;
    };

    first.content = {Kind::fragment,
                     first.content.kind == Kind::bundle ? bundle_tag : first.content.tag,
                     static_cast<std::uint16_t>(whole.size)};
    first.bundle_limit = 0;
    std::uint32_t offset = take(first, 0);
    flight.window.set_cost(first, cost(first.size(traits_.format)));
    while (offset < whole.size) {
        Outbound& fragment = packet_pool_.make(first.content, first.buffer);
        fragment.borrowed = first.borrowed;
        offset = take(fragment, offset);
        number(flight, fragment);
    }

    // Whoever waited for the packet now waits for its last part.
    const Psn last = flight.endpoint.next_psn - 1;
    flight.awaited = flight.awaited == first.psn ? last : flight.awaited;
    Completions::follow(flight.waiters, first.psn, last);
}

}  // namespace ucshim::protocol

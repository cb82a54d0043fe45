// How large datagrams may be, and how what is larger is cut.
//
// A segmented send takes datagrams of one size, and a shorter one ends it. So on the wide format a
// burst's small messages fill one long bundle, whatever their sizes, which is cut when it is
// complete. And whatever could share a send with its like is cut into equal parts.

#include "protocol/engine.hpp"

namespace ucshim::protocol {
namespace {

constexpr std::array<std::byte, 64> padding{};

}  // namespace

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
    const std::uint32_t in_one_datagram = largest_fragment(endpoint);
    return std::min(max_message_, takes_any_fragment(endpoint)
                                      ? std::max(in_one_datagram, endpoint.window() / 2)
                                      : in_one_datagram);
}

std::uint32_t Engine::largest_fragment(const Endpoint& endpoint) const {
    return datagram_limit(endpoint) - header_size(traits_.format, Kind::fragment);
}

/// Before the last unsent packet leaves or gets a successor: it may have outgrown a datagram.
void Engine::cut_last_packet(Flight& flight) {
    if (flight.window.unsent().empty()) {
        return;
    }
    const Outbound& last = flight.window.unsent().back();
    const std::uint32_t size = header_size(traits_.format, last.content.kind) + last.body.size;
    if (last.bundle_limit != 0 && takes_any_fragment(flight.endpoint) &&
        size > datagram_limit(flight.endpoint)) {
        replace_by_fragments(flight, last);
    }
}

void Engine::replace_by_fragments(Flight& flight, const Outbound& last) {
    Endpoint& endpoint = flight.endpoint;
    const auto reserve = [&] {
        packet_pool_.reserve(last.body.size / largest_fragment(endpoint) + 1);
    };
    if (!attempt(reserve)) {
        return;  // It can still go in pieces.
    }
    const Psn psn = last.psn;
    const std::uint8_t tag = last.content.kind == Kind::bundle ? bundle_tag : last.content.tag;
    const BufferRef buffer = last.buffer;
    const Gather body = last.body;
    flight.window.pop();
    endpoint.next_psn = psn;
    enqueue_fragments(flight, tag, buffer, body, false);

    // Whoever waited for the packet now waits for its last part.
    const Psn last_part = endpoint.next_psn - 1;
    flight.awaited = flight.awaited == psn ? last_part : flight.awaited;
    Completions::follow(flight.waiters, psn, last_part);
}

[[gnu::flatten]] void Engine::enqueue_fragments(Flight& flight, std::uint8_t tag,
                                                const BufferRef& buffer, const Gather& body,
                                                bool borrowed) {
    const Content content{Kind::fragment, tag, static_cast<std::uint16_t>(body.size)};
    const std::uint32_t largest = largest_fragment(flight.endpoint);
    const std::uint32_t count = (body.size - 1) / largest + 1;
    const bool is_even = takes_any_fragment(flight.endpoint) && body.size <= max_message_ / 2;
    const std::uint32_t step = is_even ? (body.size - 1) / count + 1 : largest;
    // Half a message would corrupt the stream, so nothing may fail once the first is queued.
    packet_pool_.reserve(count);
    for (std::uint32_t offset = 0; offset < body.size; offset += step) {
        Gather part = body.part(offset, step);
        if (is_even && part.count < max_slices && step - part.size <= padding.size()) {
            part.add(Bytes(padding).first(step - part.size), MemoryKey::none);
        }
        enqueue(flight, content, buffer, part).borrowed = borrowed;
    }
}

}  // namespace ucshim::protocol

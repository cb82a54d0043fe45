// The engine's life, and that of its endpoints and flights.

#include "protocol/engine.hpp"

namespace ucshim::protocol {
namespace {

constexpr std::uint32_t initial_window_datagrams = 10;
// What our own peers may send before we have heard how much they can take.
constexpr std::uint32_t ungranted_window = 128 << 10;

/// In the wide format, what one segmented send can carry, less the headers of its fragments.
std::uint32_t max_message_on(const LinkTraits& link) {
    if (link.format == Format::stock) {
        return link.max_datagram - header_size(Format::stock, Kind::message);
    }
    const std::uint32_t fragments = (largest_send - 1) / link.max_datagram + 1;
    return (largest_send - fragments * header_size(Format::wide, Kind::fragment)) / 8 * 8;
}

}  // namespace

Engine::Engine(Link& link, TimeSource& time, const Config& config)
    : link_(link),
      time_(time),
      config_(config),
      traits_(link.traits()),
      max_message_(max_message_on(traits_)),
      max_span_(std::clamp(static_cast<std::int32_t>(config.ud.max_window) - 1, 1,
                           EarlyPackets::max_lead)),
      most_unasked_(std::min<std::uint32_t>(max_span_ / 4, traits_.ack_interval)),
      now_(time.now()),
      random_(config.seed),
      buffers_(max_message_ + sizeof(RecordHeader), link),
      assembly_buffers_(config.headroom + max_message_),
      endpoints_(static_cast<std::uint32_t>(random_())),
      peers_(link) {}

Engine::~Engine() {
    link_.drain();
    connections_.clear();
    endpoints_.for_each([this](Endpoint& endpoint) { destroy(endpoint); });
}

std::size_t Engine::resources_in_use() const {
    return buffers_.taken() + assembly_buffers_.taken() + flight_pool_.alive() +
           packet_pool_.alive() + completions_.records() + early_store_.packets.alive();
}

Endpoint& Engine::make_endpoint(unsigned path_index) {
    Endpoint& endpoint = endpoint_pool_.make(initial_window_datagrams * cost(PathLimit::ethernet),
                                             config_.first_psn);
    try {
        endpoints_.add(endpoint);
    } catch (const std::exception&) {
        endpoint_pool_.destroy(endpoint);
        throw;
    }
    endpoint.path_index = static_cast<std::uint8_t>(path_index);
    if (traits_.format == Format::wide) {
        endpoint.nonce = Nonce{static_cast<std::uint32_t>(random_())};
        endpoint.dialect = Dialect::ours;
        endpoint.shares_datagrams = true;
        endpoint.peer_max_datagram = UINT16_MAX;
        endpoint.peer_window = ungranted_window;
    }
    return endpoint;
}

void Engine::destroy(Endpoint& endpoint) {
    if (endpoint.flight != nullptr) {
        destroy(*endpoint.flight);
    }
    unconfirmed_count_ -= endpoint.unconfirmed ? 1 : 0;
    connections_.unfile(endpoint);
    endpoints_.remove(endpoint);
    if (endpoint.peer != nullptr) {
        peers_.release(*endpoint.peer);
    }
    endpoint_pool_.destroy(endpoint);
}

void Engine::destroy(Flight& flight) {
    if (postponed_ack_.flight == &flight) {
        postponed_ack_.flight = nullptr;
    }
    completions_.discard(flight.waiters);
    flight.endpoint.flight = nullptr;
    flight_pool_.destroy(flight);
}

Flight& Engine::start_flight(Endpoint& endpoint) {
    Flight& flight = flight_pool_.make(endpoint, packet_pool_, early_store_);
    endpoint.flight = &flight;
    restart_timer(flight);
    return flight;
}

}  // namespace ucshim::protocol

#include "wire/verbs/router.hpp"

#include "base/log.hpp"

namespace ucshim::wire::verbs {
namespace {

/// Linux's default for how long it trusts a neighbour's MAC address.
constexpr Duration neighbour_lifetime = std::chrono::seconds(30);

/// Stock numbers its connections by queue pair and address handle, and both ends must count
/// alike. These are the handle's fields that vary between the peers and paths of one port.
protocol::PeerKey key_of(const ibv_ah_attr& route, std::uint32_t queue) {
    protocol::PeerKey key{};
    std::byte* next = key.data();
    for (const Bytes field :
         {bytes_of(queue), bytes_of(route.grh.dgid), bytes_of(route.grh.flow_label),
          bytes_of(route.dlid), bytes_of(route.src_path_bits), bytes_of(route.grh.sgid_index)}) {
        next = append(next, field);
    }
    return key;
}

Error no_route(const Port& port, const DeviceAddress& peer, const Error& cause) {
    return {UCS_ERR_UNREACHABLE,
            fmt::format("no route from {} at {} to {}: {}", port.name(), port.address().to_string(),
                        peer.to_string(), cause.message)};
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): `attempt` catches what the lambda throws.
std::string VerbsPath::describe() const noexcept {
    const auto format = [&] {
        return fmt::format("QP {:#x} at {}", queue(), destination_->address.to_string());
    };
    return attempt(format).value_or("");
}

// A wait of more than one tick would make the other peers retransmit. A RoCE handle fixes the next
// hop's MAC address, so whoever connects again after a timeout must get a new one.
Router::Router(const Port& port, std::uint32_t max_datagram, const Settings::Ud& timers)
    : port_(port),
      max_datagram_(max_datagram),
      longest_wait_(timers.timer_tick),
      handle_lifetime_(std::min(timers.timeout, neighbour_lifetime)) {}

protocol::PeerKey Router::identify(const protocol::Address& address, unsigned path_index) const {
    return key_of(port_.handle_attributes(device_of(address), path_index), address.queue);
}

std::unique_ptr<VerbsPath> Router::resolve(const protocol::Address& address, unsigned path_index) {
    const DeviceAddress peer = device_of(address);
    ibv_ah_attr attributes = port_.handle_attributes(peer, path_index);
    const std::shared_ptr<Destination> destination = destination_for(peer, attributes);

    if (!port_.is_roce()) {
        if (!destination->handle) {
            value_or_fail(install(*destination, create_handle(port_.hca().domain(), attributes)));
        }
        return std::make_unique<VerbsPath>(destination, address.queue, max_datagram_);
    }
    if (!peer.source_index) {
        const auto index = attempt([&] { return port_.gids().current_index(port_.source()); });
        attributes.grh.sgid_index = value_or_fail(
            index.map_error([&](const Error& error) { return no_route(port_, peer, error); }));
    }
    collect();
    if (needs_request(*destination, attributes)) {
        if (std::ranges::count(unresolved_, destination) == 0) {
            unresolved_.push_back(destination);
        }
        start_request(*destination, attributes);
        if (destination->request->finishes_within(longest_wait_)) {
            value_or_fail(finish_request(*destination));
        }
    }
    return std::make_unique<VerbsPath>(destination, address.queue, max_datagram_);
}

std::unique_ptr<VerbsPath> Router::resolve_own(const protocol::Address& address) {
    const ibv_ah_attr attributes = port_.handle_attributes(port_.address(), 0);
    const std::shared_ptr<Destination> destination = destination_for(port_.address(), attributes);
    destination->attributes = attributes;
    destination->requested_at = Clock::now();
    value_or_fail(install(*destination, create_handle(port_.hca().domain(), attributes)));
    return std::make_unique<VerbsPath>(destination, address.queue, max_datagram_);
}

void Router::collect() noexcept {
    std::erase_if(unresolved_, [&](const std::shared_ptr<Destination>& destination) {
        if (destination->request && destination->request->finishes_within(Duration::zero())) {
            const Result<void> outcome = finish_request(*destination);
            if (!outcome && !std::exchange(destination->has_warned, true)) {
                log::warn("{}", outcome.error().message);
            }
        }
        const bool has_paths = destination.use_count() > 1;
        return !destination->request && (destination->handle || !has_paths);
    });
}

void Router::retry(const VerbsPath& path) noexcept {
    if (Destination& destination = path.destination(); !destination.request) {
        (void)attempt([&] { start_request(destination, destination.attributes); });
    }
}

std::shared_ptr<Destination> Router::destination_for(const DeviceAddress& peer,
                                                     const ibv_ah_attr& attributes) {
    const protocol::PeerKey key = key_of(attributes, 0);
    std::shared_ptr<Destination> destination = destinations_[key].lock();
    if (!destination) {
        destination.reset(new Destination{peer}, [this, key](Destination* unused) {
            destinations_.erase(key);
            delete unused;
        });
        destinations_[key] = destination;
    }
    return destination;
}

bool Router::needs_request(const Destination& destination, const ibv_ah_attr& attributes) const {
    return !destination.request &&
           (!destination.handle ||
            destination.attributes.grh.sgid_index != attributes.grh.sgid_index ||
            Clock::now() - destination.requested_at >= handle_lifetime_);
}

void Router::start_request(Destination& destination, const ibv_ah_attr& attributes) const {
    destination.request.emplace(port_.hca().domain(), attributes);
    destination.attributes = attributes;
    destination.requested_at = Clock::now();
}

Result<void> Router::finish_request(Destination& destination) const noexcept {
    auto handle = destination.request->take();
    destination.request.reset();
    return install(destination, std::move(handle));
}

/// A new handle serves the destination's older paths too. If a renewal fails, the old one stays.
Result<void> Router::install(Destination& destination,
                             Result<Owned<ibv_ah>> handle) const noexcept {
    return attempt([&] {
        if (handle) {
            destination.handle = std::make_unique<AddressHandle>(std::move(*handle)).release();
        } else if (!destination.handle) {
            throw Failure(no_route(port_, destination.address, handle.error()));
        }
    });
}

}  // namespace ucshim::wire::verbs

#include "wire/verbs/router.hpp"

namespace ucshim::wire::verbs {
namespace {

/// Stock numbers its connections by queue pair and address handle, and both ends must count
/// alike. These are the handle's fields that vary between the peers and paths of one port.
protocol::PeerKey key_of(const ibv_ah_attr& way, std::uint32_t queue) {
    protocol::PeerKey key{};
    std::byte* next = key.data();
    for (const Bytes field :
         {bytes_of(queue), bytes_of(way.grh.dgid), bytes_of(way.grh.flow_label), bytes_of(way.dlid),
          bytes_of(way.src_path_bits), bytes_of(way.grh.sgid_index)}) {
        next = append(next, field);
    }
    return key;
}

}  // namespace

std::string VerbsPath::describe() const noexcept {
    const auto format = [&] {
        return fmt::format("QP {:#x} at {}", queue(), destination_->address.to_string());
    };
    return attempt(format).value_or("");
}

protocol::PeerKey Router::identify(const protocol::Address& address, unsigned path_index) const {
    return key_of(port_.way_to(device_of(address), path_index), address.queue);
}

std::unique_ptr<VerbsPath> Router::resolve(const protocol::Address& address, unsigned path_index) {
    const DeviceAddress peer = device_of(address);
    const ibv_ah_attr way = port_.way_to(peer, path_index);
    const protocol::PeerKey key = key_of(way, 0);

    std::shared_ptr<Destination> destination = destinations_[key].lock();
    if (!destination) {
        destination.reset(new Destination{peer}, [this, key](Destination* unused) {
            destinations_.erase(key);
            delete unused;
        });
        destinations_[key] = destination;
    }
    // A RoCE handle fixes the next hop's MAC address, which may have changed. The new one serves
    // the older paths too.
    if (!destination->handle || port_.is_roce()) {
        destination->handle = make_handle(way, peer, destination->handle);
    }
    return std::make_unique<VerbsPath>(std::move(destination), address.queue, max_datagram_);
}

/// If the neighbour cannot be looked up just now, the handle that is `working` stays.
HandleRef Router::make_handle(ibv_ah_attr way, const DeviceAddress& peer, HandleRef working) const {
    auto handle = attempt([&] {
        if (port_.is_roce() && !peer.source_index) {
            way.grh.sgid_index = port_.gids().current_index(port_.source());
        }
        ibv_ah* const made = ibv_create_ah(port_.card().domain(), &way);
        return made == nullptr && working
                   ? working
                   : HandleRef(new AddressHandle(own(made, "create an address handle")));
    });
    if (!handle) {
        fail(UCS_ERR_UNREACHABLE, "no route from {} at {} to {}: {}", port_.name(),
             port_.address().to_string(), peer.to_string(), handle.error().message);
    }
    return *handle;
}

}  // namespace ucshim::wire::verbs

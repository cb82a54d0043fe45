#include "protocol/endpoint_table.hpp"

namespace ucshim::protocol {

void EndpointTable::add(Endpoint& endpoint) {
    if (is_full()) {
        fail(UCS_ERR_EXCEEDS_LIMIT, "an interface holds at most {} endpoints", max_size_);
    }
    if (size_ >= slots_.size() / 8 * 7) {
        grow();
    }
    EndpointId id = EndpointId::none;
    while (id == EndpointId::none || slots_[index(id)] != nullptr) {
        id = EndpointId{next_id_++ & layout::destination};
    }
    place(endpoint, id);
}

void EndpointTable::replace(Endpoint& former, Endpoint& successor) {
    const EndpointId id = former.id;
    if (id == EndpointId::none) {
        fail(UCS_ERR_INVALID_PARAM, "the endpoint to be replaced has no id");
    }
    remove(former);
    remove(successor);
    successor.nonce = former.nonce;
    place(successor, id);
}

void EndpointTable::place(Endpoint& endpoint, EndpointId id) {
    endpoint.id = id;
    slots_[index(id)] = &endpoint;
    ++size_;
}

void EndpointTable::remove(Endpoint& endpoint) {
    if (find(endpoint.id) == &endpoint) {
        slots_[index(endpoint.id)] = nullptr;
        --size_;
    }
    endpoint.id = EndpointId::none;
}

void EndpointTable::grow() {
    // Ids that differ in their low bits still differ in one bit more.
    for (Endpoint* endpoint : std::exchange(slots_, std::vector<Endpoint*>(2 * slots_.size()))) {
        if (endpoint != nullptr) {
            slots_[index(endpoint->id)] = endpoint;
        }
    }
}

}  // namespace ucshim::protocol

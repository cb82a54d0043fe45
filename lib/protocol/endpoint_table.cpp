#include "protocol/endpoint_table.hpp"

namespace ucshim::protocol {

void EndpointTable::add(Endpoint& endpoint) {
    if (is_full()) {
        fail(UCS_ERR_EXCEEDS_LIMIT, "an interface holds at most {} endpoints", max_size_);
    }
    if (size_ >= slots_.size() / 8 * 7) {
        grow();
    }
    do {
        endpoint.id = EndpointId{next_id_++ & layout::destination};
    } while (endpoint.id == EndpointId::none || slots_[index(endpoint.id)] != nullptr);
    slots_[index(endpoint.id)] = &endpoint;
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

#pragma once

#include <vector>

#include "protocol/endpoint.hpp"

namespace ucshim::protocol {

/// Gives out endpoint ids, and finds an endpoint by its id with one load.
///
/// Stock's packets carry nothing else to tell an endpoint from an earlier one. So ids count on
/// through all 24 bits from a random start, and the low bits pick the slot.
class EndpointTable {
public:
    explicit EndpointTable(std::uint32_t first_id, std::size_t max_size = 1 << 22)
        : next_id_(first_id), max_size_(max_size), slots_(16) {}

    std::size_t size() const { return size_; }
    bool is_full() const { return size_ == max_size_; }

    Endpoint* find(EndpointId id) const {
        Endpoint* endpoint = slots_[index(id)];
        return endpoint != nullptr && endpoint->id == id ? endpoint : nullptr;
    }

    /// Gives the endpoint an id. Fails if the table is full.
    void add(Endpoint& endpoint);
    void remove(Endpoint& endpoint);
    /// Packets for `former` go to `successor` from now on, and `former` has no id.
    void replace(Endpoint& former, Endpoint& successor);

    /// `visit` may remove the endpoint that it is shown.
    template <class Visit>
    void for_each(Visit&& visit) const {
        for (Endpoint* endpoint : slots_) {
            if (endpoint != nullptr) {
                visit(*endpoint);
            }
        }
    }

private:
    std::size_t index(EndpointId id) const {
        return static_cast<std::size_t>(id) & (slots_.size() - 1);
    }
    void place(Endpoint& endpoint, EndpointId id);
    void grow();

    std::uint32_t next_id_;
    std::size_t max_size_;
    std::size_t size_ = 0;
    std::vector<Endpoint*> slots_;
};

}  // namespace ucshim::protocol

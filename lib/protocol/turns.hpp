#pragma once

#include <optional>

#include "protocol/endpoint_table.hpp"

namespace ucshim::protocol {

/// Says who may send next. Requests that found no room wait with their endpoint, and nothing
/// overtakes them; the endpoints that have room again take turns.
class Turns {
public:
    /// A request that is taken from its queue, and may send until `end`.
    struct Turn {
        EndpointId endpoint;
        Arbiter::Element* request;
    };
    using Eligible = bool (*)(const Arbiter::Element&);

    Turns(const EndpointTable& endpoints, std::int32_t max_span)
        : endpoints_(endpoints), max_span_(max_span) {}

    /// Says which thread makes the calls that follow. A turn belongs to the one that began it.
    void act_for(const void* caller) { caller_ = caller; }

    bool empty() const { return arbiter_.empty(); }
    bool is_serving(const Endpoint& endpoint) const { return &endpoint == serving_; }
    bool is_first_in_line(const Endpoint& endpoint) const {
        return is_serving(endpoint) ? caller_ == serving_caller_ : endpoint.empty();
    }

    /// False if there is no need to wait.
    bool add(Endpoint& endpoint, Arbiter::Element& request);
    /// When the endpoint may have got room.
    void offer(Endpoint& endpoint) { arbiter_.schedule(endpoint.pending()); }

    /// Passes over the endpoints whose first request is not eligible.
    std::optional<Turn> begin(Eligible eligible = nullptr);
    /// Whether the next turn would go to the same request anyway.
    bool may_extend(const Turn& turn) const {
        const Endpoint* endpoint = endpoints_.find(turn.endpoint);
        return endpoint != nullptr && endpoint->role == Role::owned &&
               endpoint->has_room(max_span_) && arbiter_.has_none_but(*endpoint);
    }
    /// An unfinished request goes back to the front of its queue. True if the endpoint has run out
    /// of room.
    bool end(const Turn& turn, bool finished);

private:
    /// The requests of a failed endpoint get their turn too, to learn of the failure.
    bool may_take_turn(const Endpoint& endpoint) const {
        return endpoint.has_room(max_span_) || endpoint.phase == Phase::reported;
    }

    const EndpointTable& endpoints_;
    const std::int32_t max_span_;
    Arbiter arbiter_;
    const Endpoint* serving_ = nullptr;
    const void* serving_caller_ = nullptr;
    const void* caller_ = nullptr;
};

}  // namespace ucshim::protocol

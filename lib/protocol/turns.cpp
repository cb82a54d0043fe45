#include "protocol/turns.hpp"

namespace ucshim::protocol {

bool Turns::add(Endpoint& endpoint, Arbiter::Element& request) {
    if (endpoint.pending().empty() && is_first_in_line(endpoint) && may_take_turn(endpoint)) {
        return false;
    }
    endpoint.pending().push_back(request);
    return true;
}

std::optional<Turns::Turn> Turns::begin(Eligible eligible) {
    std::optional<Turn> turn;
    arbiter_.dispatch(1, [&](Arbiter::Group& group, Arbiter::Element& request) {
        const auto& endpoint = static_cast<Endpoint&>(group);
        if (turn) {
            return Arbiter::Result::stop;
        }
        if (!may_take_turn(endpoint)) {
            return Arbiter::Result::deschedule_group;
        }
        if (eligible != nullptr && !eligible(request)) {
            return Arbiter::Result::reschedule_group;
        }
        turn = {endpoint.id, &request};
        serving_ = &endpoint;
        serving_caller_ = caller_;
        return Arbiter::Result::remove_element;
    });
    return turn;
}

bool Turns::end(const Turn& turn, bool finished) {
    serving_ = nullptr;
    Endpoint* endpoint = endpoints_.find(turn.endpoint);
    if (endpoint == nullptr || endpoint->role != Role::owned) {
        return true;
    }
    if (!finished) {
        endpoint->pending().push_front(*turn.request);
    }
    offer(*endpoint);
    return !may_take_turn(*endpoint);
}

}  // namespace ucshim::protocol

#pragma once

#include <algorithm>

#include "protocol/endpoint.hpp"

namespace ucshim::protocol {

/// When each flight's timer runs out, and when each unowned endpoint is reviewed. Both leave by
/// being destroyed.
class Timers {
public:
    bool empty() const { return flights_.empty() && reviews_.empty(); }
    Time next() const {
        return std::min(flights_.empty() ? never : flights_.begin()->queued_for,
                        reviews_.empty() ? never : reviews_.front().review_at);
    }
    /// Reads one word, and so may be true too early.
    bool may_be_due(Time now) const { return now >= none_before_; }

    /// Every flight has a timer.
    auto& flights() { return flights_; }
    const auto& flights() const { return flights_; }

    /// After the flight's timer has been set. One that has moved later stays where it is in the
    /// queue, and is moved when that time comes.
    void queue(Flight& flight) {
        if (!flight.TimerHook::is_linked() || flight.queued_for > flight.due()) [[unlikely]] {
            requeue(flight);
        }
    }

    /// No earlier than any review that is already planned.
    void plan_review(Endpoint& endpoint, Time at) {
        endpoint.review_at = at;
        endpoint.ListHook<Unowned>::unlink();
        reviews_.push_back(endpoint);
        none_before_ = std::min(none_before_, at);
    }

    /// Each callback must plan its subject anew or destroy it.
    void fire(Time now, const auto& on_timer, const auto& review) {
        while (!flights_.empty() && flights_.begin()->queued_for <= now) {
            Flight& flight = *flights_.begin();
            flight.TimerHook::unlink();
            flight.due() > now ? requeue(flight) : on_timer(flight);
        }
        while (!reviews_.empty() && reviews_.front().review_at <= now) {
            review(reviews_.front());
        }
        none_before_ = next();
    }

private:
    struct ByQueuedTime {
        bool operator()(const Flight& left, const Flight& right) const {
            return left.queued_for < right.queued_for;
        }
    };

    [[gnu::noinline]] void requeue(Flight& flight) {
        flight.TimerHook::unlink();
        flight.queued_for = flight.due();
        flights_.insert(flight);
        none_before_ = std::min(none_before_, flight.queued_for);
    }

    boost::intrusive::multiset<Flight, boost::intrusive::base_hook<TimerHook>,
                               boost::intrusive::compare<ByQueuedTime>,
                               boost::intrusive::constant_time_size<false>>
        flights_;
    List<Endpoint, Unowned> reviews_;
    Time none_before_ = never;
};

}  // namespace ucshim::protocol

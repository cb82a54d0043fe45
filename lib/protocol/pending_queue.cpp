#include "protocol/pending_queue.hpp"

#include "protocol/connection.hpp"

namespace ucshim::protocol {
namespace {

/// The requests of a failed connection are served too, to learn of the failure.
bool can_be_served(const Arbiter::Group& group) {
    const auto& connection = static_cast<const Connection&>(group);
    return connection.has_room() || connection.state() == Connection::State::reported;
}

}  // namespace

bool PendingQueue::add(Connection& connection, Request& request) {
    Arbiter::Group& queue = connection.pending();
    if (queue.empty() && is_first_in_line(queue) && can_be_served(queue)) {
        return false;
    }
    queue.push_back(request);
    return true;
}

void PendingQueue::forget(Arbiter::Group& connection) {
    Arbiter::deschedule(connection);
    serving_ = is_serving(connection) ? nullptr : serving_;
}

PendingQueue::Request* PendingQueue::begin(Eligible eligible) {
    Request* taken = nullptr;
    arbiter_.dispatch(1, [&](Arbiter::Group& connection, Request& request) {
        if (taken != nullptr) {
            return Arbiter::Result::stop;
        }
        if (!can_be_served(connection)) {
            return Arbiter::Result::deschedule_group;
        }
        if (eligible != nullptr && !eligible(request)) {
            return Arbiter::Result::reschedule_group;
        }
        taken = &request;
        serving_ = &connection;
        serving_thread_ = thread_;
        return Arbiter::Result::remove_element;
    });
    return taken;
}

bool PendingQueue::may_repeat() const {
    return serving_ != nullptr && static_cast<const Connection*>(serving_)->has_room() &&
           arbiter_.has_none_but(*serving_);
}

bool PendingQueue::end(Request& request, bool finished) {
    Arbiter::Group* const connection = std::exchange(serving_, nullptr);
    if (connection == nullptr) {
        return true;
    }
    if (!finished) {
        connection->push_front(request);
    }
    schedule(*connection);
    return !can_be_served(*connection);
}

}  // namespace ucshim::protocol

#pragma once

#include "containers/arbiter.hpp"

namespace ucshim::protocol {

class Connection;

/// UCT's pending requests: sends and flushes that found no room. They wait in order with their
/// connection, and nothing overtakes them. Connections that have room again are served round-robin,
/// one request at a time.
class PendingQueue {
public:
    using Request = Arbiter::Element;
    using Eligible = bool (*)(const Request&);

    /// Says which thread makes the calls that follow. Only the thread that runs a request may send
    /// on its connection.
    void set_calling_thread(const void* thread) { thread_ = thread; }

    /// Whether no request can be served now.
    bool empty() const { return arbiter_.empty(); }
    bool is_serving(const Arbiter::Group& connection) const { return &connection == serving_; }
    bool is_first_in_line(const Arbiter::Group& connection) const {
        return is_serving(connection) ? thread_ == serving_thread_ : connection.empty();
    }

    /// False if there is no need to wait.
    bool add(Connection& connection, Request& request);
    /// For whenever the connection may have got room.
    void schedule(Arbiter::Group& connection) { arbiter_.schedule(connection); }
    /// The user has closed it, perhaps from the request that is being served.
    void forget(Arbiter::Group& connection);

    /// Takes the next request to serve, if any. Skips connections whose first is not eligible.
    Request* begin(Eligible eligible = nullptr);
    /// Whether the request being served would also be the next.
    bool may_repeat() const;
    /// An unfinished request goes back to the front. True if its connection is out of room.
    bool end(Request& request, bool finished);

private:
    Arbiter arbiter_;
    Arbiter::Group* serving_ = nullptr;
    const void* serving_thread_ = nullptr;
    const void* thread_ = nullptr;
};

}  // namespace ucshim::protocol

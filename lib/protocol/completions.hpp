#pragma once

#include <algorithm>
#include <optional>

#include "base/list.hpp"
#include "base/object_pool.hpp"
#include "protocol/packet.hpp"

namespace ucshim::protocol {

struct Completion {
    void* cookie;
    ucs_status_t status;
};

/// The user's completions, from when they begin to wait for a packet until they are taken.
class Completions {
    /// One cookie, owed once for each of some consecutive packets. UCP sends a long message so,
    /// and a record for each packet would be out of the cache when its acknowledgement came.
    struct Run : ListHook<struct Waiting>, ListHook<struct Due> {
        Run(ConnectionId of, Psn first, void* user) : connection(of), next(first), cookie(user) {}

        ConnectionId connection;
        /// The first of the packets that it still waits for.
        Psn next;
        std::int32_t waiting = 0;
        std::int32_t due = 0;
        /// The last of those due, which end with `status`.
        std::int32_t failed_count = 0;
        ucs_status_t status = UCS_OK;
        void* cookie;
    };

public:
    /// Those of one connection that wait, in order.
    using Queue = List<Run, Waiting>;

    Completions() = default;
    Completions(const Completions&) = delete;
    Completions& operator=(const Completions&) = delete;
    ~Completions() { due_.clear_and_dispose(pool_.disposer()); }

    std::size_t records() const { return pool_.alive(); }
    bool has_due() const { return !due_.empty(); }
    bool has_due(ConnectionId of) const {
        return std::any_of(due_.rbegin(), due_.rend(),
                           [of](const Run& run) { return run.connection == of; });
    }

    /// Makes sure that the next one can be added.
    void reserve() { pool_.reserve(1); }

    /// `psn` is no earlier than any in the queue.
    void add(Queue& queue, ConnectionId of, Psn psn, void* cookie) {
        queue.push_back(pool_.make(of, psn, cookie));
        queue.back().waiting = 1;
    }

    /// As `add`, for a packet that will never be cut.
    void add_to_run(Queue& queue, ConnectionId of, Psn psn, void* cookie) {
        if (!queue.empty() && queue.back().cookie == cookie &&
            queue.back().next + queue.back().waiting == psn) {
            ++queue.back().waiting;
        } else {
            add(queue, of, psn, cookie);
        }
    }

    void add_due(ConnectionId of, void* cookie, ucs_status_t status = UCS_OK) {
        due_.push_back(pool_.make(of, Psn(), cookie));
        due_.back().due = due_.back().failed_count = 1;
        due_.back().status = status;
    }

    /// The last packet has been cut, and its last part is `to`.
    static void retarget(Queue& queue, Psn from, Psn to) {
        for (auto run = queue.rbegin(); run != queue.rend() && run->next == from; ++run) {
            run->next = to;
        }
    }

    /// A failure is for all that wait.
    void complete(Queue& queue, Psn up_to, ucs_status_t status) {
        while (!queue.empty() && queue.front().next <= up_to)
            [[unlikely]] {
                Run& run = queue.front();
                const std::int32_t count = std::min(up_to - run.next + 1, run.waiting);
                if (run.due == 0) {
                    due_.push_back(run);
                }
                run.status = status;
                run.failed_count = status == UCS_OK ? 0 : count;
                run.next = run.next + count;
                run.due += count;
                run.waiting -= count;
                if (run.waiting == 0) {
                    queue.pop_front();
                }
            }
    }

    void discard(Queue& queue) { queue.clear_and_dispose(pool_.disposer()); }

    /// The next one due: of any connection, or of the one named.
    std::optional<Completion> take(ConnectionId of) {
        for (Run& run : due_) {
            if (of != ConnectionId::none && run.connection != of) {
                continue;
            }
            const Completion completion{run.cookie,
                                        run.due > run.failed_count ? UCS_OK : run.status};
            if (--run.due == 0) {
                run.waiting == 0 ? pool_.destroy(run) : run.ListHook<Due>::unlink();
            }
            return completion;
        }
        return std::nullopt;
    }

private:
    ObjectPool<Run> pool_;
    List<Run, Due> due_;
};

}  // namespace ucshim::protocol

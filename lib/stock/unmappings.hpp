#pragma once

#include <algorithm>
#include <atomic>
#include <boost/container/static_vector.hpp>
#include <cstdint>

#include "base/event_fd.hpp"
#include "base/spin_lock.hpp"

namespace ucshim::stock {

struct AddressRange {
    std::uintptr_t start;
    std::uintptr_t end;

    /// Includes whatever lies between the two.
    AddressRange joined(AddressRange other) const {
        return {std::min(start, other.start), std::max(end, other.end)};
    }
};

/// Collects the addresses that the process unmaps, from stock's memory hooks. A range is recorded
/// before its pages are unmapped, and may be wider than they are.
class Unmappings {
public:
    using Ranges = boost::container::static_vector<AddressRange, 128>;

    /// Fails if stock UCX has no working hooks.
    Unmappings();
    Unmappings(const Unmappings&) = delete;
    Unmappings& operator=(const Unmappings&) = delete;
    ~Unmappings();

    bool empty() const { return empty_.load(std::memory_order_acquire); }
    Ranges take();
    /// An eventfd that is signalled when the first range is recorded.
    const EventFd& eventfd() const { return eventfd_; }

    /// In a forked child the lock's holder may not exist, and the eventfd's number may be reused.
    void stop_in_child() {
        empty_ = false;
        lock_.unlock();
    }

private:
    struct Event;

    static void on_event(int type, const Event* event, void* self) noexcept;

    const EventFd eventfd_;
    SpinLock lock_;
    Ranges ranges_;
    std::atomic<bool> empty_ = true;
};

}  // namespace ucshim::stock

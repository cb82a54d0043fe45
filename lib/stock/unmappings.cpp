#include "stock/unmappings.hpp"

#include <unistd.h>

#include <boost/align/align_up.hpp>
#include <mutex>

#include "stock/library.hpp"

namespace ucshim::stock {
namespace {

// UCM_EVENT_VM_UNMAPPED. libucs brings libucm with it.
constexpr int unmapped_event = 1 << 17;
constexpr int handler_priority = 1000;

}  // namespace

/// How ucm_event_t begins for that event.
struct Unmappings::Event {
    std::uintptr_t address;
    std::size_t size;
};

Unmappings::Unmappings() {
    static constinit Function<ucs_status_t(int, int, decltype(&on_event), void*)> subscribe(
        Library::ucs, "ucm_set_event_handler");
    if (const ucs_status_t status = subscribe(unmapped_event, handler_priority, on_event, this)) {
        fail(status, "stock UCX does not report unmapped memory");
    }
}

Unmappings::~Unmappings() {
    static constinit Function<void(int, decltype(&on_event), void*)> unsubscribe(
        Library::ucs, "ucm_unset_event_handler");
    unsubscribe(unmapped_event, on_event, this);
}

Unmappings::Ranges Unmappings::take() {
    const std::lock_guard held(lock_);
    empty_.store(true, std::memory_order_relaxed);
    return std::exchange(ranges_, {});
}

/// This runs inside the allocator, on any thread, so it neither allocates nor frees.
void Unmappings::on_event(int /*type*/, const Event* event, void* self) noexcept {
    auto& unmappings = *static_cast<Unmappings*>(self);
    // The kernel takes whole pages, whatever size it was given.
    const auto page = static_cast<std::size_t>(getpagesize());
    AddressRange range{event->address,
                       boost::alignment::align_up(event->address + event->size, page)};
    std::unique_lock held(unmappings.lock_);
    if (Ranges& ranges = unmappings.ranges_; ranges.size() == ranges.capacity()) {
        range = range.joined(ranges.back());
        ranges.pop_back();
    }
    unmappings.ranges_.push_back(range);
    const bool is_first = unmappings.empty_.exchange(false);
    held.unlock();
    if (is_first) {
        unmappings.eventfd_.signal();
    }
}

}  // namespace ucshim::stock

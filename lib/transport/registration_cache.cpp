#include "transport/registration_cache.hpp"

#include <pthread.h>

#include "base/thread.hpp"

namespace ucshim::transport {
namespace {

// Limits the sweeper's wake-ups under an allocator that unmaps memory all the time.
constexpr Duration sweep_pause = std::chrono::milliseconds(100);

stock::AddressRange range_of(MutableBytes bytes) {
    const auto start = reinterpret_cast<std::uintptr_t>(bytes.data());
    return {start, start + bytes.size()};
}

}  // namespace

RegistrationCache::RegistrationCache(UserMemory::Pin pin)
    : pin_on_hca_(std::move(pin)), pin_([this](MutableBytes bytes) { return this->pin(bytes); }) {}

RegistrationCache::~RegistrationCache() {
    if (sweeper_.joinable()) {
        closing_.signal();
        sweeper_.join();
    }
}

UserMemory::Ref RegistrationCache::covering(MutableBytes bytes) {
    const stock::AddressRange wanted = range_of(bytes);
    const std::lock_guard held(mutex_);
    forget_unmapped();
    if (const auto found = regions_.lower_bound(wanted.end);
        found != regions_.end() && found->second->start() <= wanted.start) {
        return found->second;
    }
    // Merge with the regions that overlap, or overlapping messages would keep evicting each other.
    const stock::AddressRange joined = forget(wanted);
    const MutableBytes all(bytes.data() - (wanted.start - joined.start), joined.end - joined.start);
    return regions_.emplace(joined.end, UserMemory::Ref(new UserMemory(all, pin_))).first->second;
}

Result<std::unique_ptr<Registration>> RegistrationCache::pin(MutableBytes bytes) {
    {
        const std::lock_guard held(mutex_);
        if (!sweeper_.joinable()) {
            sweeper_ = start_thread([this] { sweep(); });
        }
    }
    auto registration = pin_on_hca_(bytes);
    if (!registration) {
        // Drop the merged region, so that a later message tries again with only its own bytes.
        const std::lock_guard held(mutex_);
        forget(range_of(bytes));
    }
    return registration;
}

void RegistrationCache::clear() {
    const std::lock_guard held(mutex_);
    regions_.clear();
}

/// Drops the regions that share a byte with `range`, and returns it widened to include them.
stock::AddressRange RegistrationCache::forget(stock::AddressRange range) {
    auto next = regions_.upper_bound(range.start);
    while (next != regions_.end() && next->second->start() < range.end) {
        range = range.joined({next->second->start(), next->first});
        next = regions_.erase(next);
    }
    return range;
}

void RegistrationCache::forget_unmapped() {
    if (!unmappings_.empty()) {
        for (const stock::AddressRange range : unmappings_.take()) {
            forget(range);
        }
    }
}

/// Pinned pages outlive their mapping, and the application may never send again.
void RegistrationCache::sweep() {
    pthread_setname_np(pthread_self(), "ucshim-unpin");
    while (!sleep_until(never, closing_.descriptor(), unmappings_.eventfd().descriptor()).front()) {
        unmappings_.eventfd().clear();
        {
            const std::lock_guard held(mutex_);
            forget_unmapped();
        }
        sleep_until(Clock::now() + sweep_pause, closing_.descriptor());
    }
}

}  // namespace ucshim::transport

#pragma once

#include <map>
#include <mutex>
#include <thread>

#include "base/page.hpp"
#include "host/unmappings.hpp"
#include "transport/user_memory.hpp"

namespace ucshim::transport {

/// Keeps the user's memory pinned from one message to the next, until it is unmapped or the cache
/// is cleared. Calls may overlap.
class alignas(own_pages) RegistrationCache {
public:
    /// Fails if the host cannot say when memory is unmapped.
    explicit RegistrationCache(UserMemory::Pin pin);
    RegistrationCache(const RegistrationCache&) = delete;
    RegistrationCache& operator=(const RegistrationCache&) = delete;
    ~RegistrationCache();

    /// Memory that includes these bytes, of which there is at least one.
    UserMemory::Ref covering(MutableBytes bytes);

    /// Handles that are in use stay good.
    void clear();
    void stop_in_child() { unmappings_.stop_in_child(); }

private:
    /// By their ends. No two share a byte.
    using Regions = std::map<std::uintptr_t, UserMemory::Ref>;

    Result<std::unique_ptr<Registration>> pin(MutableBytes bytes);
    host::AddressRange forget(host::AddressRange range);
    void forget_unmapped();
    void sweep();

    const UserMemory::Pin pin_on_card_;
    const UserMemory::Pin pin_;
    host::Unmappings unmappings_;
    std::mutex mutex_;
    Regions regions_;
    const Bell closing_;
    std::thread sweeper_;
};

}  // namespace ucshim::transport

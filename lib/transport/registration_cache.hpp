#pragma once

#include <map>
#include <mutex>
#include <thread>

#include "base/page.hpp"
#include "stock/unmappings.hpp"
#include "transport/user_memory.hpp"

namespace ucshim::transport {

/// Keeps the user's memory pinned from one message to the next, until it is unmapped or the cache
/// is cleared. Calls may overlap.
class alignas(own_pages) RegistrationCache {
public:
    /// Fails if stock UCX cannot say when memory is unmapped.
    explicit RegistrationCache(UserMemory::Pin pin);
    RegistrationCache(const RegistrationCache&) = delete;
    RegistrationCache& operator=(const RegistrationCache&) = delete;
    ~RegistrationCache();

    /// A region that includes `bytes`, which must not be empty.
    UserMemory::Ref covering(MutableBytes bytes);

    /// Handles that are in use stay valid.
    void clear();
    void stop_in_child() { unmappings_.stop_in_child(); }

private:
    /// Keyed by end address. Regions never overlap.
    using Regions = std::map<std::uintptr_t, UserMemory::Ref>;

    Result<std::unique_ptr<Registration>> pin(MutableBytes bytes);
    stock::AddressRange forget(stock::AddressRange range);
    void forget_unmapped();
    void sweep();

    const UserMemory::Pin pin_on_hca_;
    const UserMemory::Pin pin_;
    stock::Unmappings unmappings_;
    std::mutex mutex_;
    Regions regions_;
    const EventFd closing_;
    std::thread sweeper_;
};

}  // namespace ucshim::transport

#pragma once

#include <pthread.h>

#include <map>
#include <memory>
#include <mutex>

#include "base/page.hpp"

namespace ucshim::stock {

/// What we keep about opaque C handles, found without reading through them. Not for fast paths.
template <class Record, class Handle = const void*>
class alignas(own_pages) Registry {
public:
    /// Never destroyed: stock's destructors may call us after ours have run.
    static Registry& instance() {
        static Registry& registry = *new Registry;
        return registry;
    }

    void add(const Handle& handle, std::shared_ptr<Record> record) {
        const std::lock_guard lock(mutex_);
        records_[handle] = std::move(record);
    }

    /// Null for an unknown handle.
    std::shared_ptr<Record> find(const Handle& handle) {
        const std::lock_guard lock(mutex_);
        const auto found = records_.find(handle);
        return found != records_.end() ? found->second : nullptr;
    }

    /// The first record that `matches` accepts, or null.
    template <class Predicate>
    std::shared_ptr<Record> find_if(Predicate matches) {
        const std::lock_guard lock(mutex_);
        for (const auto& [handle, record] : records_) {
            if (matches(*record)) {
                return record;
            }
        }
        return nullptr;
    }

    template <class Visit>
    void for_each(Visit visit) {
        const std::lock_guard lock(mutex_);
        for (const auto& [handle, record] : records_) {
            visit(*record);
        }
    }

    std::shared_ptr<Record> remove(const Handle& handle) {
        const std::lock_guard lock(mutex_);
        const auto node = records_.extract(handle);
        return node ? std::move(node.mapped()) : nullptr;
    }

private:
    /// A child would wait for ever for a thread that had the lock.
    Registry() {
        const auto unlock = [] { instance().mutex_.unlock(); };
        pthread_atfork([] { instance().mutex_.lock(); }, unlock, unlock);
    }

    std::mutex mutex_;
    std::map<Handle, std::shared_ptr<Record>> records_;
};

}  // namespace ucshim::stock

#pragma once

#include <atomic>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>
#include <functional>
#include <mutex>

#include "base/buffer.hpp"
#include "base/log.hpp"

namespace ucshim::transport {

/// What a memory handle points at. UCP registers each mapping with every domain, though we may
/// never send from it. So the pages are pinned at the first send, and copied from if they cannot
/// be.
class UserMemory : public boost::intrusive_ref_counter<UserMemory> {
public:
    using Ref = boost::intrusive_ptr<UserMemory>;
    using Pin = std::function<Result<std::unique_ptr<Registration>>(MutableBytes)>;

    /// `pin` outlives this.
    UserMemory(MutableBytes bytes, const Pin& pin) : bytes_(bytes), pin_(pin) {}

    std::uintptr_t start() const { return reinterpret_cast<std::uintptr_t>(bytes_.data()); }

    MemoryKey key() {
        if (!is_settled_.load(std::memory_order_acquire)) [[unlikely]] {
            settle();
        }
        return key_;
    }

private:
    [[gnu::noinline]] void settle() {
        const std::lock_guard held(mutex_);
        if (is_settled_) {
            return;
        }
        auto registration = attempt([this] { return value_or_fail(pin_(bytes_)); });
        if (!registration) {
            log::diag("sending copies: {}", registration.error().message);
        }
        pinned_ = std::move(registration).value_or(nullptr);
        key_ = pinned_ ? pinned_->key() : MemoryKey::none;
        is_settled_ = true;
    }

    const MutableBytes bytes_;
    const Pin& pin_;
    std::mutex mutex_;
    std::atomic<bool> is_settled_ = false;
    MemoryKey key_ = MemoryKey::none;
    std::unique_ptr<Registration> pinned_;
};

}  // namespace ucshim::transport

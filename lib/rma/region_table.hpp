#pragma once

#include <ucs/type/status.h>

#include <cstdint>
#include <functional>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>

#include "base/bytes.hpp"
#include "base/page.hpp"

/// Remote memory access: put and get, over the engine's messages and the link's streams. Like the
/// engine, it does no I/O and reads no clock of its own.
namespace ucshim::rma {

/// A remote key (rkey).
enum class Key : std::uint64_t { none = 0 };

/// Registered memory, as a peer names it.
struct Range {
    Key key;
    std::uint64_t address;
    std::uint64_t length;
};

/// A part of a range. The whole is checked, so an operation that overruns touches nothing.
struct Part {
    Range whole;
    std::uint64_t offset;
    std::uint64_t length;
};

enum class Access : std::uint8_t { read, write };
struct Rights {
    bool read = false;
    bool write = false;
};

/// The memory that peers may read or write, by its random key. Calls may overlap.
class alignas(own_pages) RegionTable {
public:
    /// `random` gives unpredictable numbers, and is called under the table's lock.
    explicit RegionTable(std::function<std::uint64_t()> random) : random_(std::move(random)) {}

    Key add(MutableBytes memory, Rights rights);
    /// Once it has returned, nothing uses the memory.
    void remove(Key key) noexcept;
    /// After a fork, which may have caught another thread inside. The parent's keys are forgotten.
    void start_afresh() noexcept;

    /// Gives `use` the part's bytes, which stay registered during the call. False, with nothing
    /// done, unless the key allows this access to the whole range.
    bool access(const Part& part, Access access, const auto& use) const {
        const std::shared_lock lock(mutex_);
        const auto found = regions_.find(part.whole.key);
        if (found == regions_.end() || !found->second.allows(part, access)) {
            return false;
        }
        use(MutableBytes(reinterpret_cast<std::byte*>(part.whole.address + part.offset),
                         part.length));
        return true;
    }

private:
    struct Region {
        bool allows(const Part& part, Access access) const;

        std::uint64_t address;
        std::uint64_t length;
        Rights rights;
    };

    const std::function<std::uint64_t()> random_;
    mutable std::shared_mutex mutex_;
    std::unordered_map<Key, Region> regions_;
};

}  // namespace ucshim::rma

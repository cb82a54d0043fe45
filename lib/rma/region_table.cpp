#include "rma/region_table.hpp"

#include <memory>

namespace ucshim::rma {
namespace {

/// Without a sum that could wrap.
bool fits(std::uint64_t offset, std::uint64_t length, std::uint64_t room) {
    return offset <= room && length <= room - offset;
}

}  // namespace

bool RegionTable::Region::allows(const Part& part, Access access) const {
    return (access == Access::read ? rights.read : rights.write) && part.whole.address >= address &&
           fits(part.whole.address - address, part.whole.length, length) &&
           fits(part.offset, part.length, part.whole.length);
}

Key RegionTable::add(MutableBytes memory, Rights rights) {
    const Region region{reinterpret_cast<std::uintptr_t>(memory.data()), memory.size(), rights};
    const std::lock_guard lock(mutex_);
    for (;;) {
        // UCT's own invalid key is all ones.
        const Key key{random_() >> 1U};
        if (key != Key::none && regions_.try_emplace(key, region).second) {
            return key;
        }
    }
}

void RegionTable::remove(Key key) noexcept {
    const std::lock_guard lock(mutex_);
    regions_.erase(key);
}

void RegionTable::start_afresh() noexcept {
    std::construct_at(&mutex_);
    std::construct_at(&regions_);
}

}  // namespace ucshim::rma

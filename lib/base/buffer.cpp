#include "base/buffer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <boost/align/align_up.hpp>

namespace ucshim {
namespace {

// Slabs double in size, so a quiet pool stays small and a busy one needs few registrations.
constexpr std::size_t first_slab_size = 32 << 10;
constexpr std::size_t most_doublings = 5;
constexpr std::size_t huge_page_size = 2 << 20;

MutableBytes map_pages(std::size_t size, int flags = 0) {
    void* pages =
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    if (pages == MAP_FAILED) {
        throw std::bad_alloc();
    }
    return {static_cast<std::byte*>(pages), size};
}

MutableBytes map_huge_pages(std::size_t least_size, HugePages source) {
    const std::size_t size = boost::alignment::align_up(least_size, huge_page_size);
    if (source == HugePages::reserved) {
        return map_pages(size, MAP_HUGETLB | std::countr_zero(huge_page_size) << MAP_HUGE_SHIFT);
    }
    // THP backs only aligned ranges, so map one page too many and trim both ends.
    const MutableBytes padded = map_pages(size + huge_page_size);
    const std::size_t before = -reinterpret_cast<std::uintptr_t>(padded.data()) % huge_page_size;
    for (const MutableBytes excess : {padded.first(before), padded.subspan(before + size)}) {
        if (!excess.empty()) {
            munmap(excess.data(), excess.size());
        }
    }
    madvise(&padded[before], size, MADV_HUGEPAGE);  // Without THP, the pages stay ordinary.
    return padded.subspan(before, size);
}

}  // namespace

/// Whole pages of their own, because registration pins pages and hides them from forked children.
class BufferPool::Slab {
public:
    explicit Slab(MutableBytes mapping) : memory(mapping) {}
    Slab(const Slab&) = delete;
    Slab& operator=(const Slab&) = delete;
    ~Slab() {
        registration.reset();
        annotate::undefined(memory);
        munmap(memory.data(), memory.size());
    }

    MutableBytes memory;
    std::unique_ptr<Registration> registration;
};

BufferRef Buffer::on_heap(std::size_t capacity) {
    void* memory = ::operator new (sizeof(Buffer) + capacity, std::align_val_t{alignof(Buffer)});
    return new (memory) Buffer(nullptr, capacity, MemoryKey::none);
}

BufferPool::BufferPool(std::size_t buffer_capacity, Registrar* registrar)
    : capacity_(buffer_capacity), registrar_(registrar) {}

BufferPool::~BufferPool() = default;

std::unique_ptr<BufferPool::Slab> BufferPool::make_slab(std::size_t least_size) const {
    if (registrar_ == nullptr) {
        return std::make_unique<Slab>(map_pages(least_size));
    }
    const auto registered = [this](MutableBytes mapping) {
        auto slab = std::make_unique<Slab>(mapping);
        slab->registration = value_or_fail(registrar_->register_memory(mapping));
        return slab;
    };
    // Rounding up may double a slab, but no more. It may then exceed the locked-memory limit.
    if (2 * least_size >= huge_page_size) {
        for (const HugePages source : registrar_->huge_pages()) {
            if (auto slab =
                    attempt([&] { return registered(map_huge_pages(least_size, source)); })) {
                return std::move(*slab);
            }
        }
    }
    return registered(map_pages(least_size));
}

void BufferPool::grow() {
    const std::size_t stride = sizeof(Buffer) + boost::alignment::align_up(capacity_, 64);
    const std::size_t target = first_slab_size << std::min(slabs_.size(), most_doublings);

    auto slab = make_slab(std::max(target, stride));
    const MemoryKey key = slab->registration ? slab->registration->key() : MemoryKey::none;
    const MutableBytes memory = slabs_.emplace_back(std::move(slab))->memory;
    for (std::size_t index = memory.size() / stride; index-- > 0;) {
        add_free(new (&memory[index * stride]) Buffer(this, capacity_, key));
    }
}

}  // namespace ucshim

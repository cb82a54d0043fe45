#include "base/buffer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <boost/align/align_up.hpp>

namespace ucshim {
namespace {

// Slabs double in size, so a quiet pool stays small and a busy one needs few registrations.
constexpr std::size_t first_slab_size = 32 << 10;
constexpr std::size_t most_doublings = 5;

}  // namespace

/// Whole pages of their own, because registration pins pages and hides them from forked children.
class BufferPool::Slab {
public:
    explicit Slab(std::size_t size) {
        void* pages =
            mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED) {
            throw std::bad_alloc();
        }
        memory = {static_cast<std::byte*>(pages), size};
    }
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

void BufferPool::grow() {
    const std::size_t stride = sizeof(Buffer) + boost::alignment::align_up(capacity_, 64);
    const std::size_t target = first_slab_size << std::min(slabs_.size(), most_doublings);
    const std::size_t count = std::max<std::size_t>(target / stride, 1);

    auto slab = std::make_unique<Slab>(count * stride);
    if (registrar_ != nullptr) {
        slab->registration = value_or_fail(registrar_->register_memory(slab->memory));
    }
    const MemoryKey key = slab->registration ? slab->registration->key() : MemoryKey::none;
    const MutableBytes memory = slabs_.emplace_back(std::move(slab))->memory;
    for (std::size_t index = count; index-- > 0;) {
        add_free(new (&memory[index * stride]) Buffer(this, capacity_, key));
    }
}

}  // namespace ucshim

#pragma once

#include <array>
#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <cstdint>
#include <memory>
#include <vector>

#include "base/annotate.hpp"
#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/huge_pages.hpp"

namespace ucshim {

/// An MR's local key (lkey).
enum class MemoryKey : std::uint32_t { none = 0 };

/// Keeps memory registered for as long as it lives.
class Registration {
public:
    virtual ~Registration() = default;
    virtual MemoryKey key() const noexcept = 0;
};

class Registrar {
public:
    /// Null where the device needs no registration.
    virtual Result<std::unique_ptr<Registration>> register_memory(MutableBytes) noexcept = 0;
    /// What a pool tries for its large slabs, in this order, before it takes ordinary pages.
    virtual std::span<const HugePages> huge_pages() const noexcept { return {}; }

protected:
    ~Registrar() = default;
};

class Buffer;
class BufferPool;

/// Reference counts need no atomics: a buffer belongs to one interface, whose lock covers it.
using BufferRef = boost::intrusive_ptr<Buffer>;

/// A reference-counted block of bytes, which follow this header in memory.
class alignas(64) Buffer {
public:
    /// An unregistered buffer that goes back to the heap, for data of no bounded lifetime.
    static BufferRef on_heap(std::size_t capacity);

    std::byte* data() { return reinterpret_cast<std::byte*>(this + 1); }
    MutableBytes bytes() { return {data(), capacity_}; }
    std::size_t capacity() const { return capacity_; }
    MemoryKey key() const { return key_; }
    bool is_shared() const { return references_ > 1; }

    /// For whoever lends the buffer to the application. First, so that it shares our address.
    std::array<void*, 2> loan{};

private:
    friend BufferPool;
    friend void intrusive_ptr_add_ref(Buffer* buffer) { ++buffer->references_; }
    friend void intrusive_ptr_release(Buffer* buffer);

    Buffer(BufferPool* pool, std::size_t capacity, MemoryKey key)
        : pool_(pool), capacity_(static_cast<std::uint32_t>(capacity)), key_(key) {}

    BufferPool* pool_;
    Buffer* next_free_ = nullptr;
    std::uint32_t references_ = 0;
    std::uint32_t capacity_;
    MemoryKey key_;
};

/// Buffers of one size. The last one returned is the next one taken, while it is still in cache.
/// The pool must outlive its buffers.
class BufferPool {
public:
    explicit BufferPool(std::size_t buffer_capacity, Registrar* registrar = nullptr);
    BufferPool(const BufferPool&) = delete;
    BufferPool& operator=(const BufferPool&) = delete;
    ~BufferPool();

    /// Fails if the pool is empty and cannot grow.
    BufferRef take() {
        if (free_ == nullptr) [[unlikely]] {
            grow();
        }
        Buffer* buffer = std::exchange(free_, free_->next_free_);
        annotate::undefined(buffer->bytes());
        ++taken_;
        return buffer;
    }

    std::size_t buffer_capacity() const { return capacity_; }
    std::size_t taken() const { return taken_; }

private:
    friend void intrusive_ptr_release(Buffer* buffer);
    class Slab;

    void grow();
    std::unique_ptr<Slab> make_slab(std::size_t least_size) const;
    void add_free(Buffer* buffer) {
        annotate::forbidden(buffer->bytes());
        buffer->next_free_ = std::exchange(free_, buffer);
    }

    Buffer* free_ = nullptr;
    std::size_t taken_ = 0;
    std::size_t capacity_;
    Registrar* registrar_;
    std::vector<std::unique_ptr<Slab>> slabs_;
};

inline void intrusive_ptr_release(Buffer* buffer) {
    if (--buffer->references_ != 0) {
        return;
    }
    if (buffer->pool_ == nullptr) [[unlikely]] {
        ::operator delete (buffer, std::align_val_t{alignof(Buffer)});
        return;
    }
    --buffer->pool_->taken_;
    buffer->pool_->add_free(buffer);
}

}  // namespace ucshim

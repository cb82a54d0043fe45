#pragma once

#include <algorithm>
#include <boost/pool/pool.hpp>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#include "base/annotate.hpp"

namespace ucshim {

/// Makes and destroys objects of one type in constant time, with no header on each.
template <class T>
class ObjectPool {
public:
    ObjectPool() : storage_(sizeof(T), first_block, largest_block) {}

    template <class... Args>
    T& make(Args&&... args) {
        void* memory = storage_.malloc();
        if (memory == nullptr) [[unlikely]] {
            throw std::bad_alloc();
        }
        warm(load<std::uintptr_t>(memory));
        annotate::undefined(bytes_at(memory, sizeof(T)));
        ++alive_;
        return *new (memory) T(std::forward<Args>(args)...);
    }

    void destroy(T& object) {
        std::destroy_at(&object);
        // The first word links the free list.
        annotate::forbidden(bytes_at(&object, sizeof(T)).subspan(sizeof(void*)));
        storage_.free(&object);
        --alive_;
    }

    /// Makes sure that the next `count` objects can be made.
    void reserve(std::size_t count) {
        if (alive_ + count > most_alive_) [[unlikely]] {
            grow(count);
        }
    }

    /// For containers that dispose of their elements.
    auto disposer() {
        return [this](T* object) { destroy(*object); };
    }

    std::size_t alive() const { return alive_; }

private:
    static constexpr std::size_t first_block = 16;
    static constexpr std::size_t largest_block = 256;

    /// The next free object was last used up to a window of packets ago, so it may be out of cache.
    static void warm(std::uintptr_t next) {
        for (std::size_t offset = 0; offset < sizeof(T); offset += 64) {
            __builtin_prefetch(reinterpret_cast<const void*>(next + offset), 1);
        }
    }

    [[gnu::noinline]] void grow(std::size_t count) {
        std::vector<void*> spares(count);
        std::ranges::generate(spares, [this] { return storage_.malloc(); });
        std::erase(spares, nullptr);
        for (void* memory : spares) {
            storage_.free(memory);
        }
        if (spares.size() < count) {
            throw std::bad_alloc();
        }
        most_alive_ = alive_ + count;
    }

    boost::pool<> storage_;
    std::size_t alive_ = 0;
    std::size_t most_alive_ = 0;
};

}  // namespace ucshim

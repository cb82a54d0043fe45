#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "base/buffer.hpp"

namespace ucshim::protocol {

/// Registered buffers in sizes that rise fourfold, so that none is mostly empty.
class SendBuffers final : Registrar {
public:
    /// `largest` is at most 64 KiB.
    SendBuffers(std::size_t largest, Registrar& registrar)
        : registrar_(registrar),
          pools_{BufferPool(std::min(capacity(0), largest), this),
                 BufferPool(std::min(capacity(1), largest), this),
                 BufferPool(std::min(capacity(2), largest), this),
                 BufferPool(std::min(capacity(3), largest), this),
                 BufferPool(std::min(capacity(4), largest), this)} {}

    BufferRef take(std::size_t size) {
        return pools_[(std::bit_width((size - (size != 0)) / capacity(0)) + 1) / 2].take();
    }

    std::size_t taken() const {
        std::size_t count = 0;
        for (const BufferPool& pool : pools_) {
            count += pool.taken();
        }
        return count;
    }

private:
    // A little over a power of two, because users' messages are one, plus their headers.
    static constexpr std::size_t capacity(unsigned rank) { return std::size_t{288} << 2 * rank; }

    /// A link copies what is not registered, so running out of locked memory only costs time.
    Result<std::unique_ptr<Registration>> register_memory(MutableBytes memory) noexcept override {
        return registrar_.register_memory(memory).value_or(nullptr);
    }
    std::span<const HugePages> huge_pages() const noexcept override {
        return registrar_.huge_pages();
    }

    Registrar& registrar_;
    std::array<BufferPool, 5> pools_;
};

}  // namespace ucshim::protocol

#pragma once

#include <bit>
#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>

namespace ucshim {

static_assert(std::endian::native == std::endian::little, "stock UD packets are in host order");

using Bytes = std::span<const std::byte>;
using MutableBytes = std::span<std::byte>;

inline Bytes bytes_at(const void* data, std::size_t size) {
    return {static_cast<const std::byte*>(data), size};
}

template <class T>
requires std::is_trivially_copyable_v<T> Bytes bytes_of(const T& value) {
    return bytes_at(&value, sizeof value);
}

/// Reads a value that may be unaligned.
template <class T>
T load(const void* from) {
    T value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

/// Copies `bytes` and returns the position after them.
inline std::byte* append(std::byte* to, Bytes bytes) {
    if (!bytes.empty()) {
        std::memcpy(to, bytes.data(), bytes.size());
    }
    return to + bytes.size();
}

/// As `append`, for data that is usually a few words: copying those inline beats calling memcpy.
inline std::byte* append_few(std::byte* to, Bytes from) {
    const std::size_t size = from.size();
    const auto copy_both_ends = [&](std::size_t width) {
        std::memcpy(to, from.data(), width);
        std::memcpy(to + size - width, from.data() + size - width, width);
        return to + size;
    };
    if (size >= 8 && size <= 16) [[likely]] {
        return copy_both_ends(8);
    }
    return size > 16 && size <= 32 ? copy_both_ends(16) : append(to, from);
}

}  // namespace ucshim

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/bytes.hpp"

namespace ucshim::fuzz {

/// The fuzzer's input, read as a series of choices.
class Script {
public:
    explicit Script(Bytes input) : rest_(input) {}

    bool is_over() const { return rest_.empty(); }

    Bytes bytes(std::size_t most) {
        const Bytes taken = rest_.first(std::min(most, rest_.size()));
        rest_ = rest_.subspan(taken.size());
        return taken;
    }

    /// Zeros, once it is over.
    template <class T = std::uint8_t>
    T take() {
        std::array<std::byte, sizeof(T)> raw{};
        append(raw.data(), bytes(raw.size()));
        return std::bit_cast<T>(raw);
    }

    /// Mostly a step or two.
    std::int32_t offset() {
        const std::uint8_t code = take();
        return code < 250 ? code % 6 - 1 : take<std::int16_t>();
    }

private:
    Bytes rest_;
};

}  // namespace ucshim::fuzz

#pragma once

#include <compare>
#include <cstdint>

namespace ucshim {

/// A 32-bit number that wraps. Two of them compare by their signed distance.
class Serial {
public:
    constexpr Serial() = default;
    constexpr explicit Serial(std::uint32_t value) : value_(value) {}

    constexpr std::uint32_t value() const { return value_; }
    constexpr std::uint16_t low() const { return static_cast<std::uint16_t>(value_); }
    constexpr std::uint16_t high() const { return static_cast<std::uint16_t>(value_ >> 16); }

    /// The closest number that ends in these 16 bits.
    constexpr Serial nearest(std::uint16_t low_bits) const {
        return *this + static_cast<std::int16_t>(low_bits - low());
    }

    constexpr Serial operator+(std::int32_t steps) const {
        return Serial(value_ + static_cast<std::uint32_t>(steps));
    }
    constexpr Serial operator-(std::int32_t steps) const { return *this + -steps; }
    constexpr std::int32_t operator-(Serial other) const {
        return static_cast<std::int32_t>(value_ - other.value_);
    }
    constexpr Serial& operator++() { return *this = *this + 1; }

    constexpr bool operator==(const Serial&) const = default;
    constexpr std::strong_ordering operator<=>(Serial other) const { return *this - other <=> 0; }

private:
    std::uint32_t value_ = 0;
};

}  // namespace ucshim

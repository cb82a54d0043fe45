#pragma once

#include <bitset>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace ucshim::protocol {

/// Things that the user should know. Each kind comes once.
class Warnings {
public:
    enum class Kind : std::uint8_t { no_route, heavy_loss };

    void add(Kind kind, std::string text) {
        if (const auto index = static_cast<std::size_t>(kind); !given_.test(index)) {
            texts_.push_back(std::move(text));
            given_.set(index);
        }
    }

    bool empty() const { return texts_.empty(); }
    std::vector<std::string> take() { return std::exchange(texts_, {}); }

private:
    std::vector<std::string> texts_;
    std::bitset<2> given_;
};

}  // namespace ucshim::protocol

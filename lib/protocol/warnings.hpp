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
    enum class Kind : std::uint8_t {
        no_route,
        heavy_loss,
        /// Messages were given up whose sender is no longer there to be told.
        abandoned_messages,
        /// The same, but the user had cancelled them, or the peer had closed its end.
        unwanted_messages,
        path_moved,
        peer_stopped,
        access_refused,
    };
    struct Warning {
        Kind kind;
        std::string text;
    };

    void add(Kind kind, std::string text) {
        if (const auto index = static_cast<std::size_t>(kind); !given_.test(index)) {
            queue_.push_back({kind, std::move(text)});
            given_.set(index);
        }
    }

    bool empty() const { return queue_.empty(); }
    std::vector<Warning> take() { return std::exchange(queue_, {}); }

private:
    std::vector<Warning> queue_;
    std::bitset<8> given_;
};

}  // namespace ucshim::protocol

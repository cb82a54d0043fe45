#pragma once

#include <bitset>
#include <vector>

#include "protocol/packet.hpp"
#include "protocol/payload.hpp"

namespace ucshim::protocol {

/// A message for `handler`, or a bundle of records.
struct Delivery {
    Payload payload;
    std::uint8_t handler;
    bool is_bundle;
};

/// Messages that are acknowledged and wait for the application.
///
/// While it is away, those whose handlers may run on any thread go to an urgent queue instead,
/// unless an earlier message of their connection is already waiting for it.
class Inbox {
public:
    /// Tells whether a connection has a message waiting: it equals the inbox's own while so.
    enum class Mark : std::uint32_t {};

    bool empty() const { return weight_ == 0; }
    bool has_urgent() const { return !urgent_.empty(); }

    /// Above this, our own peers are asked to wait.
    bool is_crowded() const { return weight_ > crowded_weight; }
    /// Above this, their messages are refused.
    bool is_full() const { return weight_ > full_weight; }

    void set_urgent(std::uint8_t handler, bool urgent) { urgent_handlers_[handler] = urgent; }

    /// Makes sure that the next delivery can be pushed.
    void reserve() {
        for (std::vector<Delivery>* queue : {&ordinary_, &urgent_}) {
            if (queue->size() == queue->capacity()) [[unlikely]] {
                queue->reserve(2 * queue->size() + 1);
            }
        }
    }

    void push(Delivery&& delivery, Mark& connection) {
        weight_ += weight(ordinary_.emplace_back(std::move(delivery)));
        connection = mark_;
    }

    [[gnu::noinline]] void push_while_away(Delivery&& delivery, Mark& connection);

    /// Hands over everything, or what is urgent, in order. `into` is empty.
    void take_all(std::vector<Delivery>& into) {
        if (urgent_.empty()) [[likely]] {
            into.swap(ordinary_);
        } else {
            take_both(into);
        }
        weight_ = 0;
        mark_ = Mark{static_cast<std::uint32_t>(mark_) + 1};
    }
    void take_urgent(std::vector<Delivery>& into);

private:
    static constexpr std::size_t crowded_weight = 4 << 20;
    static constexpr std::size_t full_weight = 64 << 20;

    static std::size_t weight(const Delivery& delivery) {
        return delivery.payload.bytes.size() + 4 * sizeof(Buffer);
    }
    std::size_t urgent_prefix(const Delivery& delivery) const;
    void take_both(std::vector<Delivery>& into);
    void push_urgent(Delivery&& delivery);

    std::vector<Delivery> ordinary_;
    std::vector<Delivery> urgent_;
    /// Of both queues. Even an empty message has some.
    std::size_t weight_ = 0;
    std::size_t urgent_weight_ = 0;
    Mark mark_{1};
    std::bitset<handler_count> urgent_handlers_;
};

}  // namespace ucshim::protocol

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
/// Those that the background thread receives for a handler with UCT_CB_FLAG_ASYNC go to a queue of
/// their own, unless an earlier message of their connection is already waiting in the ordinary one.
class DeliveryQueue {
public:
    /// A generation number: a connection has a message waiting exactly when its mark is the
    /// queue's.
    enum class Mark : std::uint32_t {};

    bool empty() const { return weight_ == 0; }
    bool has_async() const { return !async_.empty(); }

    /// Above this, our own peers are asked to pause.
    bool is_above_high_water() const { return weight_ > high_water; }
    /// Above this, their messages are refused.
    bool is_full() const { return weight_ > limit; }

    void set_async(std::uint8_t handler, bool async) { async_handlers_[handler] = async; }

    /// Makes sure that the next delivery can be pushed.
    void reserve() {
        for (std::vector<Delivery>* queue : {&ordinary_, &async_}) {
            if (queue->size() == queue->capacity()) [[unlikely]] {
                queue->reserve(2 * queue->size() + 1);
            }
        }
    }

    void push(Delivery&& delivery, Mark& connection) {
        weight_ += weight(ordinary_.emplace_back(std::move(delivery)));
        connection = mark_;
    }

    [[gnu::noinline]] void push_from_background(Delivery&& delivery, Mark& connection);

    /// Hands over everything, or what is async, in order. `into` is empty.
    void take_all(std::vector<Delivery>& into) {
        if (async_.empty()) [[likely]] {
            into.swap(ordinary_);
        } else {
            take_both(into);
        }
        weight_ = 0;
        mark_ = Mark{static_cast<std::uint32_t>(mark_) + 1};
    }
    void take_async(std::vector<Delivery>& into);

private:
    /// About what TCP lets a socket hold (tcp_rmem). The rest up to the limit is for what senders
    /// have already accepted when they hear of it.
    static constexpr std::size_t high_water = 4 << 20;
    static constexpr std::size_t limit = 64 << 20;

    /// Bytes of memory, with an allowance for its buffer, its entry and their alignment.
    static std::size_t weight(const Delivery& delivery) {
        return delivery.payload.bytes.size() + 4 * sizeof(Buffer);
    }
    std::size_t async_prefix(const Delivery& delivery) const;
    void take_both(std::vector<Delivery>& into);
    void push_async(Delivery&& delivery);

    std::vector<Delivery> ordinary_;
    std::vector<Delivery> async_;
    /// Of both queues. Even an empty message has some.
    std::size_t weight_ = 0;
    std::size_t async_weight_ = 0;
    Mark mark_{1};
    std::bitset<rma_handler + 1> async_handlers_{1ULL << rma_handler};
};

}  // namespace ucshim::protocol

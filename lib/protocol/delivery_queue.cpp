#include "protocol/delivery_queue.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace ucshim::protocol {

void DeliveryQueue::push_from_background(Delivery&& delivery, Mark& connection) {
    if (connection == mark_) {
        return push(std::move(delivery), connection);
    }
    if (!delivery.is_bundle) {
        return async_handlers_[delivery.handler] ? push_async(std::move(delivery))
                                                 : push(std::move(delivery), connection);
    }
    reserve();  // Half a bundle would come again with the whole.
    MutableBytes& rest = delivery.payload.bytes;
    if (const std::size_t size = async_prefix(delivery); size != 0) {
        push_async({{delivery.payload.buffer, rest.first(size)}, 0, true});
        rest = rest.subspan(size);
    }
    if (!rest.empty()) {
        push(std::move(delivery), connection);
    }
}

void DeliveryQueue::take_both(std::vector<Delivery>& into) {
    async_.reserve(async_.size() + ordinary_.size());  // If that fails, nothing has moved.
    take_async(into);
    std::ranges::move(ordinary_, std::back_inserter(into));
    ordinary_.clear();
}

void DeliveryQueue::take_async(std::vector<Delivery>& into) {
    into.swap(async_);
    weight_ -= std::exchange(async_weight_, 0);
}

std::size_t DeliveryQueue::async_prefix(const Delivery& delivery) const {
    MutableBytes rest = delivery.payload.bytes;
    std::size_t size = 0;
    while (!rest.empty() && async_handlers_[take_record(rest).handler]) {
        size = delivery.payload.bytes.size() - rest.size();
    }
    return size;
}

void DeliveryQueue::push_async(Delivery&& delivery) {
    const std::size_t added = weight(async_.emplace_back(std::move(delivery)));
    async_weight_ += added;
    weight_ += added;
}

}  // namespace ucshim::protocol

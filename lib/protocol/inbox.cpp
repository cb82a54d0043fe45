#include "protocol/inbox.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace ucshim::protocol {

void Inbox::push_while_away(Delivery&& delivery, Mark& connection) {
    if (connection == mark_) {
        return push(std::move(delivery), connection);
    }
    if (!delivery.is_bundle) {
        return urgent_handlers_[delivery.handler] ? push_urgent(std::move(delivery))
                                                  : push(std::move(delivery), connection);
    }
    reserve();  // Half a bundle would come again with the whole.
    MutableBytes& rest = delivery.payload.bytes;
    if (const std::size_t size = urgent_prefix(delivery); size != 0) {
        push_urgent({{delivery.payload.buffer, rest.first(size)}, 0, true});
        rest = rest.subspan(size);
    }
    if (!rest.empty()) {
        push(std::move(delivery), connection);
    }
}

void Inbox::take_both(std::vector<Delivery>& into) {
    urgent_.reserve(urgent_.size() + ordinary_.size());  // If that fails, nothing has moved.
    take_urgent(into);
    std::ranges::move(ordinary_, std::back_inserter(into));
    ordinary_.clear();
}

void Inbox::take_urgent(std::vector<Delivery>& into) {
    into.swap(urgent_);
    weight_ -= std::exchange(urgent_weight_, 0);
}

std::size_t Inbox::urgent_prefix(const Delivery& delivery) const {
    MutableBytes rest = delivery.payload.bytes;
    std::size_t size = 0;
    while (!rest.empty() && urgent_handlers_[take_record(rest).handler]) {
        size = delivery.payload.bytes.size() - rest.size();
    }
    return size;
}

void Inbox::push_urgent(Delivery&& delivery) {
    const std::size_t added = weight(urgent_.emplace_back(std::move(delivery)));
    urgent_weight_ += added;
    weight_ += added;
}

}  // namespace ucshim::protocol

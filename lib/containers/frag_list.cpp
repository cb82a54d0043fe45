#include "containers/frag_list.hpp"

#include <bit>
#include <utility>

#include "base/log.hpp"

namespace ucshim {
namespace {

constexpr unsigned block_size = 32;

unsigned offset_in_block(std::uint16_t number) {
    return number % block_size;
}

bool ends_block(std::uint16_t number) {
    return offset_in_block(number) == block_size - 1;
}

}  // namespace

FragList::Order FragList::insert_slow(Element& element, std::uint16_t number) {
    const int ahead = distance(head_, number);
    if (ahead <= 1) {
        return ahead == 1 ? insert_next(element, number) : Order::duplicate;
    }
    if (max_holes_ == no_holes) {
        return Order::fail;
    }

    Element*& link = block_of(number);
    Element* const block = link;
    const std::uint32_t present = block != nullptr ? block->present_ : 0;
    const std::uint32_t bit = 1U << offset_in_block(number);
    if ((present & bit) != 0) [[unlikely]] {
        return Order::duplicate;
    }

    unsigned neighbours = ((present & bit << 1) != 0) + ((present & bit >> 1) != 0);
    if (ends_block(number) || ends_block(number - 1)) [[unlikely]] {
        neighbours = is_stored(number - 1) + is_stored(number + 1);
    }
    run_count_ += 1 - neighbours;
    ++count_;
    no_runs_ = nullptr;

    element.number_ = number;
    if (block == nullptr) {
        element.next_ = nullptr;
        element.children_ = {};
        element.present_ = bit;
        link = &element;
    } else {
        element.next_ = block->next_;
        block->next_ = &element;
        block->present_ = present | bit;
    }
    return Order::slow;
}

FragList::Order FragList::insert_next(Element& element, std::uint16_t number) {
    const std::uint32_t stored = stored_from(number);
    if ((stored & 1) != 0) [[unlikely]] {
        return Order::duplicate;
    }
    ++head_;
    if (has_ready()) [[unlikely]] {
        push_ready(element);
        ++count_;
        return Order::ready;
    }
    const bool closes_gap = ends_block(number) ? is_stored(number + 1) : (stored & 2) != 0;
    return closes_gap ? Order::first : Order::fast;
}

FragList::Element* FragList::pull_run(bool force) {
    if (force) [[unlikely]] {
        head_ = first_stored_after(head_) - 1;
    }
    if (!advance_within_block()) {
        return nullptr;
    }
    while (ends_block(head_) && advance_within_block()) {
    }
    --run_count_;
    no_runs_ = root_ == nullptr ? &root_ : nullptr;
    return pop_ready();
}

void FragList::log_runs() const {
    log::debug("fragment list at {}: {} elements, {} runs", head_, count_, run_count_);
    for_each_run([](std::uint16_t first, std::uint16_t last) {
        log::debug("  {} to {}", first, last);
        return true;
    });
}

/// The link to the number's block, or the null link where it belongs. Each level of the tree
/// branches on one more low bit of the block's index, so neighbouring blocks spread evenly.
inline FragList::Element*& FragList::block_of(std::uint16_t number) {
    const unsigned index = number / block_size;
    Element** link = &root_;
    for (unsigned path = index; *link != nullptr && (*link)->number_ / block_size != index;
         path /= 2) {
        link = &(*link)->children_[path % 2];
    }
    return *link;
}

/// A bit for each number from this one to the end of its block, lowest first.
std::uint32_t FragList::stored_from(std::uint16_t number) const {
    const Element* const block = const_cast<FragList*>(this)->block_of(number);
    return block != nullptr ? block->present_ >> offset_in_block(number) : 0;
}

/// Something must be stored.
std::uint16_t FragList::first_stored_after(std::uint16_t number) const {
    ++number;
    while (stored_from(number) == 0) {
        number += block_size - offset_in_block(number);
    }
    return number + std::countr_zero(stored_from(number));
}

std::uint16_t FragList::end_of_run(std::uint16_t first) const {
    std::uint16_t next = first;
    while (const int length = std::countr_one(stored_from(next))) {
        next += length;
    }
    return next - 1;
}

/// Moves the elements that follow the head to the ready queue, up to a gap or the end of their
/// block. Returns whether there were any.
inline bool FragList::advance_within_block() {
    const unsigned start = offset_in_block(head_ + 1);
    Element*& link = block_of(head_ + 1);
    Element* const block = link;
    const unsigned length = block != nullptr ? std::countr_one(block->present_ >> start) : 0;
    if (length == 0) {
        return false;
    }
    const auto leaving = static_cast<std::uint32_t>(((1ULL << length) - 1) << start);
    const std::uint32_t staying = block->present_ & ~leaving;

    std::array<Element*, block_size> sorted;
    for (Element* element = block; element != nullptr; element = element->next_) {
        sorted[offset_in_block(element->number_)] = element;
    }
    if (staying == 0) {
        remove_block(link);
    } else {
        Element* chain = nullptr;
        for (std::uint32_t left = staying; left != 0; left &= left - 1) {
            Element* const element = sorted[std::countr_zero(left)];
            element->next_ = chain;
            chain = element;
        }
        chain->children_ = block->children_;
        chain->present_ = staying;
        link = chain;
    }
    for (unsigned offset = start; offset != start + length; ++offset) {
        push_ready(*sorted[offset]);
    }
    head_ += length;
    return true;
}

/// Any leaf below a node may take its place, since its index has the same low bits.
void FragList::remove_block(Element*& link) {
    Element** leaf = &link;
    while ((*leaf)->children_[0] != nullptr || (*leaf)->children_[1] != nullptr) {
        leaf = &(*leaf)->children_[(*leaf)->children_[0] == nullptr];
    }
    Element* const heir = std::exchange(*leaf, nullptr);
    if (leaf != &link) {
        heir->children_ = link->children_;
        link = heir;
    }
}

}  // namespace ucshim

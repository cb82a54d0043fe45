#pragma once

#include <array>
#include <cstdint>

#include "containers/layout.hpp"

namespace ucshim {

/// Puts elements with wrapping 16-bit numbers back in order. Nothing is allocated.
///
/// Elements beyond a gap are kept by block of 32 numbers, in a ring that is sorted only when they
/// are pulled. One of them represents the block: it holds a bitmap of the numbers present, and is a
/// node in a digital search tree of at most 12 levels. So the number of holes costs nothing. A run
/// of consecutive numbers that is being pulled moves to the ready queue.
///
/// Stock's inline code has the layout compiled in. It tests both parts for emptiness, pops the
/// ready queue, and reads and writes the number and the element count.
class FragList {
public:
    /// Where an inserted element falls in the sequence.
    enum class Order {
        fast,       ///< In order: deliver it.
        first,      ///< In order, and it closes a gap: deliver it, then pull.
        slow,       ///< Stored beyond a gap.
        duplicate,  ///< Old, or already stored.
        ready,      ///< In order, but stored behind others that are still to be pulled.
        fail,       ///< Beyond a gap, and this list keeps no holes.
    };

    class Element {
        friend FragList;
        friend Layout<FragList>;

        Element* next_;
        std::array<Element*, 2> children_;  // This and the next: if it represents its block.
        std::uint32_t present_;
        std::uint16_t number_;
    };

    static constexpr int no_holes = 0;
    static constexpr int unlimited_holes = -1;

    /// The first number expected is `initial + 1`. Any `max_holes` but 0 means no limit.
    FragList(std::uint16_t initial, int max_holes) : head_(initial), max_holes_(max_holes) {}
    FragList(const FragList&) = delete;
    FragList& operator=(const FragList&) = delete;

    bool empty() const { return count_ == 0; }
    unsigned size() const { return count_; }
    unsigned run_count() const { return run_count_; }

    /// The last number accepted in order, including those that are ready but not yet pulled.
    std::uint16_t head() const { return head_; }

    /// Makes an empty list expect `head + 1` next.
    void set_head(std::uint16_t head) { head_ = head; }

    /// Up to 32767 ahead of the head is new. Only `slow` and `ready` touch and keep the element.
    Order insert(Element& element, std::uint16_t number) {
        if (empty() && distance(head_, number) == 1) [[likely]] {
            head_ = number;
            return Order::fast;
        }
        return insert_slow(element, number);
    }

    /// The next element in order, if it is here. With `force`, a gap is skipped.
    Element* pull(bool force = false) {
        if (has_ready()) {
            return pop_ready();
        }
        return root_ == nullptr ? nullptr : pull_run(force);
    }

    /// Visits the runs beyond the head in ascending order, until `visit(first, last)` is false.
    template <class Visit>
    void for_each_run(Visit&& visit) const {
        std::uint16_t last = head_;
        for (unsigned left = run_count_; left != 0; --left) {
            const std::uint16_t first = first_stored_after(last);
            last = end_of_run(first);
            if (!visit(first, last)) {
                return;
            }
        }
    }

    /// Describes the list at the debug level.
    void log_runs() const;

    // The out-of-line parts of `insert` and `pull`, which stock's inline code calls directly.
    Order insert_slow(Element& element, std::uint16_t number);
    Order insert_next(Element& element, std::uint16_t number);
    Element* pull_run(bool force);

private:
    friend Layout<FragList>;

    static int distance(std::uint16_t from, std::uint16_t to) {
        return static_cast<std::int16_t>(to - from);
    }

    bool has_ready() const { return ready_end_ != &ready_; }

    Element* pop_ready() {
        Element* const element = ready_;
        ready_ = element->next_;
        if (ready_end_ == &element->next_) {
            ready_end_ = &ready_;
        }
        --count_;
        return element;
    }

    void push_ready(Element& element) {
        *ready_end_ = &element;
        ready_end_ = &element.next_;
    }

    Element*& block_of(std::uint16_t number);
    std::uint32_t stored_from(std::uint16_t number) const;
    bool is_stored(std::uint16_t number) const { return (stored_from(number) & 1) != 0; }
    std::uint16_t first_stored_after(std::uint16_t number) const;
    std::uint16_t end_of_run(std::uint16_t first) const;
    bool advance_within_block();
    static void remove_block(Element*& link);

    Element* root_ = nullptr;
    Element** no_runs_ = &root_;  // Stock sees an empty queue while this points at `root_`.
    Element* ready_ = nullptr;    // Not null-terminated.
    Element** ready_end_ = &ready_;
    std::uint16_t head_;
    unsigned count_ = 0;
    unsigned run_count_ = 0;
    int max_holes_;
};

}  // namespace ucshim

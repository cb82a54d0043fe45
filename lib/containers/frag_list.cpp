#include "containers/frag_list.hpp"

#include "base/log.hpp"

namespace ucshim {
namespace {

/// Fibonacci hashing, which keeps the treap shallow for any regular pattern of loss.
std::uint16_t priority_of(std::uint16_t number) {
    return static_cast<std::uint16_t>(number * 40503U);
}

}  // namespace

/// Where a number falls in the treap. Each member is the link that points at a run.
struct FragList::Gap {
    Element** before;  ///< The last run that starts at or before the number, if any.
    Element** after;   ///< The first run that starts after it, if any.
    Element** place;   ///< Where a new run of this number would belong by its priority.
};

FragList::Order FragList::insert_slow(Element& element, std::uint16_t number) {
    const int ahead = distance(head_, number);
    if (ahead == 1) {
        return insert_next(element, number);
    }
    if (ahead <= 0) {
        return Order::duplicate;
    }
    if (max_holes_ == no_holes) {
        return Order::fail;
    }

    const Gap gap = locate(number);
    const int past_before = gap.before != nullptr ? distance((*gap.before)->last_, number) : 2;
    if (past_before <= 0) {
        return Order::duplicate;
    }
    const bool joins_before = past_before == 1;
    const bool joins_after = gap.after != nullptr && distance(number, (*gap.after)->first_) == 1;

    if (joins_before && joins_after) {
        merge_runs(gap, element);
    } else if (joins_before) {
        append_to_run(gap.before, element);
    } else if (joins_after) {
        prepend_to_run(**gap.after, element);
    } else {
        start_run(element, number, gap.place);
    }
    ++count_;
    return Order::slow;
}

FragList::Order FragList::insert_next(Element& element, std::uint16_t number) {
    const int to_run = root_ != nullptr ? distance(number, (*earliest_run())->first_) : 2;
    if (to_run <= 0) {
        return Order::duplicate;
    }
    ++head_;
    if (has_ready()) {
        push_ready(element, element);
        ++count_;
        return Order::ready;
    }
    return to_run == 1 ? Order::first : Order::fast;
}

FragList::Element* FragList::pull_run(bool force) {
    Element** const link = earliest_run();
    Element& run = **link;
    if (!force && distance(head_, run.first_) != 1) {
        return nullptr;
    }
    *link = run.children_[later];
    no_runs_ = root_ == nullptr ? &root_ : nullptr;
    head_ = run.last_;
    --run_count_;
    --count_;

    Element* const first = run.next_;
    if (first != &run) {
        push_ready(*first->next_, run);
    }
    return first;
}

void FragList::log_runs() const {
    log::debug("fragment list at {}: {} elements, {} runs", head_, count_, run_count_);
    for_each_run([](std::uint16_t first, std::uint16_t last) {
        log::debug("  {} to {}", first, last);
        return true;
    });
}

void FragList::push_ready(Element& first, Element& last) {
    *ready_end_ = &first;
    ready_end_ = &last.next_;
}

FragList::Element** FragList::earliest_run() {
    Element** link = &root_;
    while ((*link)->children_[earlier] != nullptr) {
        link = &(*link)->children_[earlier];
    }
    return link;
}

// The direction at each level is a coin toss, so the loop is written to need no branch on it.
FragList::Gap FragList::locate(std::uint16_t number) {
    const std::uint16_t priority = priority_of(number);
    std::array<Element**, 2> last_turn{};
    Element** place = &root_;
    for (Element** link = &root_; *link != nullptr;) {
        Element& run = **link;
        const bool side = distance(run.first_, number) >= 0;
        last_turn[side] = link;
        link = &run.children_[side];
        place = run.priority_ > priority ? link : place;
    }
    return {.before = last_turn[later], .after = last_turn[earlier], .place = place};
}

void FragList::start_run(Element& element, std::uint16_t number, Element** place) {
    element.next_ = &element;
    element.first_ = element.last_ = number;
    element.priority_ = priority_of(number);

    // The subtree that it displaces is split into its two children.
    std::array open{&element.children_[earlier], &element.children_[later]};
    for (Element* run = *place; run != nullptr;) {
        const bool side = distance(number, run->first_) > 0;
        *open[side] = run;
        open[side] = &run->children_[!side];
        run = run->children_[!side];
    }
    *open[earlier] = *open[later] = nullptr;
    *place = &element;
    no_runs_ = nullptr;
    ++run_count_;
}

void FragList::append_to_run(Element** run, Element& element) {
    element = **run;
    ++element.last_;
    (*run)->next_ = &element;
    *run = &element;
}

void FragList::prepend_to_run(Element& run, Element& element) {
    element.next_ = run.next_;
    run.next_ = &element;
    --run.first_;
}

void FragList::merge_runs(const Gap& gap, Element& element) {
    Element& before = **gap.before;
    Element& after = **gap.after;
    element.next_ = after.next_;
    after.next_ = before.next_;
    before.next_ = &element;
    after.first_ = before.first_;
    --run_count_;

    // One neighbour descends from the other and has no child facing the gap. Its position goes,
    // and `after`, which now ends the whole run, keeps or takes the higher one.
    if (before.children_[later] == nullptr) {
        *gap.before = before.children_[earlier];
    } else {
        *gap.after = after.children_[later];
        after.children_ = before.children_;
        after.priority_ = before.priority_;
        *gap.before = &after;
    }
}

}  // namespace ucshim

#pragma once

#include <cstddef>
#include <cstdio>

#include "containers/layout.hpp"
#include "containers/ring.hpp"

namespace ucshim {

/// Serves groups of waiting elements round-robin, and each group in FIFO order. Nothing is
/// allocated.
///
///     Arbiter <-> first of A <-> first of B <-> (Arbiter)       the round-robin ring
///                   |               |
///                   v               v
///     A.last ->   last of A       ...                           a ring per group
///
/// Stock's inline code has the layout compiled in. It expects that an empty arbiter links to
/// itself, an empty group has no last element, an unqueued element has no group, and a group's only
/// element links to itself.
class Arbiter {
public:
    class Group;

    /// A callback's verdict on the element that it was shown.
    enum class Result {
        remove_element,    ///< Done with; it may already be freed.
        next_group,        ///< Keep it, and come back after the other groups.
        deschedule_group,  ///< Keep it, and wait for the group to be scheduled again.
        reschedule_group,  ///< Keep it, and come back in the next dispatch.
        stop,              ///< Keep it, and return; the next dispatch starts here.
    };

    class Element {
    public:
        Element() = default;
        Element(const Element&) = delete;
        Element& operator=(const Element&) = delete;

        /// False while a callback is looking at it.
        bool is_queued() const { return group_ != nullptr; }

        /// Whether it is alone in its group, or was when the callback began.
        bool is_only() const { return next_ == this; }

    private:
        friend Arbiter;
        friend Group;
        friend Layout<Arbiter>;

        RingLink turn_;  // Meaningful in a group's first element only.
        Element* next_ = nullptr;
        Group* group_ = nullptr;
    };

    class Group {
    public:
        Group() = default;
        Group(const Group&) = delete;
        Group& operator=(const Group&) = delete;

        bool empty() const { return last_ == nullptr; }
        bool is_scheduled() const { return !empty() && first().turn_.attached(); }

        /// Takes linear time.
        std::size_t size() const {
            std::size_t count = 0;
            for_each([&](const Element&) { ++count; });
            return count;
        }

        /// Does not schedule the group.
        void push_back(Element& element) {
            if (empty()) {
                element.turn_.mark_detached();
                element.next_ = &element;
            } else {
                Element& last = *last_;
                element.next_ = last.next_;
                last.next_ = &element;
            }
            element.group_ = this;
            last_ = &element;
        }

        /// The group keeps its turn. Not for the group that a callback is being shown.
        void push_front(Element& element) {
            Element* const last = last_;
            push_back(element);
            if (last != nullptr) {
                last_ = last;
                hand_over_turn(*element.next_, element);
            }
        }

        template <class Visit>
        void for_each(Visit&& visit) const {
            for (const Element* element = last_; element != nullptr;) {
                element = element->next_;
                visit(*element);
                element = element == last_ ? nullptr : element;
            }
        }

    private:
        friend Arbiter;

        Element& first() const { return *last_->next_; }

        /// Leaves `leaving` untouched, so that a callback can still tell whether it was alone.
        void replace_first(const Element& leaving, Element& entering) {
            if (last_ == &leaving) {
                last_ = &entering;
            } else {
                entering.next_ = leaving.next_;
            }
            last_->next_ = &entering;
        }

        Element* last_ = nullptr;
    };

    Arbiter() { turns_.start_ring(); }
    Arbiter(const Arbiter&) = delete;
    Arbiter& operator=(const Arbiter&) = delete;

    bool empty() const { return turns_.alone(); }

    bool has_none_but(const Group& group) const {
        return empty() || (turns_.next == turns_.prev && owner(*turns_.next).group_ == &group);
    }

    /// Schedules the group last, unless it is empty or already on some arbiter.
    void schedule(Group& group) {
        if (!group.empty() && !group.is_scheduled()) [[likely]] {
            group.first().turn_.attach_before(turns_);
        }
    }

    static void deschedule(Group& group) {
        if (group.is_scheduled()) {
            group.first().turn_.detach();
        }
    }

    /// Shows `callback` up to `per_group` elements of each group in turn, until no group is
    /// scheduled or it says stop.
    ///
    /// The callback may do anything to other groups. It may append to the current one, which must
    /// outlive the call, and schedule it on any arbiter; that holds after `remove_element` and
    /// `deschedule_group`, and the other results override it. It must not throw.
    template <class Callback>
    void dispatch(unsigned per_group, Callback&& callback);

    /// Shows `callback` each element of the group in order, and drops those for which it says
    /// `remove_element`. The group keeps its turn unless it empties. The callback must not push to
    /// or schedule this group.
    template <class Callback>
    static void purge(Group& group, Callback&& callback);

    /// Prints the first scheduled groups in order of turn, a line each.
    void print(std::FILE* stream) const;

private:
    static Element& owner(RingLink& turn) { return reinterpret_cast<Element&>(turn); }

    static void hand_over_turn(Element& from, Element& to) {
        if (from.turn_.attached()) {
            to.turn_.replace(from.turn_);
            from.turn_.mark_detached();
        } else {
            to.turn_.mark_detached();
        }
    }

    static void cancel_turn(Element& element) {
        if (element.turn_.attached()) [[unlikely]] {
            element.turn_.detach();
        }
    }

    template <class Callback>
    bool serve_next(unsigned per_group, Element& stand_in, Arbiter& parked, Callback& callback);
    void keep(Element& element, Result result, Element& stand_in, Arbiter& parked);
    void append(Arbiter& other);

    RingLink turns_;
};

template <class Callback>
void Arbiter::dispatch(unsigned per_group, Callback&& callback) {
    // The callback may free its element, so this one holds the place in the group meanwhile.
    Element stand_in;
    Arbiter parked;
    while (!empty() && serve_next(per_group, stand_in, parked, callback)) {
    }
    append(parked);
}

/// One group's turn. Returns whether the dispatch goes on.
///
/// Each step reads all that it needs before it writes: where speculative store bypass is off, a
/// load waits for the addresses of all the stores before it.
template <class Callback>
bool Arbiter::serve_next(unsigned per_group, Element& stand_in, Arbiter& parked,
                         Callback& callback) {
    Element* element = &owner(*turns_.next);
    RingLink& following = *element->turn_.next;
    Group& group = *element->group_;
    Element* second = element->next_;
    Element* last = group.last_;

    RingLink::join(turns_, following);
    stand_in.group_ = &group;
    for (unsigned quota = per_group;; quota = quota > 1 ? quota - 1 : per_group) {
        element->group_ = nullptr;
        if (second == element) {
            group.last_ = stand_in.next_ = &stand_in;
        } else {
            stand_in.next_ = second;
            last->next_ = &stand_in;
        }

        const Result result = callback(group, *element);
        if (result != Result::remove_element) [[unlikely]] {
            keep(*element, result, stand_in, parked);
            return result != Result::stop;
        }

        element = stand_in.next_;
        if (element == &stand_in) {
            cancel_turn(stand_in);
            group.last_ = nullptr;
            return true;
        }
        last = group.last_;
        RingLink& last_turn = *turns_.prev;
        if (stand_in.turn_.attached()) [[unlikely]] {
            last->next_ = element;
            hand_over_turn(stand_in, *element);
            return true;
        }
        // With no other group waiting, its next turn simply follows on.
        if (quota <= 1 && &last_turn != &turns_) {
            last->next_ = element;
            element->turn_.attach_between(last_turn, turns_);
            return true;
        }
        second = element == last ? element : element->next_;
        last->next_ = element;
    }
}

inline void Arbiter::keep(Element& element, Result result, Element& stand_in, Arbiter& parked) {
    element.group_ = stand_in.group_;
    element.group_->replace_first(stand_in, element);
    switch (result) {
    case Result::next_group:
        cancel_turn(stand_in);
        return element.turn_.attach_before(turns_);
    case Result::reschedule_group:
        cancel_turn(stand_in);
        return element.turn_.attach_before(parked.turns_);
    case Result::stop:
        cancel_turn(stand_in);
        return element.turn_.attach_after(turns_);
    default:
        return hand_over_turn(stand_in, element);
    }
}

inline void Arbiter::append(Arbiter& other) {
    if (!other.empty()) {
        RingLink::join(*turns_.prev, *other.turns_.next);
        RingLink::join(*other.turns_.prev, turns_);
    }
}

template <class Callback>
void Arbiter::purge(Group& group, Callback&& callback) {
    if (group.empty()) {
        return;
    }
    Element turn_holder;
    hand_over_turn(group.first(), turn_holder);

    // Relink after each removal: stock's callbacks test whether their element is the only one.
    Element* before = group.last_;
    for (bool is_last = false; !is_last;) {
        Element& element = *before->next_;
        Element* const after = element.next_;
        is_last = &element == group.last_;
        element.group_ = nullptr;
        if (turn_holder.turn_.attached()) {
            group.first().turn_.start_ring();  // The callback still sees the group as scheduled.
        } else {
            group.first().turn_.mark_detached();
        }

        if (callback(group, element) != Result::remove_element) {
            element.group_ = &group;
            before = &element;
        } else if (before == &element) {
            group.last_ = nullptr;
            return cancel_turn(turn_holder);
        } else {
            before->next_ = after;
            group.last_ = is_last ? before : group.last_;
        }
    }
    hand_over_turn(turn_holder, group.first());
}

}  // namespace ucshim

#pragma once

namespace ucshim {

/// A link of a circular, doubly linked list, laid out like UCS's. It is detached while `next` is
/// null, and `prev` then means nothing.
struct RingLink {
    RingLink* prev = nullptr;
    RingLink* next = nullptr;

    bool attached() const { return next != nullptr; }
    bool alone() const { return next == this; }

    void start_ring() { prev = next = this; }
    void mark_detached() { next = nullptr; }

    void attach_before(RingLink& other) { attach_between(*other.prev, other); }
    void attach_after(RingLink& other) { attach_between(other, *other.next); }

    /// Takes the position of `other`, whose own fields are left stale.
    void replace(const RingLink& other) { attach_between(*other.prev, *other.next); }

    void detach() {
        join(*prev, *next);
        mark_detached();
    }

    static void join(RingLink& left, RingLink& right) {
        left.next = &right;
        right.prev = &left;
    }

    void attach_between(RingLink& left, RingLink& right) {
        join(left, *this);
        join(*this, right);
    }
};

}  // namespace ucshim

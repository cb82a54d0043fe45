// What the C ABI and the memory allow: just enough of an arbiter and a matcher to get through
// bench_containers. Neither is fit for use.

#include <ucs/datastruct/arbiter.h>
#include <ucs/datastruct/conn_match.h>

#include <cstdint>
#include <utility>
#include <vector>

// Turns are linked one way, so no group can be descheduled. A callback's result is ignored, and
// it may touch no group.

void ucs_arbiter_init(ucs_arbiter_t* arbiter) {
    arbiter->list.prev = &arbiter->list;
}

void ucs_arbiter_group_init(ucs_arbiter_group_t* group) {
    group->tail = nullptr;
}

void ucs_arbiter_group_push_elem_always(ucs_arbiter_group_t* group, ucs_arbiter_elem_t* elem) {
    ucs_arbiter_elem_t* const last = std::exchange(group->tail, elem);
    elem->next = last != nullptr ? std::exchange(last->next, elem) : elem;
    elem->group = group;
}

namespace {

void append(ucs_arbiter_t* arbiter, ucs_arbiter_elem_t* first) {
    std::exchange(arbiter->list.prev, &first->list)->next = &first->list;
}

}  // namespace

void ucs_arbiter_group_schedule_nonempty(ucs_arbiter_t* arbiter, ucs_arbiter_group_t* group) {
    append(arbiter, group->tail->next);
}

void ucs_arbiter_dispatch_nonempty(ucs_arbiter_t* arbiter, unsigned /*per_group*/,
                                   ucs_arbiter_callback_t cb, void* cb_arg) {
    for (const ucs_list_link_t* served = &arbiter->list; served != arbiter->list.prev;) {
        auto* const elem = reinterpret_cast<ucs_arbiter_elem_t*>(served->next);
        ucs_arbiter_group_t* const group = std::exchange(elem->group, nullptr);
        if (group->tail == elem) {
            group->tail = nullptr;
        } else {
            group->tail->next = elem->next;
            append(arbiter, elem->next);
        }
        cb(arbiter, group, elem, cb_arg);
        served = &elem->list;
    }
    arbiter->list.prev = &arbiter->list;
}

// A peer is one slot, found by a multiplication and told from others by one word of its address.
// It holds one connection at most, and the table never grows.

namespace {

struct Slot {
    std::uint64_t key;
    ucs_conn_sn_t counter;
    ucs_conn_match_elem_t* waiting;
};

constexpr unsigned slot_bits = 18;
std::vector<Slot> slots;

Slot& slot_of(const void* address) {
    const std::uint64_t key = static_cast<const std::uint64_t*>(address)[1];
    std::size_t index = key * 0x9e3779b97f4a7c15 >> (64 - slot_bits);
    while (slots[index].key != key && slots[index].key != 0) {
        index = (index + 1) % (1 << slot_bits);
    }
    slots[index].key = key;
    return slots[index];
}

}  // namespace

void ucs_conn_match_init(ucs_conn_match_ctx_t*, size_t, ucs_conn_sn_t,
                         const ucs_conn_match_ops_t*) {
    slots.assign(1 << slot_bits, {});
}

void ucs_conn_match_cleanup(ucs_conn_match_ctx_t*) {}

ucs_conn_sn_t ucs_conn_match_get_next_sn(ucs_conn_match_ctx_t*, const void* address) {
    return slot_of(address).counter++;
}

int ucs_conn_match_insert(ucs_conn_match_ctx_t*, const void* address, ucs_conn_sn_t,
                          ucs_conn_match_elem_t* elem, ucs_conn_match_queue_type_t) {
    slot_of(address).waiting = elem;
    return 1;
}

ucs_conn_match_elem_t* ucs_conn_match_get_elem(ucs_conn_match_ctx_t*, const void* address,
                                               ucs_conn_sn_t, ucs_conn_match_queue_type_t, int) {
    return std::exchange(slot_of(address).waiting, nullptr);
}

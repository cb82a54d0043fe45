// What the C ABI's calls alone cost bench_containers. It queues nothing: it counts the first
// round's pushes, and each dispatch calls back that many times.

#include <ucs/datastruct/arbiter.h>

namespace {

bool is_counting = false;
unsigned elements = 0;

}  // namespace

void ucs_arbiter_init(ucs_arbiter_t*) {
    is_counting = true;
    elements = 0;
}

void ucs_arbiter_group_init(ucs_arbiter_group_t*) {}

void ucs_arbiter_group_push_elem_always(ucs_arbiter_group_t*, ucs_arbiter_elem_t*) {
    if (is_counting) [[unlikely]] {
        ++elements;
    }
}

void ucs_arbiter_group_schedule_nonempty(ucs_arbiter_t*, ucs_arbiter_group_t*) {}

void ucs_arbiter_dispatch_nonempty(ucs_arbiter_t* arbiter, unsigned /*per_group*/,
                                   ucs_arbiter_callback_t cb, void* cb_arg) {
    is_counting = false;
    for (unsigned left = elements; left != 0; --left) {
        cb(arbiter, nullptr, nullptr, cb_arg);
    }
}

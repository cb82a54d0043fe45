// ucs_frag_list_*, whether or not stock UCX was built with statistics, and passes `force`.

// Selects the longer struct and signature. What they add is used only if stock UCX has it too.
#define ENABLE_STATS 1

#include "containers/frag_list.hpp"

#include <ucs/datastruct/frag_list.h>

#include "containers.hpp"

using namespace ucshim;
using namespace ucshim::abi;

namespace {

using Order = FragList::Order;
static_assert(same_value(Order::fast, UCS_FRAG_LIST_INSERT_FAST) &&
              same_value(Order::first, UCS_FRAG_LIST_INSERT_FIRST) &&
              same_value(Order::slow, UCS_FRAG_LIST_INSERT_SLOW) &&
              same_value(Order::duplicate, UCS_FRAG_LIST_INSERT_DUP) &&
              same_value(Order::ready, UCS_FRAG_LIST_INSERT_READY) &&
              same_value(Order::fail, UCS_FRAG_LIST_INSERT_FAIL));

FragList& ours(ucs_frag_list_t* list) {
    return object_in<FragList>(list);
}

FragList::Element& ours(ucs_frag_list_elem_t* elem) {
    return object_in<FragList::Element>(elem);
}

ucs_frag_list_elem_t* theirs(FragList::Element* element) {
    return reinterpret_cast<ucs_frag_list_elem_t*>(element);
}

ucs_frag_list_ooo_type_t theirs(Order order) {
    return static_cast<ucs_frag_list_ooo_type_t>(order);
}

/// Callers built for an older UCX leave garbage where the argument would be.
bool callers_pass_force() {
    const stock::Ucx& ucx = stock::current();
    return ucx.release.passes_force || ucx.support == stock::Support::absent;
}

}  // namespace

template <>
struct ucshim::Layout<FragList> {
    static_assert(offsetof(FragList, no_runs_) == offsetof(ucs_frag_list_t, list.ptail));
    static_assert(offsetof(FragList, ready_) == offsetof(ucs_frag_list_t, ready_list.head));
    static_assert(offsetof(FragList, ready_end_) == offsetof(ucs_frag_list_t, ready_list.ptail));
    static_assert(offsetof(FragList, head_) == offsetof(ucs_frag_list_t, head_sn));
    static_assert(offsetof(FragList, count_) == offsetof(ucs_frag_list_t, elem_count));
    static_assert(offsetof(FragList, run_count_) == offsetof(ucs_frag_list_t, list_count));
    static_assert(sizeof(FragList) == offsetof(ucs_frag_list_t, stats));
    static_assert(offsetof(FragList::Element, next_) == offsetof(ucs_frag_list_elem_t, list));
};

extern "C" {

ucs_status_t ucs_frag_list_init(ucs_frag_list_sn_t initial_sn, ucs_frag_list_t* frag_list,
                                int max_holes, ucs_stats_node* stats_parent) {
    UCSHIM_OURS_OR_STOCK(containers, ucs_frag_list_init, initial_sn, frag_list, max_holes,
                         stats_parent);
    if (stock::current().has_stats) {
        frag_list->stats = nullptr;
        frag_list->prev_sn = initial_sn;
    }
    return ucshim_frag_list_init(initial_sn, frag_list, max_holes);
}

ucs_status_t ucshim_frag_list_init(ucs_frag_list_sn_t initial_sn, ucs_frag_list_t* frag_list,
                                   int max_holes) {
    // An empty list is the same in stock's hands, so this also suits an unsupported UCX.
    new (frag_list) FragList(initial_sn, max_holes);
    return UCS_OK;
}

void ucs_frag_list_cleanup(ucs_frag_list_t* head) {
    UCSHIM_OURS_OR_STOCK(containers, ucs_frag_list_cleanup, head);
    if (!ours(head).empty()) {
        log::warn("{}: {} elements were never pulled", __func__, ours(head).size());
    }
}

ucs_frag_list_ooo_type_t ucs_frag_list_insert_slow(ucs_frag_list_t* head,
                                                   ucs_frag_list_elem_t* elem,
                                                   ucs_frag_list_sn_t sn) {
    UCSHIM_OURS_OR_STOCK(containers, ucs_frag_list_insert_slow, head, elem, sn);
    return theirs(ours(head).insert_slow(ours(elem), sn));
}

// Upstream exports this one without declaring it.
ucs_frag_list_ooo_type_t ucs_frag_list_insert_head(ucs_frag_list_t* head,
                                                   ucs_frag_list_elem_t* elem,
                                                   ucs_frag_list_sn_t sn) {
    UCSHIM_OURS_OR_STOCK(containers, ucs_frag_list_insert_head, head, elem, sn);
    return theirs(ours(head).insert_next(ours(elem), sn));
}

ucs_frag_list_elem_t* ucs_frag_list_pull_slow(ucs_frag_list_t* head, int force) {
    UCSHIM_OURS_OR_STOCK(containers, ucs_frag_list_pull_slow, head, force);
    return theirs(ours(head).pull_run(callers_pass_force() && force != 0));
}

[[gnu::alias("ucs_frag_list_insert_slow")]] static decltype(ucs_frag_list_insert_slow) own_insert;

ucs_frag_list_elem_t* ucshim_frag_list_pull_slow(ucs_frag_list_t* head, int force) {
    // In a program linked with libucs in front of us, it is stock that has filled the list.
    decltype(&own_insert) volatile bound_insert = ucs_frag_list_insert_slow;
    if (stock::passes_through() || bound_insert != own_insert) [[unlikely]] {
        return ucs_frag_list_pull_slow(head, force);
    }
    return theirs(ours(head).pull_run(force != 0));
}

void ucs_frag_list_dump(ucs_frag_list_t* head, int how) {
    UCSHIM_OURS_OR_STOCK(containers, ucs_frag_list_dump, head, how);
    if (how == 1) {
        ours(head).log_runs();
    }
}

}  // extern "C"

// ucs_arbiter_*. Only a group's first 8 bytes are touched, which every flavour of UCX has.

#include "containers/arbiter.hpp"

#include <ucs/datastruct/arbiter.h>

#include "containers.hpp"

using namespace ucshim;
using namespace ucshim::abi;

namespace {

using Result = Arbiter::Result;
static_assert(same_value(Result::remove_element, UCS_ARBITER_CB_RESULT_REMOVE_ELEM) &&
              same_value(Result::next_group, UCS_ARBITER_CB_RESULT_NEXT_GROUP) &&
              same_value(Result::deschedule_group, UCS_ARBITER_CB_RESULT_DESCHED_GROUP) &&
              same_value(Result::reschedule_group, UCS_ARBITER_CB_RESULT_RESCHED_GROUP) &&
              same_value(Result::stop, UCS_ARBITER_CB_RESULT_STOP));

Arbiter& ours(ucs_arbiter_t* arbiter) {
    return object_in<Arbiter>(arbiter);
}

Arbiter::Group& ours(ucs_arbiter_group_t* group) {
    return object_in<Arbiter::Group>(group);
}

Arbiter::Element& ours(ucs_arbiter_elem_t* elem) {
    return object_in<Arbiter::Element>(elem);
}

auto ours(ucs_arbiter_callback_t callback, ucs_arbiter_t* arbiter, void* argument) {
    return [=](Arbiter::Group& group, Arbiter::Element& element) {
        return static_cast<Result>(callback(arbiter, reinterpret_cast<ucs_arbiter_group_t*>(&group),
                                            reinterpret_cast<ucs_arbiter_elem_t*>(&element),
                                            argument));
    };
}

}  // namespace

template <>
struct ucshim::Layout<Arbiter> {
    static_assert(offsetof(Arbiter::Element, turn_) == offsetof(ucs_arbiter_elem_t, list));
    static_assert(offsetof(Arbiter::Element, next_) == offsetof(ucs_arbiter_elem_t, next));
    static_assert(offsetof(Arbiter::Element, group_) == offsetof(ucs_arbiter_elem_t, group));
    static_assert(offsetof(RingLink, next) == offsetof(ucs_list_link_t, next));
};

extern "C" {

void ucs_arbiter_init(ucs_arbiter_t* arbiter) {
    UCSHIM_OURS_OR_STOCK(containers, ucs_arbiter_init, arbiter);
    new (arbiter) Arbiter;
}

void ucs_arbiter_cleanup(ucs_arbiter_t* arbiter) {
    UCSHIM_OURS_OR_STOCK(containers, ucs_arbiter_cleanup, arbiter);
    require(ours(arbiter).empty(), __func__, "a group is still scheduled");
}

void ucs_arbiter_group_init(ucs_arbiter_group_t* group) {
    UCSHIM_OURS_OR_STOCK(containers, ucs_arbiter_group_init, group);
    new (group) Arbiter::Group;
}

void ucs_arbiter_group_cleanup(ucs_arbiter_group_t* group) {
    UCSHIM_OURS_OR_STOCK(containers, ucs_arbiter_group_cleanup, group);
    require(ours(group).empty(), __func__, "an element is still queued");
}

int ucs_arbiter_group_is_scheduled(ucs_arbiter_group_t* group) {
    UCSHIM_OURS_OR_STOCK(containers, ucs_arbiter_group_is_scheduled, group);
    return ours(group).is_scheduled();
}

size_t ucs_arbiter_group_num_elems(ucs_arbiter_group_t* group) {
    UCSHIM_OURS_OR_STOCK(containers, ucs_arbiter_group_num_elems, group);
    return ours(group).size();
}

void ucs_arbiter_group_push_elem_always(ucs_arbiter_group_t* group, ucs_arbiter_elem_t* elem) {
    UCSHIM_OURS_OR_STOCK(containers, ucs_arbiter_group_push_elem_always, group, elem);
    ours(group).push_back(ours(elem));
}

void ucs_arbiter_group_push_head_elem_always(ucs_arbiter_group_t* group, ucs_arbiter_elem_t* elem) {
    UCSHIM_OURS_OR_STOCK(containers, ucs_arbiter_group_push_head_elem_always, group, elem);
    ours(group).push_front(ours(elem));
}

void ucs_arbiter_group_schedule_nonempty(ucs_arbiter_t* arbiter, ucs_arbiter_group_t* group) {
    UCSHIM_OURS_OR_STOCK(containers, ucs_arbiter_group_schedule_nonempty, arbiter, group);
    ours(arbiter).schedule(ours(group));
}

void ucs_arbiter_group_desched_nonempty(ucs_arbiter_t* arbiter, ucs_arbiter_group_t* group) {
    UCSHIM_OURS_OR_STOCK(containers, ucs_arbiter_group_desched_nonempty, arbiter, group);
    Arbiter::deschedule(ours(group));
}

void ucs_arbiter_dispatch_nonempty(ucs_arbiter_t* arbiter, unsigned per_group,
                                   ucs_arbiter_callback_t cb, void* cb_arg) {
    UCSHIM_OURS_OR_STOCK(containers, ucs_arbiter_dispatch_nonempty, arbiter, per_group, cb, cb_arg);
    ours(arbiter).dispatch(per_group, ours(cb, arbiter, cb_arg));
}

void ucs_arbiter_group_purge(ucs_arbiter_t* arbiter, ucs_arbiter_group_t* group,
                             ucs_arbiter_callback_t cb, void* cb_arg) {
    UCSHIM_OURS_OR_STOCK(containers, ucs_arbiter_group_purge, arbiter, group, cb, cb_arg);
    Arbiter::purge(ours(group), ours(cb, arbiter, cb_arg));
}

void ucs_arbiter_dump(ucs_arbiter_t* arbiter, FILE* stream) {
    UCSHIM_OURS_OR_STOCK(containers, ucs_arbiter_dump, arbiter, stream);
    ours(arbiter).print(stream);
}

}  // extern "C"

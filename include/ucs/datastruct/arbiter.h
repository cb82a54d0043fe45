/**
 * The arbiter serves groups of waiting elements round-robin, and each group in FIFO order.
 * All three objects are embedded in the caller's own. Nothing here allocates or locks.
 */
#ifndef UCS_ARBITER_H_
#define UCS_ARBITER_H_

#include <stddef.h>
#include <stdio.h>
#include <ucs/datastruct/list.h>
#include <ucs/sys/compiler_def.h>

BEGIN_C_DECLS

typedef struct ucs_arbiter ucs_arbiter_t;
typedef struct ucs_arbiter_group ucs_arbiter_group_t;
typedef struct ucs_arbiter_elem ucs_arbiter_elem_t;

/** A callback's verdict. All but the first keep the element. */
typedef enum {
    UCS_ARBITER_CB_RESULT_REMOVE_ELEM,   /**< Done with; it may already be freed. */
    UCS_ARBITER_CB_RESULT_NEXT_GROUP,    /**< Come back after the other groups. */
    UCS_ARBITER_CB_RESULT_DESCHED_GROUP, /**< Wait for the group to be scheduled again. */
    UCS_ARBITER_CB_RESULT_RESCHED_GROUP, /**< Come back in the next dispatch. */
    UCS_ARBITER_CB_RESULT_STOP           /**< Return; the next dispatch starts here. */
} ucs_arbiter_cb_result_t;

typedef ucs_arbiter_cb_result_t (*ucs_arbiter_callback_t)(ucs_arbiter_t* arbiter,
                                                          ucs_arbiter_group_t* group,
                                                          ucs_arbiter_elem_t* elem, void* arg);

struct ucs_arbiter {
    ucs_list_link_t list;
};

struct ucs_arbiter_group {
    ucs_arbiter_elem_t* tail; /**< NULL while the group is empty. */
#ifdef ENABLE_ASSERT
    int guard; /**< Unused, like the next: they keep the size of an assert build of UCX. */
    ucs_arbiter_t* arbiter;
#endif
};

struct ucs_arbiter_elem {
    ucs_list_link_t list;
    ucs_arbiter_elem_t* next;   /**< The group's elements form a ring. */
    ucs_arbiter_group_t* group; /**< NULL unless queued. */
};

void ucs_arbiter_init(ucs_arbiter_t* arbiter);

/** Aborts if a group is still scheduled. */
void ucs_arbiter_cleanup(ucs_arbiter_t* arbiter);

void ucs_arbiter_group_init(ucs_arbiter_group_t* group);

/** Aborts if an element is still queued. */
void ucs_arbiter_group_cleanup(ucs_arbiter_group_t* group);

int ucs_arbiter_group_is_scheduled(ucs_arbiter_group_t* group);

/** Takes linear time. */
size_t ucs_arbiter_group_num_elems(ucs_arbiter_group_t* group);

/**
 * Shows `cb` each element of the group in order, and drops those for which it returns
 * REMOVE_ELEM. The group keeps its turn unless it empties. `cb` must not push to or schedule it.
 */
void ucs_arbiter_group_purge(ucs_arbiter_t* arbiter, ucs_arbiter_group_t* group,
                             ucs_arbiter_callback_t cb, void* cb_arg);

/** Prints the first 101 scheduled groups. */
void ucs_arbiter_dump(ucs_arbiter_t* arbiter, FILE* stream);

/* The unchecked halves of the inline functions below. */
void ucs_arbiter_group_push_elem_always(ucs_arbiter_group_t* group, ucs_arbiter_elem_t* elem);
void ucs_arbiter_group_push_head_elem_always(ucs_arbiter_group_t* group, ucs_arbiter_elem_t* elem);
void ucs_arbiter_group_schedule_nonempty(ucs_arbiter_t* arbiter, ucs_arbiter_group_t* group);
void ucs_arbiter_group_desched_nonempty(ucs_arbiter_t* arbiter, ucs_arbiter_group_t* group);
void ucs_arbiter_dispatch_nonempty(ucs_arbiter_t* arbiter, unsigned per_group,
                                   ucs_arbiter_callback_t cb, void* cb_arg);

static inline void ucs_arbiter_elem_init(ucs_arbiter_elem_t* elem) {
    elem->group = NULL;
}

/** Whether the element is queued in a group; false while a callback is looking at it. */
static inline int ucs_arbiter_elem_is_scheduled(ucs_arbiter_elem_t* elem) {
    return elem->group != NULL;
}

/** Whether the element is alone in its group, or was when the callback began. */
static inline int ucs_arbiter_elem_is_only(ucs_arbiter_elem_t* elem) {
    return elem->next == elem;
}

static inline int ucs_arbiter_is_empty(ucs_arbiter_t* arbiter) {
    return ucs_list_is_empty(&arbiter->list);
}

static inline ucs_arbiter_elem_t* ucs_arbiter_group_tail(ucs_arbiter_group_t* group) {
    return group->tail;
}

static inline int ucs_arbiter_group_is_empty(ucs_arbiter_group_t* group) {
    return group->tail == NULL;
}

/** Appends the element, unless it is queued already. Does not schedule the group. */
static inline void ucs_arbiter_group_push_elem(ucs_arbiter_group_t* group,
                                               ucs_arbiter_elem_t* elem) {
    if (!ucs_arbiter_elem_is_scheduled(elem)) {
        ucs_arbiter_group_push_elem_always(group, elem);
    }
}

/** Prepends the element, unless it is queued already. The group keeps its turn. */
static inline void ucs_arbiter_group_push_head_elem(ucs_arbiter_group_t* group,
                                                    ucs_arbiter_elem_t* elem) {
    if (!ucs_arbiter_elem_is_scheduled(elem)) {
        ucs_arbiter_group_push_head_elem_always(group, elem);
    }
}

/** Schedules the group last, unless it is empty or already on some arbiter. */
static inline void ucs_arbiter_group_schedule(ucs_arbiter_t* arbiter, ucs_arbiter_group_t* group) {
    if (!ucs_arbiter_group_is_empty(group)) {
        ucs_arbiter_group_schedule_nonempty(arbiter, group);
    }
}

/** Deschedules the group, if it is scheduled. */
static inline void ucs_arbiter_group_desched(ucs_arbiter_t* arbiter, ucs_arbiter_group_t* group) {
    if (!ucs_arbiter_group_is_empty(group)) {
        ucs_arbiter_group_desched_nonempty(arbiter, group);
    }
}

/**
 * Shows `cb` up to `per_group` elements of each group in turn, until no group is scheduled or it
 * returns STOP.
 *
 * `cb` may do anything to other groups. It may append to the current one, which must outlive the
 * call, and schedule it on any arbiter; that holds after REMOVE_ELEM and DESCHED_GROUP, and the
 * other results override it.
 */
static inline void ucs_arbiter_dispatch(ucs_arbiter_t* arbiter, unsigned per_group,
                                        ucs_arbiter_callback_t cb, void* cb_arg) {
    if (!ucs_arbiter_is_empty(arbiter)) {
        ucs_arbiter_dispatch_nonempty(arbiter, per_group, cb, cb_arg);
    }
}

END_C_DECLS

#endif

/**
 * The fragment list puts elements with wrapping 16-bit numbers back in order.
 * Elements are embedded in the caller's own objects. Nothing here allocates or locks.
 */
#ifndef UCS_FRAG_LIST_H
#define UCS_FRAG_LIST_H

#include <stddef.h>
#include <stdint.h>
#include <ucs/datastruct/queue_types.h>
#include <ucs/sys/compiler_def.h>
#include <ucs/type/status.h>

BEGIN_C_DECLS

struct ucs_stats_node;

/** Where an inserted element falls in the sequence. Only SLOW and READY keep it. */
typedef enum {
    UCS_FRAG_LIST_INSERT_FAST,  /**< In order: deliver it. */
    UCS_FRAG_LIST_INSERT_FIRST, /**< In order, and it closes a gap: deliver it, then pull. */
    UCS_FRAG_LIST_INSERT_SLOW,  /**< Stored beyond a gap. */
    UCS_FRAG_LIST_INSERT_DUP,   /**< Old, or already stored. */
    UCS_FRAG_LIST_INSERT_READY, /**< In order, but stored behind others still to be pulled. */
    UCS_FRAG_LIST_INSERT_FAIL   /**< Beyond a gap, and this list keeps no holes. */
} ucs_frag_list_ooo_type_t;

typedef uint16_t ucs_frag_list_sn_t;

/** Compares two numbers across the wrap: up to 32767 ahead counts as greater. */
#define UCS_FRAG_LIST_SN_CMP(_a, _op, _b) ((int16_t)((_a) - (_b)) _op 0)
#define UCS_FRAG_LIST_NEXT_SN(_sn) ((ucs_frag_list_sn_t)((_sn) + 1))

/** Private to the list. */
typedef struct ucs_frag_list_head {
    ucs_queue_head_t list;
    ucs_frag_list_sn_t first_sn;
    ucs_frag_list_sn_t last_sn;
} ucs_frag_list_head_t;

typedef struct ucs_frag_list_elem_t {
    ucs_queue_elem_t list;
    ucs_frag_list_head_t head;
} ucs_frag_list_elem_t;

typedef struct ucs_frag_list {
    ucs_queue_head_t list;       /**< Runs beyond a gap. Only its emptiness may be tested. */
    ucs_queue_head_t ready_list; /**< In order, and still to be pulled. */
    ucs_frag_list_sn_t head_sn;  /**< The last number accepted in order. */
    unsigned elem_count;         /**< Elements in both. */
    unsigned list_count;         /**< Runs beyond a gap. */
    int max_holes;
#ifdef ENABLE_STATS
    struct ucs_stats_node* stats; /**< Always NULL: ucshim keeps no statistics for a list. */
    ucs_frag_list_sn_t prev_sn;
#endif
} ucs_frag_list_t;

/**
 * Makes an empty list that expects `initial_sn + 1`. With `max_holes` 0 it refuses elements that
 * arrive out of order; with -1 it keeps them all.
 */
#ifdef ENABLE_STATS
ucs_status_t ucs_frag_list_init(ucs_frag_list_sn_t initial_sn, ucs_frag_list_t* frag_list,
                                int max_holes, struct ucs_stats_node* stats_parent);
#else
ucs_status_t ucs_frag_list_init(ucs_frag_list_sn_t initial_sn, ucs_frag_list_t* frag_list,
                                int max_holes);
#endif

/** Warns if elements are left. */
void ucs_frag_list_cleanup(ucs_frag_list_t* head);

/** With `how` 1, logs the runs at the debug level. */
void ucs_frag_list_dump(ucs_frag_list_t* head, int how);

/* The out-of-line halves of the inline functions below. UCX 1.19 added `force`. */
ucs_frag_list_ooo_type_t ucs_frag_list_insert_slow(ucs_frag_list_t* head,
                                                   ucs_frag_list_elem_t* elem,
                                                   ucs_frag_list_sn_t sn);
ucs_frag_list_elem_t* ucs_frag_list_pull_slow(ucs_frag_list_t* head, int force);

/*
 * `ucs_frag_list_init` and `ucs_frag_list_pull_slow` assume that their caller was built like stock
 * UCX, which decides the list's size and whether `force` is there. Code built from this
 * header calls these two instead, and so behaves the same on every UCX.
 */
ucs_status_t ucshim_frag_list_init(ucs_frag_list_sn_t initial_sn, ucs_frag_list_t* frag_list,
                                   int max_holes);
ucs_frag_list_elem_t* ucshim_frag_list_pull_slow(ucs_frag_list_t* head, int force);

#ifndef ENABLE_STATS
#define ucs_frag_list_init(_sn, _list, _holes) ucshim_frag_list_init(_sn, _list, _holes)
#endif

static inline ucs_frag_list_sn_t ucs_frag_list_sn(ucs_frag_list_t* head) {
    return head->head_sn;
}

static inline void ucs_frag_list_sn_inc(ucs_frag_list_t* head) {
    ++head->head_sn;
}

static inline unsigned ucs_frag_list_count(ucs_frag_list_t* head) {
    return head->elem_count;
}

static inline int ucs_frag_list_empty(ucs_frag_list_t* head) {
    return head->elem_count == 0;
}

static inline ucs_frag_list_ooo_type_t ucs_frag_list_insert(ucs_frag_list_t* head,
                                                            ucs_frag_list_elem_t* elem,
                                                            ucs_frag_list_sn_t sn) {
    if (!ucs_frag_list_empty(head) || sn != UCS_FRAG_LIST_NEXT_SN(head->head_sn)) {
        return ucs_frag_list_insert_slow(head, elem, sn);
    }
    head->head_sn = sn;
    return UCS_FRAG_LIST_INSERT_FAST;
}

/** Takes the next element in order, or returns NULL. With `force`, a gap is skipped. */
static inline ucs_frag_list_elem_t* ucs_frag_list_remove(ucs_frag_list_t* head, int force) {
    ucs_queue_head_t* const ready = &head->ready_list;
    ucs_queue_elem_t* elem;

    if (ready->ptail == &ready->head) {
        return head->list_count == 0 ? NULL : ucshim_frag_list_pull_slow(head, force);
    }
    elem = ready->head;
    ready->head = elem->next;
    if (ready->ptail == &elem->next) {
        ready->ptail = &ready->head;
    }
    --head->elem_count;
    return (ucs_frag_list_elem_t*)elem;
}

static inline ucs_frag_list_elem_t* ucs_frag_list_pull(ucs_frag_list_t* head) {
    return ucs_frag_list_remove(head, 0);
}

END_C_DECLS

#endif

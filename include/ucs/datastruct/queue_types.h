#ifndef UCS_QUEUE_TYPES_H_
#define UCS_QUEUE_TYPES_H_

typedef struct ucs_queue_elem ucs_queue_elem_t;
typedef struct ucs_queue_head ucs_queue_head_t;
typedef ucs_queue_elem_t** ucs_queue_iter_t;

/** Embedded in whatever is queued. The last element's `next` is undefined. */
struct ucs_queue_elem {
    ucs_queue_elem_t* next;
};

/** A first-in, first-out queue. */
struct ucs_queue_head {
    ucs_queue_elem_t* head;
    ucs_queue_elem_t** ptail; /**< Where the next element goes: `&head` while empty. */
};

#endif

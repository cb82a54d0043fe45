/* The callbacks that a worker runs on each round of progress. */

#ifndef UCSHIM_UCS_DATASTRUCT_CALLBACKQ_H
#define UCSHIM_UCS_DATASTRUCT_CALLBACKQ_H

#include <stddef.h>
#include <ucs/sys/compiler_def.h>

#define UCS_CALLBACKQ_FAST_COUNT 7
#define UCS_CALLBACKQ_ID_NULL (-1)

/* Returns how many events it handled. */
typedef unsigned (*ucs_callback_t)(void* arg);

enum ucs_callbackq_flags {
    UCS_CALLBACKQ_FLAG_FAST = UCS_BIT(0),
    UCS_CALLBACKQ_FLAG_ONESHOT = UCS_BIT(1)
};

typedef struct ucs_callbackq_elem {
    ucs_callback_t cb;
    void* arg;
    unsigned flags;
    int id;
} ucs_callbackq_elem_t;

typedef struct ucs_callbackq {
    /* Ends at the first null callback. */
    ucs_callbackq_elem_t fast_elems[UCS_CALLBACKQ_FAST_COUNT + 1];
    char priv[72];
} ucs_callbackq_t;

static inline unsigned ucs_callbackq_dispatch(ucs_callbackq_t* cbq) {
    unsigned events = 0;
    for (size_t index = 0;; ++index) {
        const ucs_callback_t callback = cbq->fast_elems[index].cb;
        if (callback == NULL) {
            return events;
        }
        events += callback(cbq->fast_elems[index].arg);
    }
}

#endif

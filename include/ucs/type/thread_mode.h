/* Which threads may use an object. */

#ifndef UCSHIM_UCS_TYPE_THREAD_MODE_H
#define UCSHIM_UCS_TYPE_THREAD_MODE_H

typedef enum {
    UCS_THREAD_MODE_SINGLE,     /* only the one that made it */
    UCS_THREAD_MODE_SERIALIZED, /* any, one at a time */
    UCS_THREAD_MODE_MULTI,      /* any, at once */
    UCS_THREAD_MODE_LAST
} ucs_thread_mode_t;

#endif

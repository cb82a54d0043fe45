#ifndef UCS_HLIST_H_
#define UCS_HLIST_H_

#include <ucs/datastruct/list.h>

/** A link of a circular list whose head is a plain pointer. */
typedef struct ucs_hlist_link {
    ucs_list_link_t list;
} ucs_hlist_link_t;

#endif

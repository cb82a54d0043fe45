#ifndef UCS_LIST_H_
#define UCS_LIST_H_

/** A link of a circular, doubly linked list. The list's head is a link too. */
typedef struct ucs_list_link {
    struct ucs_list_link* prev;
    struct ucs_list_link* next;
} ucs_list_link_t;

static inline int ucs_list_is_empty(ucs_list_link_t* head) {
    return head->next == head;
}

#endif

/**
 * Connection matching pairs our connections with a peer's. Each peer address has a counter that
 * numbers the connections made to it, and two queues of connections that wait for their other
 * half. Addresses are copied, and compared byte by byte. Nothing here locks.
 *
 * These are the declarations of UCX 1.12 and later. Do not use them beside an older one.
 */
#ifndef UCS_CONN_MATCH_H_
#define UCS_CONN_MATCH_H_

#include <stddef.h>
#include <stdint.h>
#include <ucs/datastruct/hlist.h>
#include <ucs/sys/compiler_def.h>

BEGIN_C_DECLS

typedef uint64_t ucs_conn_sn_t;

#define UCS_CONN_MATCH_SN_MAX ((ucs_conn_sn_t)UINT64_MAX)

typedef enum ucs_conn_match_queue_type {
    UCS_CONN_MATCH_QUEUE_EXP,   /**< Made by the user. */
    UCS_CONN_MATCH_QUEUE_UNEXP, /**< Made for a peer's CREQ, and not yet claimed. */
    UCS_CONN_MATCH_QUEUE_LAST,
    UCS_CONN_MATCH_QUEUE_ANY = UCS_CONN_MATCH_QUEUE_LAST /**< For lookups: EXP, then UNEXP. */
} ucs_conn_match_queue_type_t;

/** Embedded in a connection. Its bytes are the caller's again once it is removed. */
typedef struct ucs_conn_match_elem {
    ucs_hlist_link_t list;
} ucs_conn_match_elem_t;

typedef struct ucs_conn_match_ctx ucs_conn_match_ctx_t;

typedef const void* (*ucs_conn_match_get_address_t)(const ucs_conn_match_elem_t* elem);
typedef ucs_conn_sn_t (*ucs_conn_match_get_conn_sn_t)(const ucs_conn_match_elem_t* elem);
typedef const char* (*ucs_conn_match_address_str_t)(const ucs_conn_match_ctx_t* conn_match_ctx,
                                                    const void* address, char* str,
                                                    size_t max_size);
typedef void (*ucs_conn_match_purge_cb_t)(ucs_conn_match_ctx_t* conn_match_ctx,
                                          ucs_conn_match_elem_t* elem);

typedef struct ucs_conn_match_ops {
    ucs_conn_match_get_address_t get_address; /**< The address that an element was inserted with. */
    ucs_conn_match_get_conn_sn_t get_conn_sn; /**< The number that it was inserted with. */
    ucs_conn_match_address_str_t address_str; /**< An address as text, for the log. */
    ucs_conn_match_purge_cb_t purge_cb;       /**< Gets what cleanup finds; may be NULL. */
} ucs_conn_match_ops_t;

struct ucs_conn_match_ctx {
    void* hash[5]; /**< Private. */
    ucs_conn_sn_t max_conn_sn;
    size_t address_length;
    ucs_conn_match_ops_t ops;
};

/** `max_conn_sn` stands for "not matched": it is never inserted and never found. */
void ucs_conn_match_init(ucs_conn_match_ctx_t* conn_match_ctx, size_t address_length,
                         ucs_conn_sn_t max_conn_sn, const ucs_conn_match_ops_t* ops);

/** Removes each element that is left and hands it to `purge_cb`, which may free it. */
void ucs_conn_match_cleanup(ucs_conn_match_ctx_t* conn_match_ctx);

/** Counts from 0 for each address, and stops at `max_conn_sn`. */
ucs_conn_sn_t ucs_conn_match_get_next_sn(ucs_conn_match_ctx_t* conn_match_ctx, const void* address);

/** Inserts the element in EXP or UNEXP and returns 1, or returns 0 for `max_conn_sn`. */
int ucs_conn_match_insert(ucs_conn_match_ctx_t* conn_match_ctx, const void* address,
                          ucs_conn_sn_t conn_sn, ucs_conn_match_elem_t* elem,
                          ucs_conn_match_queue_type_t conn_queue_type);

/** Returns the oldest element with this address and number, or NULL. */
ucs_conn_match_elem_t* ucs_conn_match_get_elem(ucs_conn_match_ctx_t* conn_match_ctx,
                                               const void* address, ucs_conn_sn_t conn_sn,
                                               ucs_conn_match_queue_type_t conn_queue_type,
                                               int delete_from_queue);

/** Removes an element from the queue, EXP or UNEXP, that it is in. */
void ucs_conn_match_remove_elem(ucs_conn_match_ctx_t* conn_match_ctx, ucs_conn_match_elem_t* elem,
                                ucs_conn_match_queue_type_t conn_queue_type);

END_C_DECLS

#endif

/* Handles, limits and callbacks of the UCT API. */

#ifndef UCSHIM_UCT_API_UCT_DEF_H
#define UCSHIM_UCT_API_UCT_DEF_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <ucs/type/status.h>

/* Sizes of name fields, with the terminator. */
#define UCT_COMPONENT_NAME_MAX 16
#define UCT_MD_NAME_MAX 16
#define UCT_TL_NAME_MAX 10
#define UCT_DEVICE_NAME_MAX 32

#define UCT_PENDING_REQ_PRIV_LEN 40
#define UCT_AM_ID_BITS 5
#define UCT_AM_ID_MAX UCS_BIT(UCT_AM_ID_BITS)
#define UCT_MEM_HANDLE_NULL NULL
#define UCT_INVALID_RKEY ((uintptr_t)(-1))

typedef struct uct_component* uct_component_h; /* a family of transports */
typedef struct uct_md* uct_md_h;               /* devices that share memory registrations */
typedef struct uct_worker* uct_worker_h;       /* makes progress on its interfaces */
typedef struct uct_iface* uct_iface_h;         /* one transport on one device */
typedef struct uct_ep* uct_ep_h;               /* a connection to one peer */
typedef void* uct_mem_h;                       /* registered memory */
typedef uintptr_t uct_rkey_t;
typedef int uct_worker_cb_id_t;

typedef struct uct_md_config uct_md_config_t;
typedef struct uct_iface_config uct_iface_config_t;

/* Opaque bytes to hand to a peer. Their lengths are in uct_iface_attr_t. */
typedef struct uct_device_addr uct_device_addr_t;
typedef struct uct_iface_addr uct_iface_addr_t;
typedef struct uct_ep_addr uct_ep_addr_t;

typedef struct uct_iface_attr uct_iface_attr_t;
typedef struct uct_iface_params uct_iface_params_t;
typedef struct uct_ep_params uct_ep_params_t;
typedef struct uct_completion uct_completion_t;
typedef struct uct_pending_req uct_pending_req_t;

/* One piece of a message. Our transports ignore `stride`; set `count` to 1. */
typedef struct uct_iov {
    void* buffer;
    size_t length;
    uct_mem_h memh;
    size_t stride;
    unsigned count;
} uct_iov_t;

enum uct_cb_param_flags {
    UCT_CB_PARAM_FLAG_DESC = UCS_BIT(0), /* the handler may keep the data */
    UCT_CB_PARAM_FLAG_FIRST = UCS_BIT(1),
    UCT_CB_PARAM_FLAG_MORE = UCS_BIT(2)
};

typedef enum uct_am_trace_type {
    UCT_AM_TRACE_TYPE_SEND,
    UCT_AM_TRACE_TYPE_RECV,
    UCT_AM_TRACE_TYPE_SEND_DROP,
    UCT_AM_TRACE_TYPE_RECV_DROP,
    UCT_AM_TRACE_TYPE_LAST
} uct_am_trace_type_t;

/* Receives a message. Returns UCS_OK, or UCS_INPROGRESS to keep the data until
 * uct_iface_release_desc, if `flags` allow that. */
typedef ucs_status_t (*uct_am_callback_t)(void* arg, void* data, size_t length, unsigned flags);

/* Describes a message in `buffer`, for the log. */
typedef void (*uct_am_tracer_t)(void* arg, uct_am_trace_type_t type, uint8_t id, const void* data,
                                size_t length, char* buffer, size_t max);

/* Writes a message at `dest` and returns its length. */
typedef size_t (*uct_pack_callback_t)(void* dest, void* arg);

typedef void (*uct_completion_callback_t)(uct_completion_t* self);

/* Tries a queued send again. UCS_OK takes it off the queue. */
typedef ucs_status_t (*uct_pending_callback_t)(uct_pending_req_t* self);
typedef void (*uct_pending_purge_callback_t)(uct_pending_req_t* self, void* arg);

/* Hears that an endpoint's peer has failed. */
typedef ucs_status_t (*uct_error_handler_t)(void* arg, uct_ep_h ep, ucs_status_t status);

typedef void (*uct_async_event_cb_t)(void* arg, unsigned flags);

/* The rest belongs to remote memory access, tag matching and connection managers. We offer none
 * of them, but they hold places in structs that we share with UCX. */

typedef uint64_t uct_tag_t;
typedef void* uct_conn_request_h;
typedef struct uct_cm* uct_cm_h;
typedef struct uct_tag_context uct_tag_context_t;
typedef struct uct_ep_connect_params uct_ep_connect_params_t;

struct uct_cm_ep_client_connect_args;
struct uct_cm_ep_priv_data_pack_args;
struct uct_cm_ep_resolve_args;
struct uct_cm_ep_server_conn_notify_args;

typedef void (*uct_unpack_callback_t)(void*, const void*, size_t);
typedef ucs_status_t (*uct_tag_unexp_eager_cb_t)(void*, void*, size_t, unsigned, uct_tag_t,
                                                 uint64_t, void**);
typedef ucs_status_t (*uct_tag_unexp_rndv_cb_t)(void*, unsigned, uint64_t, const void*, unsigned,
                                                uint64_t, size_t, const void*);
typedef void (*uct_sockaddr_conn_request_callback_t)(uct_iface_h, void*, uct_conn_request_h,
                                                     const void*, size_t);
typedef ssize_t (*uct_cm_ep_priv_data_pack_callback_t)(void*,
                                                       const struct uct_cm_ep_priv_data_pack_args*,
                                                       void*);
typedef void (*uct_cm_ep_client_connect_callback_t)(uct_ep_h, void*,
                                                    const struct uct_cm_ep_client_connect_args*);
typedef void (*uct_cm_ep_server_conn_notify_callback_t)(
    uct_ep_h, void*, const struct uct_cm_ep_server_conn_notify_args*);
typedef ucs_status_t (*uct_cm_ep_resolve_callback_t)(void*, const struct uct_cm_ep_resolve_args*);
typedef void (*uct_ep_disconnect_cb_t)(uct_ep_h, void*);

#endif

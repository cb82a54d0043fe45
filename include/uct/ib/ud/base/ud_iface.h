/**
 * The functions of UCX's UD layer, from 1.9 and 1.13.
 *
 * Given one of ucshim's interfaces, of either wire, each performs the operation that the transport
 * itself uses. Given stock's, it calls stock UCX. They take the interface's lock, so any thread
 * may call them, and so may a callback.
 *
 * The types are opaque. Cast a uct_iface_h to uct_ud_iface_t*, a uct_ep_h to uct_ud_ep_t*, and the
 * device and interface addresses to uct_ib_address_t* and uct_ud_iface_addr_t*.
 */
#ifndef UCSHIM_UCT_IB_UD_BASE_UD_IFACE_H
#define UCSHIM_UCT_IB_UD_BASE_UD_IFACE_H

#include <uct/api/uct.h>

BEGIN_C_DECLS

struct ibv_grh;
union ibv_gid;

typedef struct uct_base_iface uct_base_iface_t;
typedef struct uct_ib_address uct_ib_address_t;
typedef struct uct_ud_ctl_desc uct_ud_ctl_desc_t;
typedef struct uct_ud_ep uct_ud_ep_t;
typedef struct uct_ud_iface uct_ud_iface_t;
typedef struct uct_ud_iface_addr uct_ud_iface_addr_t;
typedef struct uct_ud_send_skb uct_ud_send_skb_t;
typedef uint32_t uct_ud_ep_conn_sn_t;

/** To cep_lookup and cep_insert: the next connection number. */
#define UCT_UD_EP_CONN_ID_MAX 0xffffff

/** What cep_get_peer_address writes for one of our interfaces. */
#define UCSHIM_UD_PEER_ADDRESS_LENGTH 32

/* The UCT operations of the same names. */

/** Reports no more than am_max_iov pieces and am_max_hdr bytes of header. */
ucs_status_t uct_ud_iface_query(uct_ud_iface_t* iface, uct_iface_attr_t* iface_attr,
                                size_t am_max_iov, size_t am_max_hdr);
ucs_status_t uct_ud_iface_get_address(uct_iface_h tl_iface, uct_iface_addr_t* addr);
ucs_status_t uct_ud_iface_flush(uct_iface_h tl_iface, unsigned flags, uct_completion_t* comp);
ucs_status_t uct_ud_iface_event_arm(uct_iface_h tl_iface, unsigned events);
void uct_ud_iface_progress_enable(uct_iface_h tl_iface, unsigned flags);
void uct_ud_iface_progress_disable(uct_iface_h tl_iface, unsigned flags);
void uct_ud_iface_release_desc(uct_recv_desc_t* self, void* desc);

/* Work in the background. No other thread may use the interface during the first two. */

/** Starts the background thread and the async handler, unless they are running. */
ucs_status_t uct_ud_iface_complete_init(uct_ud_iface_t* iface);
/** Stops both. From then on nothing happens outside the application's own calls. */
void uct_ud_iface_remove_async_handlers(uct_ud_iface_t* iface);
/** Delivers the messages that have arrived, and returns how many. */
unsigned uct_ud_iface_dispatch_pending_rx_do(uct_ud_iface_t* iface);
/** Calls the completions that are due, of all endpoints if ep is NULL, and returns how many. */
unsigned uct_ud_iface_dispatch_async_comps_do(uct_ud_iface_t* iface, uct_ud_ep_t* ep);

/* Send resources. */

/** Takes a buffer for a control packet; NULL if there is no memory. */
uct_ud_send_skb_t* uct_ud_iface_ctl_skb_get(uct_ud_iface_t* iface);
/** Gives one back. It is its own descriptor. */
void uct_ud_iface_ctl_skb_complete(uct_ud_iface_t* iface, uct_ud_ctl_desc_t* cdesc, int is_async);
/** Frees the device's send slots up to the send with this number. The first send is number 1. */
void uct_ud_iface_send_completion(uct_ud_iface_t* iface, uint16_t sn, int is_async);

/* Endpoint ids, by which packets find their endpoint. */

/** Gives the endpoint a new id. */
void uct_ud_iface_add_ep(uct_ud_iface_t* iface, uct_ud_ep_t* ep);
/** Takes its id away, so that no packet reaches it. */
void uct_ud_iface_remove_ep(uct_ud_iface_t* iface, uct_ud_ep_t* ep);
/** Gives new_ep the address of old_ep, which is left without an id. */
void uct_ud_iface_replace_ep(uct_ud_iface_t* iface, uct_ud_ep_t* old_ep, uct_ud_ep_t* new_ep);

/*
 * The connection table, which pairs endpoints by peer and number. An endpoint that a peer's CREQ
 * made becomes the caller's when a lookup returns it, and the caller destroys it.
 */

/** Writes the key of this peer in the table. */
ucs_status_t uct_ud_iface_cep_get_peer_address(uct_ud_iface_t* iface,
                                               const uct_ib_address_t* ib_addr,
                                               const uct_ud_iface_addr_t* if_addr, int path_index,
                                               void* address_p);
/** Uses up the peer's next connection number. */
ucs_status_t uct_ud_iface_cep_get_conn_sn(uct_ud_iface_t* iface, const uct_ib_address_t* ib_addr,
                                          const uct_ud_iface_addr_t* if_addr, int path_index,
                                          uct_ud_ep_conn_sn_t* conn_sn_p);
/** Inserts an endpoint that is connected, or connecting, to this peer. */
ucs_status_t uct_ud_iface_cep_insert_ep(uct_ud_iface_t* iface, const uct_ib_address_t* ib_addr,
                                        const uct_ud_iface_addr_t* if_addr, int path_index,
                                        uct_ud_ep_conn_sn_t conn_sn, uct_ud_ep_t* ep);
/** Finds an endpoint. With is_private, only one that a CREQ made, which is then removed. */
uct_ud_ep_t* uct_ud_iface_cep_get_ep(uct_ud_iface_t* iface, const uct_ib_address_t* ib_addr,
                                     const uct_ud_iface_addr_t* if_addr, int path_index,
                                     uct_ud_ep_conn_sn_t conn_sn, int is_private);
void uct_ud_iface_cep_remove_ep(uct_ud_iface_t* iface, uct_ud_ep_t* ep);

/* The same table, as UCX 1.9 names it. */

/** Both leave the table empty, with every peer's numbers starting again at 0. */
void uct_ud_iface_cep_init(uct_ud_iface_t* iface);
void uct_ud_iface_cep_cleanup(uct_ud_iface_t* iface);
/** With UCT_UD_EP_CONN_ID_MAX, uses up the next number if an endpoint has it. */
uct_ud_ep_t* uct_ud_iface_cep_lookup(uct_ud_iface_t* iface, const uct_ib_address_t* src_ib_addr,
                                     const uct_ud_iface_addr_t* src_if_addr, uint32_t conn_id,
                                     int path_index);
ucs_status_t uct_ud_iface_cep_insert(uct_ud_iface_t* iface, const uct_ib_address_t* src_ib_addr,
                                     const uct_ud_iface_addr_t* src_if_addr, uct_ud_ep_t* ep,
                                     uint32_t conn_id, int path_index);
void uct_ud_iface_cep_remove(uct_ud_ep_t* ep);
/** Removes the endpoint, and gives back its number if that was the last one used. */
void uct_ud_iface_cep_rollback(uct_ud_iface_t* iface, const uct_ib_address_t* src_ib_addr,
                               const uct_ud_iface_addr_t* src_if_addr, uct_ud_ep_t* ep);

/* Packets. */

/** Describes a packet, of which valid_length bytes are at data, in at most max bytes of text. */
void uct_ud_dump_packet(uct_base_iface_t* iface, uct_am_trace_type_t type, void* data,
                        size_t length, size_t valid_length, char* buffer, size_t max);
/** Returns the destination as a GID. If dgid_len is 4 it is IPv4, and is rewritten in place. */
union ibv_gid* uct_ud_grh_get_dgid(struct ibv_grh* grh, size_t dgid_len);

END_C_DECLS

#endif

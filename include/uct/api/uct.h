/* The part of the UCT API that works with no UCX installed, in the ABI of UCX 1.13. */

#ifndef UCSHIM_UCT_API_UCT_H
#define UCSHIM_UCT_API_UCT_H

#include <stdio.h>
#include <ucs/async/async_fwd.h>
#include <ucs/type/thread_mode.h>
#include <uct/api/tl.h>
#include <uct/api/uct_types.h>

BEGIN_C_DECLS

/* Finding a transport: components have memory domains, which list transports and devices. */

ucs_status_t uct_query_components(uct_component_h** components_p, unsigned* num_components_p);
void uct_release_component_list(uct_component_h* components);
ucs_status_t uct_component_query(uct_component_h component, uct_component_attr_t* component_attr);

ucs_status_t uct_md_open(uct_component_h component, const char* md_name,
                         const uct_md_config_t* config, uct_md_h* md_p);
/* After its interfaces and registrations. */
void uct_md_close(uct_md_h md);
ucs_status_t uct_md_query(uct_md_h md, uct_md_attr_t* md_attr);
ucs_status_t uct_md_query_tl_resources(uct_md_h md, uct_tl_resource_desc_t** resources_p,
                                       unsigned* num_resources_p);
void uct_release_tl_resource_list(uct_tl_resource_desc_t* resources);

/* Settings, read from the environment. PREFIX_UCX_NAME overrides UCX_NAME if `env_prefix` is not
 * null. `filename` is ignored. */

ucs_status_t uct_md_config_read(uct_component_h component, const char* env_prefix,
                                const char* filename, uct_md_config_t** config_p);
ucs_status_t uct_md_iface_config_read(uct_md_h md, const char* tl_name, const char* env_prefix,
                                      const char* filename, uct_iface_config_t** config_p);
/* Both return UCS_ERR_NO_ELEM for an unknown name. */
ucs_status_t uct_config_get(void* config, const char* name, char* value, size_t max);
ucs_status_t uct_config_modify(void* config, const char* name, const char* value);
void uct_config_release(void* config);

/* Memory for zero-copy sends. */

ucs_status_t uct_md_mem_reg(uct_md_h md, void* address, size_t length, unsigned flags,
                            uct_mem_h* memh_p);
ucs_status_t uct_md_mem_dereg(uct_md_h md, uct_mem_h memh);
/* Allocates and registers. */
ucs_status_t uct_iface_mem_alloc(uct_iface_h iface, size_t length, unsigned flags, const char* name,
                                 uct_allocated_memory_t* mem);
void uct_iface_mem_free(const uct_allocated_memory_t* mem);

/* Remote keys can be exchanged, but ours open nothing. */

ucs_status_t uct_md_mkey_pack(uct_md_h md, uct_mem_h memh, void* rkey_buffer);
ucs_status_t uct_rkey_unpack(uct_component_h component, const void* rkey_buffer,
                             uct_rkey_bundle_t* rkey_ob);
ucs_status_t uct_rkey_release(uct_component_h component, const uct_rkey_bundle_t* rkey_ob);

/* Workers. */

ucs_status_t uct_worker_create(ucs_async_context_t* async, ucs_thread_mode_t thread_mode,
                               uct_worker_h* worker_p);
/* After its interfaces. */
void uct_worker_destroy(uct_worker_h worker);

/* Runs the callbacks that are due on interfaces with progress enabled. Nonzero if there were any.
 */
static inline unsigned uct_worker_progress(uct_worker_h worker) {
    return ucs_callbackq_dispatch(&worker->progress_q);
}

/* Interfaces. */

ucs_status_t uct_iface_open(uct_md_h md, uct_worker_h worker, const uct_iface_params_t* params,
                            const uct_iface_config_t* config, uct_iface_h* iface_p);
void uct_iface_close(uct_iface_h iface);
ucs_status_t uct_iface_query(uct_iface_h iface, uct_iface_attr_t* iface_attr);
ucs_status_t uct_iface_get_device_address(uct_iface_h iface, uct_device_addr_t* addr);
ucs_status_t uct_iface_get_address(uct_iface_h iface, uct_iface_addr_t* addr);
int uct_iface_is_reachable(uct_iface_h iface, const uct_device_addr_t* dev_addr,
                           const uct_iface_addr_t* iface_addr);

/* `id` is below UCT_AM_ID_MAX, and `flags` are uct_cb_flags. A null `cb` removes the handler. */
ucs_status_t uct_iface_set_am_handler(uct_iface_h iface, uint8_t id, uct_am_callback_t cb,
                                      void* arg, uint32_t flags);
ucs_status_t uct_iface_set_am_tracer(uct_iface_h iface, uct_am_tracer_t tracer, void* arg);

/* To sleep: progress until nothing happens, arm, and poll the descriptor. Arming returns
 * UCS_ERR_BUSY while there is work left. */
ucs_status_t uct_iface_event_fd_get(uct_iface_h iface, int* fd_p);
ucs_status_t uct_iface_event_arm(uct_iface_h iface, unsigned events);

/* `flags` are uct_progress_types. An interface starts with progress disabled. */
static inline void uct_iface_progress_enable(uct_iface_h iface, unsigned flags) {
    iface->ops.iface_progress_enable(iface, flags);
}

static inline void uct_iface_progress_disable(uct_iface_h iface, unsigned flags) {
    iface->ops.iface_progress_disable(iface, flags);
}

static inline unsigned uct_iface_progress(uct_iface_h iface) {
    return iface->ops.iface_progress(iface);
}

/* UCS_OK once everything sent has been acknowledged, and UCS_INPROGRESS until then. */
static inline ucs_status_t uct_iface_flush(uct_iface_h iface, unsigned flags,
                                           uct_completion_t* comp) {
    return iface->ops.iface_flush(iface, flags, comp);
}

static inline ucs_status_t uct_iface_fence(uct_iface_h iface, unsigned flags) {
    return iface->ops.iface_fence(iface, flags);
}

/* Gives back a message that a handler kept. `desc` is its data, less the interface's rx_headroom.
 */
static inline void uct_iface_release_desc(void* desc) {
    uct_recv_desc(desc)->cb(uct_recv_desc(desc), desc);
}

/* Endpoints. One made with a peer's device and interface addresses is connected at once. One made
 * without them waits for uct_ep_connect_to_ep, on both sides. */

ucs_status_t uct_ep_create(const uct_ep_params_t* params, uct_ep_h* ep_p);
void uct_ep_destroy(uct_ep_h ep);
ucs_status_t uct_ep_get_address(uct_ep_h ep, uct_ep_addr_t* addr);
ucs_status_t uct_ep_connect_to_ep(uct_ep_h ep, const uct_device_addr_t* dev_addr,
                                  const uct_ep_addr_t* ep_addr);

/* Probes the peer. If it is gone, the interface's error handler hears of it. */
ucs_status_t uct_ep_check(uct_ep_h ep, unsigned flags, uct_completion_t* comp);

/* Put and get, on udp. The short and bcopy puts are in the peer's memory after a flush, and the
 * others at their completion. A key that does not allow one gives UCS_ERR_INVALID_ADDR there. */

static inline ucs_status_t uct_ep_put_short(uct_ep_h ep, const void* buffer, unsigned length,
                                            uint64_t remote_addr, uct_rkey_t rkey) {
    return ep->iface->ops.ep_put_short(ep, buffer, length, remote_addr, rkey);
}

static inline ssize_t uct_ep_put_bcopy(uct_ep_h ep, uct_pack_callback_t pack_cb, void* arg,
                                       uint64_t remote_addr, uct_rkey_t rkey) {
    return ep->iface->ops.ep_put_bcopy(ep, pack_cb, arg, remote_addr, rkey);
}

static inline ucs_status_t uct_ep_put_zcopy(uct_ep_h ep, const uct_iov_t* iov, size_t iovcnt,
                                            uint64_t remote_addr, uct_rkey_t rkey,
                                            uct_completion_t* comp) {
    return ep->iface->ops.ep_put_zcopy(ep, iov, iovcnt, remote_addr, rkey, comp);
}

static inline ucs_status_t uct_ep_get_bcopy(uct_ep_h ep, uct_unpack_callback_t unpack_cb, void* arg,
                                            size_t length, uint64_t remote_addr, uct_rkey_t rkey,
                                            uct_completion_t* comp) {
    return ep->iface->ops.ep_get_bcopy(ep, unpack_cb, arg, length, remote_addr, rkey, comp);
}

static inline ucs_status_t uct_ep_get_zcopy(uct_ep_h ep, const uct_iov_t* iov, size_t iovcnt,
                                            uint64_t remote_addr, uct_rkey_t rkey,
                                            uct_completion_t* comp) {
    return ep->iface->ops.ep_get_zcopy(ep, iov, iovcnt, remote_addr, rkey, comp);
}

/* Sending. Messages arrive once and in order, at the peer's handler `id`. After
 * UCS_ERR_NO_RESOURCE, make progress and try again, or queue a pending request. */

/* Sends `header` followed by the payload. */
static inline ucs_status_t uct_ep_am_short(uct_ep_h ep, uint8_t id, uint64_t header,
                                           const void* payload, unsigned length) {
    return ep->iface->ops.ep_am_short(ep, id, header, payload, length);
}

static inline ucs_status_t uct_ep_am_short_iov(uct_ep_h ep, uint8_t id, const uct_iov_t* iov,
                                               size_t iovcnt) {
    return ep->iface->ops.ep_am_short_iov(ep, id, iov, iovcnt);
}

/* Returns the length that `pack_cb` wrote, or an error status. */
static inline ssize_t uct_ep_am_bcopy(uct_ep_h ep, uint8_t id, uct_pack_callback_t pack_cb,
                                      void* arg, unsigned flags) {
    return ep->iface->ops.ep_am_bcopy(ep, id, pack_cb, arg, flags);
}

/* After UCS_INPROGRESS, the buffers in `iov` must stay unchanged until `comp` is called. */
static inline ucs_status_t uct_ep_am_zcopy(uct_ep_h ep, uint8_t id, const void* header,
                                           unsigned header_length, const uct_iov_t* iov,
                                           size_t iovcnt, unsigned flags, uct_completion_t* comp) {
    return ep->iface->ops.ep_am_zcopy(ep, id, header, header_length, iov, iovcnt, flags, comp);
}

/* Returns UCS_ERR_BUSY, and queues nothing, if a send would succeed now. */
static inline ucs_status_t uct_ep_pending_add(uct_ep_h ep, uct_pending_req_t* req, unsigned flags) {
    return ep->iface->ops.ep_pending_add(ep, req, flags);
}

/* Empties the queue of pending requests, handing each to `cb`. */
static inline void uct_ep_pending_purge(uct_ep_h ep, uct_pending_purge_callback_t cb, void* arg) {
    ep->iface->ops.ep_pending_purge(ep, cb, arg);
}

/* After UCS_INPROGRESS, `comp` is called once all that was sent before has been acknowledged. */
static inline ucs_status_t uct_ep_flush(uct_ep_h ep, unsigned flags, uct_completion_t* comp) {
    return ep->iface->ops.ep_flush(ep, flags, comp);
}

static inline ucs_status_t uct_ep_fence(uct_ep_h ep, unsigned flags) {
    return ep->iface->ops.ep_fence(ep, flags);
}

/* Keeps the first error. */
static inline void uct_completion_update_status(uct_completion_t* comp, ucs_status_t status) {
    if (comp->status == UCS_OK) {
        comp->status = status;
    }
}

END_C_DECLS

#endif

/* Types that settings and parameters share. */

#ifndef UCSHIM_UCS_CONFIG_TYPES_H
#define UCSHIM_UCS_CONFIG_TYPES_H

#include <sys/socket.h>

/* How an async context runs its handlers. */
typedef enum {
    UCS_ASYNC_MODE_SIGNAL, /* in a signal handler; needs stock UCX */
    UCS_ASYNC_MODE_THREAD, /* on a background thread */
    UCS_ASYNC_MODE_THREAD_SPINLOCK = UCS_ASYNC_MODE_THREAD,
    UCS_ASYNC_MODE_THREAD_MUTEX,
    UCS_ASYNC_MODE_POLL, /* never in the background */
    UCS_ASYNC_MODE_LAST
} ucs_async_mode_t;

typedef struct ucs_sock_addr {
    const struct sockaddr* addr;
    socklen_t addrlen;
} ucs_sock_addr_t;

#endif

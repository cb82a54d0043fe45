/* Async contexts, which run handlers marked UCT_CB_FLAG_ASYNC while the application computes. */

#ifndef UCSHIM_UCS_ASYNC_ASYNC_FWD_H
#define UCSHIM_UCS_ASYNC_ASYNC_FWD_H

#include <ucs/config/types.h>
#include <ucs/sys/event_set.h>
#include <ucs/time/time_def.h>
#include <ucs/type/status.h>

BEGIN_C_DECLS

typedef struct ucs_async_context ucs_async_context_t;

ucs_status_t ucs_async_context_create(ucs_async_mode_t mode, ucs_async_context_t** async_p);

/* After the workers that use it. */
void ucs_async_context_destroy(ucs_async_context_t* async);

END_C_DECLS

#endif

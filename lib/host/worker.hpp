#pragma once

#include <uct/api/uct.h>

#include <memory>

#include "host/async.hpp"

/// What an interface needs from its worker, be that the host's or our own.
namespace ucshim::host {

class Worker;
struct ProgressSlot;

/// Makes one of the host's if libuct is loaded, and otherwise one of ours.
uct_worker_h create_worker(ucs_async_context_t* async, ucs_thread_mode_t thread_mode);
void destroy_worker(uct_worker_h handle);

/// While this lives, `uct_worker_progress` calls `callback`. It may be made and destroyed on any
/// thread, and from inside the callback. Both take the host's async lock.
class ProgressHook {
public:
    ProgressHook(uct_worker_h worker, unsigned (*callback)(void*), void* argument);
    ProgressHook(const ProgressHook&) = delete;
    ProgressHook& operator=(const ProgressHook&) = delete;
    ~ProgressHook();

private:
    std::shared_ptr<Worker> worker_;
    ProgressSlot& slot_;
    uct_worker_cb_id_t id_ = UCS_CALLBACKQ_ID_NULL;
};

/// While this lives, the worker's async context calls `callback` when `descriptor` is readable,
/// in its own mode and under its own lock. Destruction waits for a call in progress on another
/// thread. Does nothing for a worker without an async context.
class AsyncHook {
public:
    AsyncHook(uct_worker_h worker, int descriptor, void (*callback)(void*), void* argument);

private:
    std::unique_ptr<Watch> watch_;
};

}  // namespace ucshim::host

#pragma once

#include <uct/api/uct.h>

/// What an interface needs from its worker, be that the host's or our own.
namespace ucshim::host {

/// While this lives, `uct_worker_progress` calls `callback`. It may be made and destroyed on any
/// thread, and from inside the callback.
class ProgressHook {
public:
    ProgressHook(uct_worker_h worker, unsigned (*callback)(void*), void* argument);
    ProgressHook(const ProgressHook&) = delete;
    ProgressHook& operator=(const ProgressHook&) = delete;
    ~ProgressHook();

private:
    uct_worker_h worker_;
    uct_worker_cb_id_t id_;
};

/// While this lives, the worker's async context calls `callback` when `descriptor` is readable,
/// in its own mode and under its own lock. Destruction waits for a call in progress on another
/// thread. Does nothing for a worker without an async context.
class AsyncHook {
public:
    AsyncHook(uct_worker_h worker, int descriptor, void (*callback)(void*), void* argument);
    AsyncHook(const AsyncHook&) = delete;
    AsyncHook& operator=(const AsyncHook&) = delete;
    ~AsyncHook();

private:
    int descriptor_;
    void (*callback_)(void*);
    void* argument_;
};

/// Adds what this host's version expects in the attributes of a network interface.
void complete_attributes(uct_iface_attr_t& attributes);

}  // namespace ucshim::host

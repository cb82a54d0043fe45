#pragma once

#include <uct/api/uct.h>

#include <atomic>
#include <memory>
#include <optional>

#include "base/thread.hpp"
#include "stock/async.hpp"

/// What an interface needs from its worker, be that stock's or our own.
namespace ucshim::stock {

class Worker;
struct ProgressSlot;

/// Makes one of stock's if libuct is loaded, and otherwise one of ours.
uct_worker_h create_worker(ucs_async_context_t* async, ucs_thread_mode_t thread_mode);
void destroy_worker(uct_worker_h handle);

/// Where the interfaces of a worker find their common background thread.
std::shared_ptr<SharedThread> background_thread_of(uct_worker_h worker);

/// While this lives, `uct_worker_progress` calls `callback`. It may be made and destroyed on any
/// thread, and from inside the callback. Both take stock's async lock.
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

/// A `ProgressHook` that exists while any of UCT's progress flags is set. Any thread may change
/// them, and none waits for another: one may hold stock's async lock while the other, making the
/// hook, waits for that lock. Instead, the thread that is applying one change applies later ones
/// too.
class ProgressSwitch {
public:
    ProgressSwitch(uct_worker_h worker, unsigned (*callback)(void*), void* argument)
        : worker_(worker), callback_(callback), argument_(argument) {}

    void enable(unsigned flags);
    void disable(unsigned flags);

private:
    void apply();

    uct_worker_h worker_;
    unsigned (*const callback_)(void*);
    void* const argument_;
    std::atomic<unsigned> flags_ = 0;
    /// Changes not yet applied. The thread that raises it from zero owns `hook_` until it is zero.
    std::atomic<unsigned> changes_ = 0;
    std::optional<ProgressHook> hook_;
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

}  // namespace ucshim::stock

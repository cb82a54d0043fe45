#pragma once

#include <ucs/async/async_fwd.h>

#include <memory>

/// Async contexts: stock UCX's, whose modes we note as they are made, or our own if there is none.
namespace ucshim::stock {

/// A descriptor under watch. Destruction waits for a call in progress on another thread.
class Watch {
public:
    virtual ~Watch() = default;
};

class AsyncContext {
public:
    /// Makes one of stock's if libucs is loaded, and otherwise one of ours.
    static ucs_async_context_t* create(ucs_async_mode_t mode);
    static void destroy(ucs_async_context_t* handle);

    /// For a context that stock UCX sets up in memory of its own.
    static void note(ucs_async_context_t* handle, ucs_async_mode_t mode);
    static void forget(ucs_async_context_t* handle);

    /// Null for a context that we have not seen.
    static std::shared_ptr<AsyncContext> find(ucs_async_context_t* handle);

    virtual ~AsyncContext() = default;

    /// Calls `callback` for as long as `descriptor` is readable, one call at a time per context.
    virtual std::unique_ptr<Watch> watch(int descriptor, void (*callback)(void*),
                                         void* argument) = 0;
};

}  // namespace ucshim::stock

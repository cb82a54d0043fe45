// Workers and async contexts. Under stock UCX they are its own, and we only record them.

#include "stock/worker.hpp"

#include "base/guard.hpp"
#include "stock/stock.hpp"

using namespace ucshim;

extern "C" {

ucs_status_t ucs_async_context_create(ucs_async_mode_t mode, ucs_async_context_t** async_p) {
    return guard([&] {
        *async_p = stock::AsyncContext::create(mode);
        return UCS_OK;
    });
}

void ucs_async_context_destroy(ucs_async_context_t* async) {
    stock::AsyncContext::destroy(async);
}

ucs_status_t ucs_async_context_init(ucs_async_context_t* async, ucs_async_mode_t mode) {
    return guard([&] {
        const ucs_status_t status = UCSHIM_STOCK(ucs, ucs_async_context_init)(async, mode);
        if (status == UCS_OK) {
            stock::AsyncContext::note(async, mode);
        }
        return status;
    });
}

void ucs_async_context_cleanup(ucs_async_context_t* async) {
    stock::AsyncContext::forget(async);
    UCSHIM_STOCK(ucs, ucs_async_context_cleanup)(async);
}

ucs_status_t uct_worker_create(ucs_async_context_t* async, ucs_thread_mode_t thread_mode,
                               uct_worker_h* worker_p) {
    return guard([&] {
        *worker_p = stock::create_worker(async, thread_mode);
        return UCS_OK;
    });
}

void uct_worker_destroy(uct_worker_h worker) {
    stock::destroy_worker(worker);
}

}  // extern "C"

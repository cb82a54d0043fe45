#pragma once

#include <uct/api/uct.h>

#include "stock/stock.hpp"

/// Where UCX 1.9 to 1.11 differ from our headers. Our code uses the headers' layouts throughout,
/// and converts here whatever it shares with stock UCX or its callers.
///
/// | Before | Difference                                                                      |
/// | 1.10   | uct_md_attr_t has no `alloc_mem_types`, and one `access_mem_type`, not a mask   |
/// | 1.10   | uct_completion_t has no `status`; the callback gets it as a second argument     |
/// | 1.10   | uct_mem_alloc takes nine arguments, not a struct of parameters                  |
/// | 1.11   | uct_iface_ops_t has neither `ep_am_short_iov` nor `ep_connect`                  |
/// | 1.12   | ucs_conn_match_ctx_t and ucs_conn_match_init have no `max_conn_sn`              |
namespace ucshim::stock {

inline bool is_older_than(unsigned minor) noexcept {
    return current().release.minor < minor;
}

inline bool allocates_without_params() noexcept {
    return is_older_than(10);
}

inline bool has_old_conn_match() noexcept {
    return is_older_than(12);
}

/// The table as callers' inline code expects it. Its members no longer match their names.
uct_iface_ops_t to_stock_layout(const uct_iface_ops_t& operations);

/// uct_md_query, for a domain of stock's and a struct of our layout.
ucs_status_t query_domain(uct_md_h domain, uct_md_attr_t& attributes);

/// Fills a caller's uct_md_attr_t, which has stock's layout.
void write_in_stock_layout(const uct_md_attr_t& attributes, void* to);

/// Call it before stock UCX destroys a worker. Before 1.12, that loses track of a progress callback
/// that is only marked for removal, as ours are, and then warns or fails an assertion.
void finish_removing_callbacks(uct_worker_h worker);

/// Counts one finished operation. If it was the last, returns true: call `run_callback`.
inline bool count_down(uct_completion_t& completion, ucs_status_t status) {
    // Under 1.9 the field is uninitialised padding, and the last operation's status counts.
    if (is_older_than(10) || completion.status == UCS_OK) {
        completion.status = status;
    }
    return --completion.count == 0;
}

inline void run_callback(uct_completion_t& completion) {
    using WithStatus = void (*)(uct_completion_t*, ucs_status_t);
    if (is_older_than(10)) [[unlikely]] {
        const auto callback = reinterpret_cast<void (*)()>(completion.func);
        return reinterpret_cast<WithStatus>(callback)(&completion, completion.status);
    }
    completion.func(&completion);
}

}  // namespace ucshim::stock

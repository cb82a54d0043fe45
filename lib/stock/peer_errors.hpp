#pragma once

#include <ucs/type/status.h>

#include <cstdint>

/// Finds out whether a UCP program handles the failure of a peer.
///
/// Up to UCX 1.21, UCP's UCT error handler returns an error if the endpoint has no handler of the
/// program's. From 1.22 it always returns UCS_OK. There, each endpoint that is created without a
/// handler gets one of ours, which UCP calls in exactly the cases in which it used to return the
/// error.
namespace ucshim::stock {

struct UcpEndpoint;

/// The leading fields of ucp_ep_params_t. Each is valid only if its bit is in the mask.
struct UcpEndpointParams {
    enum Field : std::uint64_t {
        has_error_mode = 1 << 1,
        has_handler = 1 << 2,
        has_user_data = 1 << 3,
    };

    std::uint64_t field_mask;
    const void* address;
    /// Zero is UCP_ERR_HANDLING_MODE_NONE.
    int error_mode;
    void (*handler)(void* argument, UcpEndpoint* endpoint, ucs_status_t status);
    void* handler_argument;
    void* user_data;
};

/// Stock's `ucp_ep_create`. An endpoint that asks for error handling in any way is left alone.
ucs_status_t create_ucp_endpoint(void* worker, const UcpEndpointParams* params,
                                 UcpEndpoint** endpoint) noexcept;

/// How many failures UCP has reported on this thread for endpoints that do not handle them.
unsigned unhandled_peer_errors();

}  // namespace ucshim::stock

// UCP's endpoints belong to stock UCX. We only note whether they handle errors.

#include "host/library.hpp"
#include "host/peer_errors.hpp"

using namespace ucshim;

extern "C" ucs_status_t ucp_ep_create(void* worker, const host::UcpEndpointParams* params,
                                      host::UcpEndpoint** ep_p) {
    const ucs_status_t status = UCSHIM_HOST(ucp, ucp_ep_create)(worker, params, ep_p);
    if (status == UCS_OK) {
        host::watch_for_unhandled_errors(*ep_p, *params);
    }
    return status;
}

// UCP's endpoints belong to stock UCX. We only note whether they handle errors.

#include "host/peer_errors.hpp"

using namespace ucshim;

extern "C" ucs_status_t ucp_ep_create(void* worker, const host::UcpEndpointParams* params,
                                      host::UcpEndpoint** ep_p) {
    return host::create_ucp_endpoint(worker, params, ep_p);
}

// UCP's endpoints belong to stock UCX. We only note whether they handle errors.

#include "stock/peer_errors.hpp"

using namespace ucshim;

extern "C" ucs_status_t ucp_ep_create(void* worker, const stock::UcpEndpointParams* params,
                                      stock::UcpEndpoint** ep_p) {
    return stock::create_ucp_endpoint(worker, params, ep_p);
}

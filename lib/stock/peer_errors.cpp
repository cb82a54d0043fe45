#include "stock/peer_errors.hpp"

#include <dlfcn.h>

#include "base/log.hpp"
#include "base/status.hpp"
#include "stock/stock.hpp"

namespace ucshim::stock {
namespace {

constexpr unsigned first_minor_to_hide_unhandled_errors = 22;

constinit thread_local unsigned unhandled_errors = 0;

using Create = ucs_status_t(void* worker, const UcpEndpointParams*, UcpEndpoint**);
using Modify = void*(UcpEndpoint*, const UcpEndpointParams*);

/// The definition that the program would have got without us, which may be another preloaded
/// tool's. RTLD_NEXT cannot see a libucp that was opened with RTLD_LOCAL.
template <class Signature>
Signature* next_definition(const char* name) {
    static constinit std::atomic<void*> found = nullptr;  // Each signature has one name.
    if (found == nullptr) {
        void* const next = dlsym(RTLD_NEXT, name);
        found = next != nullptr ? next : find_symbol(Library::ucp, name);
    }
    if (found == nullptr) {
        report_missing(name);
    }
    return reinterpret_cast<Signature*>(found.load());
}

/// Failures on stock's transports come here too. As in stock, they are only logged.
void count_unhandled_error(void* /*argument*/, UcpEndpoint* endpoint, ucs_status_t status) {
    ++unhandled_errors;
    log::diag("UCP endpoint {} has no error handler, and failed: {}", static_cast<void*>(endpoint),
              describe(status));
}

void watch_for_unhandled_errors(UcpEndpoint* endpoint, const UcpEndpointParams& params) {
    using enum UcpEndpointParams::Field;
    const auto has = [&](std::uint64_t field) { return (params.field_mask & field) != 0; };
    if (current().release.minor < first_minor_to_hide_unhandled_errors ||
        (has(has_error_mode) && params.error_mode != 0) ||
        (has(has_handler) && params.handler != nullptr)) {
        return;
    }
    // UCP keeps the handler's argument and the user's data in one field, so both are given again.
    const UcpEndpointParams change{
        .field_mask = has_handler | (params.field_mask & has_user_data),
        .handler = count_unhandled_error,
        .handler_argument = has(has_handler) ? params.handler_argument : nullptr,
        .user_data = has(has_user_data) ? params.user_data : nullptr};
    if (const auto modify = next_definition<Modify>("ucp_ep_modify_nb")) {
        modify(endpoint, &change);  // It ends at once, with no request.
    }
}

}  // namespace

ucs_status_t create_ucp_endpoint(void* worker, const UcpEndpointParams* params,
                                 UcpEndpoint** endpoint) noexcept {
    const auto create = next_definition<Create>("ucp_ep_create");
    const ucs_status_t status =
        create != nullptr ? create(worker, params, endpoint) : UCS_ERR_UNSUPPORTED;
    if (status == UCS_OK) {
        watch_for_unhandled_errors(*endpoint, *params);
    }
    return status;
}

unsigned unhandled_peer_errors() {
    return unhandled_errors;
}

}  // namespace ucshim::stock

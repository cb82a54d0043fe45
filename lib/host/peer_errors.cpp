#include "host/peer_errors.hpp"

#include "base/log.hpp"
#include "base/status.hpp"
#include "host/host.hpp"

extern "C" void* ucp_ep_modify_nb(ucshim::host::UcpEndpoint* endpoint,
                                  const ucshim::host::UcpEndpointParams* params);

namespace ucshim::host {
namespace {

constexpr unsigned first_minor_to_hide_unhandled_errors = 22;

constinit thread_local unsigned unhandled_errors = 0;

/// Failures on stock's transports come here too. As in stock, they are only logged.
void count_unhandled_error(void* /*argument*/, UcpEndpoint* endpoint, ucs_status_t status) {
    ++unhandled_errors;
    log::diag("UCP endpoint {} has no error handler, and failed: {}", static_cast<void*>(endpoint),
              describe(status));
}

}  // namespace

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
    UCSHIM_HOST(ucp, ucp_ep_modify_nb)(endpoint, &change);  // It ends at once, with no request.
}

unsigned unhandled_peer_errors() {
    return unhandled_errors;
}

}  // namespace ucshim::host

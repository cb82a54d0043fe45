#pragma once

#include "base/error.hpp"
#include "base/log.hpp"

namespace ucshim {

/// Logs the exception in flight and returns its status.
[[gnu::cold]] inline ucs_status_t report_exception() noexcept {
    const Error error = attempt([] { throw; }).error();
    log::error("{}", error.message);
    return error.status;
}

/// The C boundary: runs `body`, and turns an exception into one logged line and a status.
template <class Body>
auto guard(Body&& body) noexcept -> std::invoke_result_t<Body> {
    try {
        return body();
    } catch (const std::exception&) {
        return static_cast<std::invoke_result_t<Body>>(report_exception());
    }
}

/// As `guard`, for an operation whose result cannot hold a status.
template <class Answer, class Body>
Answer guard_or(Answer otherwise, Body&& body) noexcept {
    try {
        return body();
    } catch (const std::exception&) {
        report_exception();
        return otherwise;
    }
}

/// As `guard`, for an operation that can only throw or succeed.
template <class Body>
ucs_status_t status_of(Body&& body) noexcept {
    return guard([&] {
        body();
        return UCS_OK;
    });
}

}  // namespace ucshim

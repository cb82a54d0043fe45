#pragma once

#include <ucs/type/status.h>

#include <cerrno>
#include <new>
#include <stdexcept>
#include <string>
#include <system_error>
#include <tl/expected.hpp>
#include <type_traits>

#include "base/format.hpp"

namespace ucshim {

/// A failure with the status that the C caller gets and a sentence that names the cause.
struct Error {
    ucs_status_t status;
    std::string message;
};

/// What a wire module returns. Each module has its own C++ runtime, so nothing may be thrown
/// out of one.
template <class T>
using Result = tl::expected<T, Error>;

/// Carries an Error up to the nearest boundary.
class Failure : public std::runtime_error {
public:
    explicit Failure(const Error& error)
        : std::runtime_error(error.message), status_(error.status) {}
    ucs_status_t status() const { return status_; }

private:
    ucs_status_t status_;
};

/// Never inlined, or each flattened caller would hold a copy of fmt.
template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail(ucs_status_t status,
                                                 fmt::format_string<Args...> format,
                                                 Args&&... args) {
    throw Failure({status, fmt::vformat(format_text(format), fmt::make_format_args(args...))});
}

/// Passes on the result of a system call, or fails with `errno`'s text.
template <class T>
T check_errno(T result, const char* what) {
    if (result < 0) {
        fail(UCS_ERR_IO_ERROR, "{}: {}", what, std::generic_category().message(errno));
    }
    return result;
}

/// Runs `body` and turns whatever it throws into an Error.
template <class Body>
auto attempt(Body&& body) noexcept -> Result<std::invoke_result_t<Body>> {
    try {
        if constexpr (std::is_void_v<std::invoke_result_t<Body>>) {
            body();
            return {};
        } else {
            return body();
        }
    } catch (const Failure& failure) {
        return tl::unexpected(Error{failure.status(), failure.what()});
    } catch (const std::bad_alloc&) {
        return tl::unexpected(Error{UCS_ERR_NO_MEMORY, "out of memory"});
    } catch (const std::exception& other) {
        return tl::unexpected(Error{UCS_ERR_IO_ERROR, other.what()});
    }
}

/// The inverse of `attempt`.
template <class T>
T value_or_fail(Result<T>&& result) {
    if (!result) {
        throw Failure(result.error());
    }
    if constexpr (!std::is_void_v<T>) {
        return std::move(*result);
    }
}

}  // namespace ucshim

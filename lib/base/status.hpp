#pragma once

#include <ucs/type/status.h>

namespace ucshim {

/// A few words for each status.
const char* describe(ucs_status_t status) noexcept;

}  // namespace ucshim

#include "wire/verbs/handles.hpp"

#include <sys/resource.h>

namespace ucshim::wire::verbs {

void fail_to(std::string_view action, int error) {
    const std::string cause = std::generic_category().message(error);
    rlimit locked{};
    getrlimit(RLIMIT_MEMLOCK, &locked);
    // The kernel says EPERM for a limit of zero.
    if ((error == ENOMEM || error == EPERM) && locked.rlim_cur != RLIM_INFINITY) {
        fail(UCS_ERR_EXCEEDS_LIMIT, "cannot {}: {}; locked memory (ulimit -l) is limited to {} KiB",
             action, cause, locked.rlim_cur >> 10);
    }
    fail(error == ENOMEM ? UCS_ERR_NO_MEMORY : UCS_ERR_IO_ERROR, "cannot {}: {}", action, cause);
}

}  // namespace ucshim::wire::verbs

// Names for statuses and memory types.

#include <ucs/memory/memory_type.h>

#include "base/status.hpp"
#include "host/host.hpp"

using namespace ucshim;

extern "C" {

const char* ucs_status_string(ucs_status_t status) {
    return host::current().support == host::Support::absent
               ? describe(status)
               : UCSHIM_HOST(ucs, ucs_status_string)(status);
}

const char* ucshim_memory_type_names[] = {"host", "cuda",         "cuda-managed",
                                          "rocm", "rocm-managed", "unknown"};

}  // extern "C"

// Names for statuses and memory types.

#include <ucs/memory/memory_type.h>

#include "base/status.hpp"
#include "stock/stock.hpp"

using namespace ucshim;

extern "C" {

const char* ucs_status_string(ucs_status_t status) {
    return stock::current().support == stock::Support::absent
               ? describe(status)
               : UCSHIM_STOCK(ucs, ucs_status_string)(status);
}

const char* ucshim_memory_type_names[] = {"host", "cuda",         "cuda-managed",
                                          "rocm", "rocm-managed", "unknown"};

}  // extern "C"

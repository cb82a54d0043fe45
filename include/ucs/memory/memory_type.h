/* Kinds of memory. Our transports send and receive only UCS_MEMORY_TYPE_HOST. */

#ifndef UCSHIM_UCS_MEMORY_MEMORY_TYPE_H
#define UCSHIM_UCS_MEMORY_MEMORY_TYPE_H

#include <ucs/sys/compiler_def.h>

BEGIN_C_DECLS

typedef enum ucs_memory_type {
    UCS_MEMORY_TYPE_HOST,
    UCS_MEMORY_TYPE_CUDA,
    UCS_MEMORY_TYPE_CUDA_MANAGED,
    UCS_MEMORY_TYPE_ROCM,
    UCS_MEMORY_TYPE_ROCM_MANAGED,
    UCS_MEMORY_TYPE_LAST,
    UCS_MEMORY_TYPE_UNKNOWN = UCS_MEMORY_TYPE_LAST
} ucs_memory_type_t;

/* Exported under a name of our own: a newer UCX's table is longer, and must not be hidden. */
extern const char* ucs_memory_type_names[] __asm__("ucshim_memory_type_names");

END_C_DECLS

#endif

/* A set of processors. */

#ifndef UCSHIM_UCS_TYPE_CPU_SET_H
#define UCSHIM_UCS_TYPE_CPU_SET_H

#include <string.h>

#define UCS_CPU_SETSIZE 1024

typedef unsigned long ucs_cpu_mask_t;

typedef struct {
    ucs_cpu_mask_t ucs_bits[UCS_CPU_SETSIZE / (8 * sizeof(ucs_cpu_mask_t))];
} ucs_cpu_set_t;

#define UCS_CPU_ZERO(_set) ((void)memset((_set), 0, sizeof(ucs_cpu_set_t)))

#endif

/* Devices in stock UCX's topology of the host. */

#ifndef UCSHIM_UCS_SYS_TOPO_BASE_TOPO_H
#define UCSHIM_UCS_SYS_TOPO_BASE_TOPO_H

#include <stdint.h>

typedef uint8_t ucs_sys_device_t;

#define UCS_SYS_DEVICE_ID_UNKNOWN UINT8_MAX

#endif

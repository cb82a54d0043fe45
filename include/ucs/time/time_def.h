/* Time in the processor's ticks. */

#ifndef UCSHIM_UCS_TIME_TIME_DEF_H
#define UCSHIM_UCS_TIME_TIME_DEF_H

typedef unsigned long ucs_time_t;

#endif

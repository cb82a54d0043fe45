/* Stock UCX's tree of statistics, which we only pass on. */

#ifndef UCSHIM_UCS_STATS_STATS_FWD_H
#define UCSHIM_UCS_STATS_STATS_FWD_H

typedef struct ucs_stats_node ucs_stats_node_t;

#endif

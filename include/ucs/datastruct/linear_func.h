/* A cost that grows with a size or a count. */

#ifndef UCSHIM_UCS_DATASTRUCT_LINEAR_FUNC_H
#define UCSHIM_UCS_DATASTRUCT_LINEAR_FUNC_H

/* c + m * x */
typedef struct {
    double c;
    double m;
} ucs_linear_func_t;

#endif

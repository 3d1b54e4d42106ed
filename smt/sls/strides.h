/* Finds that the solutions of formulas on one integer lie a fixed distance apart, as the quarter
 * hours of a day do. A search that knows this need not stumble on them. */
#ifndef SONDE_SMT_SLS_STRIDES_H
#define SONDE_SMT_SLS_STRIDES_H

#include "terms/walk.h"

/* The integers that are `residue` modulo `step`. A step of 0 or 1 says nothing. */
typedef struct {
    int64_t step, residue;
} number_stride;

/* Holds every solution. The formulas have no other variable. */
number_stride find_stride(pool *p, term_store *ts, term variable, const term_vec *formulas);

#endif

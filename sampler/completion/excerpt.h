/* Some of a problem's slots and formulas as a problem of their own, in a store of their own. What
 * is prepared for it then owes nothing to what else has been prepared, and is freed with it. */
#ifndef SONDE_SAMPLER_COMPLETION_EXCERPT_H
#define SONDE_SAMPLER_COMPLETION_EXCERPT_H

#include "terms/problem.h"

typedef struct {
    index_vec slots; /* in the order that they get */
    term_vec formulas;
    index_vec targets;
    index_vec replaced;  /* further slots, which give way to their values */
    const value *values; /* by slot; only those are read */
} problem_selection;

/* It lives in `p`, and has no fields. The whole must outlive it. */
problem *problem_excerpt(pool *p, const problem *whole, const problem_selection *chosen);

#endif

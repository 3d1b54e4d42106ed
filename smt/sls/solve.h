/* Local search as a way for the solver to find a model. */
#ifndef SONDE_SMT_SLS_SOLVE_H
#define SONDE_SMT_SLS_SOLVE_H

#include "base/random.h"
#include "terms/model.h"

typedef enum {
    SLS_SOLVED,
    SLS_STUCK,    /* the ticks ran out, or the formulas gave no graph */
    SLS_UNSUITED, /* they have functions or other sorts, or are better left to simplex */
} sls_outcome;

/* Starts from the values that the model has, and rewrites it if the result is SLS_SOLVED. The model
 * has not been checked. */
sls_outcome sls_solve(pool *parent, const term_vec *formulas, model *m, rng *random,
                      uint64_t ticks);

#endif

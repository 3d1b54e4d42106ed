/* Evaluates formulas as far as their data are known. A variable of a datatype with fields is a
 * *hole*: a value that is not known yet.
 *
 * A call is unfolded once each argument that the function takes apart is a constructor term.
 * Equations of constructor terms become equations of their fields. So where no hole is left, what
 * remains of a structurally recursive function is a formula over the other variables.
 */
#ifndef SONDE_SAMPLER_SHAPES_REDUCTION_H
#define SONDE_SAMPLER_SHAPES_REDUCTION_H

#include "terms/walk.h"

typedef struct {
    term term;
    uint32_t next_arg;
    term stand_in; /* an equal term whose result this one takes, or NO_TERM */
} reduction_frame;

typedef struct {
    pool *pool;
    term_store *terms;
    term_map results;
    term_map has_hole;    /* a set of results */
    term_map lacks_value; /* likewise: those that need a field which its datum lacks */
    term_vec calls;       /* that have stayed in the results */
    term_vec choices;     /* likewise, between two numbers */
    map inspected;        /* by function: a bit for each parameter that it takes apart */
    substitution instance;
    vec(reduction_frame) stack;
    term_vec args;
    uint32_t rewrites;
} reducer;

static inline reducer reducer_in(pool *p, term_store *ts)
{
    return (reducer){p, ts, .instance = substitution_in(p, ts)};
}

/* Forgets all results. From now on the hole, unless it is NO_TERM, stands for the construction. */
void reducer_start(reducer *r, term hole, term construction);

/* NO_TERM if the unfolding does not seem to end. */
term reducer_result(reducer *r, term t);

/* These two are for a subterm of a result, or its negation. */
bool reducer_sees_hole(const reducer *r, term t);
bool reducer_sees_no_value(const reducer *r, term t);

#endif

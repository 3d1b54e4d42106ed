/* Giving each of some variables a value of its own, by augmenting paths in a bipartite graph.
 *
 * Invariant: a value that has been taken stays taken, though by another variable perhaps. So the
 * search for a free one can leap over the runs of taken values that it has seen before.
 */
#ifndef SONDE_THEORIES_ARITH_MATCHING_H
#define SONDE_THEORIES_ARITH_MATCHING_H

#include "base/map.h"
#include "base/vec.h"

typedef struct {
    int64_t first, last;
} value_run;

typedef struct {
    uint32_t first_run, run_count; /* its domain */
    int64_t stride;                /* between the values of a run, or 1 */
    int64_t value;                 /* the one that it would like, and in the end the one it has */
    uint32_t cell;                 /* of that value, or MAP_NONE */
    uint32_t parent;               /* which would take its value, in the search that last met it */
    uint32_t met_in;
} matched_variable;

typedef struct {
    int64_t value;
    uint32_t holder;
    uint32_t further; /* a cell up to which all values are taken */
} taken_value;

/* All zeros but for the pool is an empty one. */
typedef struct {
    pool *pool;
    vec(matched_variable) variables;
    vec(value_run) runs;
    vec(taken_value) cells;
    map cell_of;
    index_vec met; /* by the last search */
} value_matching;

void matching_clear(value_matching *m);

/* The runs that are added next are its domain. */
void matching_add_variable(value_matching *m, int64_t wanted, int64_t stride);
void matching_add_run(value_matching *m, int64_t first, int64_t last);

/* Earlier variables come first in getting the values that they want. If the result is false, `met`
 * lists variables that have fewer values between them than they need (Hall, 1935). */
bool matching_complete(value_matching *m);

#endif

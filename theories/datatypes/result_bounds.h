/* Bounds on the results of recursive functions, such as that a length is never negative. Unfolding
 * alone cannot show these: they need an induction on the argument.
 */
#ifndef SONDE_THEORIES_DATATYPES_RESULT_BOUNDS_H
#define SONDE_THEORIES_DATATYPES_RESULT_BOUNDS_H

#include "terms/term.h"

/* An end that is not known is INT64_MIN or INT64_MAX. */
typedef struct {
    int64_t low, high;
} result_range;

/* Remembers what has been proved. Forget it when function symbols die. */
typedef struct {
    pool *pool;
    term_store *terms;
    map index_of; /* by function */
    vec(result_range) ranges;
} result_bounds;

/* A formula that holds of every result of a function with a body, stated of the term `result`. */
term result_bounds_formula(result_bounds *known, term function, term result);

void result_bounds_forget(result_bounds *known);

#endif

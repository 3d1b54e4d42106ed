/* When a term has a value. A division by zero has none, nor has a field that a value lacks, nor a
 * variable that is not in use; and a term that needs one of these has none either.
 */
#ifndef SONDE_ANALYSIS_DEFINED_H
#define SONDE_ANALYSIS_DEFINED_H

#include "terms/walk.h"

typedef struct {
    pool *pool;
    term_store *terms;

    /* If this is set, the formulas are known to have values, as in the .sonde language, and it says
     * when a variable has one. Otherwise all variables have, and connectives follow Kleene's logic:
     * `false and x` is false whatever x is. */
    term (*variable_in_use)(void *context, term variable);
    void *context;

    walker walk;
    term_map conditions;
    term_vec parts;
    term_vec called; /* recursive functions that have yet to get a companion */
} definedness;

static inline definedness definedness_in(pool *p, term_store *ts)
{
    return (definedness){.pool = p, .terms = ts, .walk = walker_in(p, ts)};
}

/* A formula that holds only where `t` has a value, and that always has one itself. */
term defined_when(definedness *d, term t);

/* Call after terms have died, or after a failure in `defined_when`. */
void definedness_forget(definedness *d);

#endif

/* Extends a model to further assertions, by giving values to the variables that only they have.
 *
 * A script that adds one step to an unrolling and checks again then pays for that step alone.
 */
#ifndef SONDE_SMT_EXTENDER_H
#define SONDE_SMT_EXTENDER_H

#include "analysis/ranges/ranges.h"

typedef struct {
    pool *pool;
    walker settled; /* has seen the terms of the first `walked` assertions */
    uint32_t walked;
    ranges added;       /* empty between tries; without a pool until the first */
    bool has_recursion; /* the bodies of such functions hide variables from the walker */
    uint32_t failures, tries_to_skip;
} extender;

static inline extender extender_in(pool *p, const term_store *ts)
{
    return (extender){p, .settled = walker_in(p, ts)};
}

/* Required once assertions have been dropped, and after a failure has unwound. */
void extender_forget(extender *x);

/* The model satisfies the first `satisfied` assertions, and still does afterwards. Returns whether
 * it now satisfies the others too. */
bool extender_try(extender *x, model *m, const term_vec *assertions, uint32_t satisfied);

#endif

/* Asks the solver whether a variable has infinitely many values. A question that stays open counts
 * as a yes.
 */
#ifndef SONDE_SAMPLER_ENUMERATE_ENDLESS_H
#define SONDE_SAMPLER_ENUMERATE_ENDLESS_H

#include "sampler/engine.h"

typedef struct {
    pool *pool;
    part part;
    const sample_request *request;
    solver *solver; /* has the part's formulas */
    arena numbers;
    bool was_undecided; /* some question about the last variable stayed open */
} finiteness_test;

/* Where the request has a range or a greatest length that makes the values finite, that bound is
 * asserted in the solver instead. */
bool is_endless_variable(finiteness_test *f, term variable);

/* False only if no solution makes the formula true. */
bool may_be_true(finiteness_test *f, term formula);

#endif

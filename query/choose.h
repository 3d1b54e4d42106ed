/* Chooses one row of values for some variables: any, the least, the greatest, one on edges, or a
 * random one. The formulas are in a solver that the caller keeps between questions.
 */
#ifndef SONDE_QUERY_CHOOSE_H
#define SONDE_QUERY_CHOOSE_H

#include "base/random.h"
#include "opt/optimizer.h"
#include "sampler/sampler.h"

typedef enum { VALUES_ANY, VALUES_MIN, VALUES_MAX, VALUES_BOUNDARY, VALUES_RANDOM } value_choice;

typedef struct {
    pool *pool;
    term_store *terms;
    rng random;
    value_order order;    /* its direction is ignored */
    optimizer *optimizer; /* if null, it is made when it is first needed */
} value_chooser;

typedef struct {
    value_choice how; /* VALUES_RANDOM is as random as the caller has made the solver */
    const slot *slots;
    uint32_t slot_count;
    const term *guards; /* VALUES_BOUNDARY first puts their comparisons on their edges */
    uint32_t guard_count;
} value_request;

/* Checks the solver's assertions. After ANSWER_SAT, `row` has a value for each slot, in `a`. */
answer choose_values(value_chooser *c, solver *s, const value_request *request, arena *a,
                     value *row);

/* The same within the optimiser's session: moves its model to the chosen values. */
void choose_in_session(value_chooser *c, const value_request *request);

/* The sampler's first row, in `a`. False if it has none. */
bool choose_sampled(const problem *p, const sample_request *request, arena *a, value *row);

#endif

/* Confirms that models satisfy assertions, where one model after another is to be confirmed.
 *
 * A table of rules on a few variables has about as many edges as rules, and evaluating each rule at
 * each edge would take quadratic time. So a sieve picks for the evaluator the rules that a model
 * can break, and the members of a wide disjunction that it can meet.
 */
#ifndef SONDE_OPT_CONFIRM_H
#define SONDE_OPT_CONFIRM_H

#include "analysis/sieve.h"

typedef struct {
    pool *pool;
    sieve *failures;    /* null until it is needed, */
    uint32_t sifted;    /* and then of so many assertions */
    map disjunction_at; /* by term */
    vec(sieve *) disjunctions;
} confirmer;

/* The assertions may grow from one call to the next, but those of the first must stay. */
bool confirm_model(confirmer *c, model *m, const term_vec *assertions);

#endif

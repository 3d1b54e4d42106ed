/* Continuing the last model. A client that walks a trace adds a step over new variables and checks
 * again. Values for those variables alone are then a model, and only the step needs to be
 * confirmed.
 */
#ifndef SONDE_SMT_SEQUEL_H
#define SONDE_SMT_SEQUEL_H

#include "analysis/ranges/ranges.h"

typedef struct {
    ranges ranges; /* empty between calls */
    walker old;    /* has seen the first `walked` assertions */
    uint32_t walked;
    uint32_t failures, pause;
} sequel;

sequel *sequel_new(pool *p, term_store *ts);

/* For a pop. */
void sequel_forget(sequel *q);

/* `m` is a model of the first `confirmed` assertions, and stays one. True if it now satisfies the
 * others too. After failures it tries ever more rarely. */
bool sequel_extend(sequel *q, model *m, const term_vec *assertions, uint32_t confirmed);

#endif

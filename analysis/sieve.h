/* Among many formulas, finds the few that may hold, without looking at the others.
 *
 * A formula such as `code == 7 and ...` confines a variable to a *band*. Each formula is filed
 * under one such variable, its *key*, in an interval tree. One that has no key is always found.
 */
#ifndef SONDE_ANALYSIS_SIEVE_H
#define SONDE_ANALYSIS_SIEVE_H

#include "terms/model.h"

/* Fewer formulas are quicker to evaluate than to sift. */
enum { SIEVE_MIN_FORMULAS = 32 };

/* A sieve tells formulas apart by the values of their variables, so it pays where there are many
 * for each variable. */
static inline bool is_worth_sifting(uint32_t formulas, uint32_t variables)
{
    return formulas / SIEVE_MIN_FORMULAS > variables + 2;
}

typedef struct sieve sieve;

/* It lives in `p`, and dies with it. */
sieve *sieve_new(pool *p, term_store *ts, const term *formulas, uint32_t count);

/* The indices of all the formulas that hold in the model, and perhaps of others, in ascending
 * order. The result lasts until the next call. */
const index_vec *sieve_in_model(sieve *s, model *m);

/* Likewise, of all that can hold together with this formula. */
const index_vec *sieve_beside(sieve *s, term formula);

#endif

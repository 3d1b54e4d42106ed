/* Equations on many variables that have the same few, scattered values.
 *
 * If each `x` is 0, 1 or 30, then `x1 + ... + x20 = 65` is hard for the simplex, which takes any
 * value in between for allowed. The equation only depends on how many variables have each value, so
 * it is restated as `ones + 30 * thirties = 65`, with clauses that define each count.
 */
#ifndef SONDE_SMT_PREPROCESS_VALUE_COUNTS_H
#define SONDE_SMT_PREPROCESS_VALUE_COUNTS_H

#include "terms/term.h"

/* About how many it would add. 0 if there is no such equation, or if they are too many. */
uint64_t clauses_for_counts(pool *p, term_store *ts, const term_vec *facts);

/* The facts keep their solutions, with new variables for the counts. False if they stay as they
 * are. */
bool restate_by_counts(pool *p, term_store *ts, term_vec *facts);

#endif

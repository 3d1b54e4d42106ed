/* What alternative equations on integers have in common, modulo some number.
 *
 * `y = 2x or y = 2x - 256` says that `y` is `2x + 256k` for some integer `k`. With that in place of
 * `y`, the coefficients of each sum show what it is modulo 256, and no case need be tried to see
 * it. This is a simple form of the join of linear congruences (Granger, 1991).
 */
#ifndef SONDE_SMT_PREPROCESS_CONGRUENCES_H
#define SONDE_SMT_PREPROCESS_CONGRUENCES_H

#include "terms/term.h"

bool has_congruences(pool *p, term_store *ts, const term_vec *facts);

/* The facts keep their solutions, with a new variable for each `k`. */
void expose_congruences(pool *p, term_store *ts, term_vec *facts);

#endif

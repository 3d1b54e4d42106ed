/* If every branch of an asserted disjunction makes two terms equal, they are equal. The search
 * cannot learn that unless the equality is an atom, and may otherwise try exponentially many ways
 * through a chain of such disjunctions (Dutertre, 2014).
 */
#ifndef SONDE_SMT_PREPROCESS_COMMON_EQUALITIES_H
#define SONDE_SMT_PREPROCESS_COMMON_EQUALITIES_H

#include "terms/term.h"

/* Appends the equalities that follow to the facts, whose vector is in `p`. */
void add_common_equalities(pool *p, term_store *ts, term_vec *facts);

#endif

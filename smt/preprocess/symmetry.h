/* Symmetry breaking (Déharbe, Fontaine, Merz and Woltzenlogel Paleo, 2011).
 *
 * If the facts stay the same under every permutation of some variables of a declared sort, and a
 * term must equal one of them, then it may as well equal the first that is not yet spoken for.
 * This keeps satisfiability and loses solutions.
 */
#ifndef SONDE_SMT_PREPROCESS_SYMMETRY_H
#define SONDE_SMT_PREPROCESS_SYMMETRY_H

#include "terms/term.h"

/* Appends clauses to the facts, whose vector is in `p`. Returns whether there were any. */
bool break_symmetries(pool *p, term_store *ts, term_vec *facts);

#endif

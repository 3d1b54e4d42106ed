/* Symmetry breaking (Déharbe, Fontaine, Merz and Woltzenlogel Paleo, 2011), by the least-number
 * clauses of model finders (Claessen and Sörensson, 2003).
 *
 * Suppose that the facts stay the same under every permutation of some members of the domain. Then
 * a row of terms may as well take those members in order: none equals a member unless an earlier
 * term equals the member before. This keeps satisfiability and loses solutions.
 */
#ifndef SONDE_SMT_PREPROCESS_SYMMETRY_H
#define SONDE_SMT_PREPROCESS_SYMMETRY_H

#include "smt/preprocess/domain.h"

/* Appends to `clauses`, which grows in `p`. */
void break_symmetries(pool *p, term_store *ts, const term_vec *facts, const finite_domain *domain,
                      term_vec *clauses);

#endif

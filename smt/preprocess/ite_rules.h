/* Rewriting of a numeric `ite` whose operands are simplified already. */
#ifndef SONDE_SMT_PREPROCESS_ITE_RULES_H
#define SONDE_SMT_PREPROCESS_ITE_RULES_H

#include "terms/linear.h"

/* An equal term. Any other than a numeric `ite` is left as it is. `sum` is scratch.
 * `spread` counts the leaves of the long sums that rewriting has made, which are limited. */
term rewrite_numeric_ite(term_store *ts, linear *sum, uint32_t *spread, term t);

#endif

/* Nested connectives as one flat list. A disjunction is the negation of a conjunction. */
#ifndef SONDE_ANALYSIS_CONJUNCTS_H
#define SONDE_ANALYSIS_CONJUNCTS_H

#include "terms/build.h"
#include "terms/scoped_map.h"

/* A formula or its negation: twice the term, plus one if negated. */
typedef uint32_t signed_term;

static inline signed_term with_sign(const term_store *ts, term t, bool negated)
{
    if (kind_of(ts, t) == TERM_NOT)
        return term_arg(ts, t, 0) << 1 | !negated;
    return t << 1 | negated;
}

/* Replaces the contents of `conjuncts` by the signed operands of a conjunction, or by `whole` if it
 * is none. Nested conjunctions are opened until they have added `limit` operands, but for those in
 * `closed`, which may be null. */
void gather_conjuncts(pool *p, const term_store *ts, signed_term whole, uint32_t limit,
                      const scoped_map *closed, index_vec *conjuncts);

/* The same for the operands of a TERM_AND or TERM_OR, as plain terms. */
void gather_operands(pool *p, term_store *ts, term t, term_kind kind, uint32_t limit,
                     term_vec *operands);

#endif

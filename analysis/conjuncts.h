/* Nested connectives as one flat list. A disjunction is the negation of a conjunction. */
#ifndef SONDE_ANALYSIS_CONJUNCTS_H
#define SONDE_ANALYSIS_CONJUNCTS_H

#include "terms/build.h"
#include "terms/scoped_map.h"
#include "terms/walk.h"

/* A formula or its negation: twice the term, plus one if negated. */
typedef uint32_t signed_term;

static inline signed_term with_sign(const term_store *ts, term t, bool negated)
{
    if (kind_of(ts, t) == TERM_NOT)
        return term_arg(ts, t, 0) << 1 | !negated;
    return t << 1 | negated;
}

static inline bool is_conjunction(const term_store *ts, signed_term t)
{
    return kind_of(ts, t >> 1) == (t & 1 ? TERM_OR : TERM_AND);
}

/* One step of splitting: if the formula is a conjunction, pushes its operands so that they are
 * popped in the order written, and returns true. */
bool push_conjuncts(pool *p, term_store *ts, term formula, term_vec *stack);

typedef struct {
    pool *pool;
    term_store *terms;
    bool keeps_negations; /* `not (a or b)` stays whole, so that no term is made */
    term_map seen;
    term_vec stack;
} conjunct_splitter;

/* Appends all the conjuncts of a formula in the order written, but for TRUE_TERM and those that it
 * has appended since `seen` was cleared. `conjuncts` grows in the splitter's pool. Returns how
 * many terms it looked at, for a caller that counts that as work. */
uint64_t append_conjuncts(conjunct_splitter *s, term formula, term_vec *conjuncts);

/* Replaces the contents of `conjuncts` by the signed operands of a conjunction, or by `whole` if it
 * is none. Nested conjunctions are opened until they have added `limit` operands, but for those in
 * `closed`, which may be null. */
void gather_conjuncts(pool *p, const term_store *ts, signed_term whole, uint32_t limit,
                      const scoped_map *closed, index_vec *conjuncts);

/* The same for the operands of a TERM_AND or TERM_OR, as plain terms. */
void gather_operands(pool *p, term_store *ts, term t, term_kind kind, uint32_t limit,
                     term_vec *operands);

#endif

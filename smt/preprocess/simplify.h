/* The preprocessor: it replaces each variable that an assertion defines by its definition, and
 * lets the builders fold what follows. Unrolled models consist mostly of such definitions.
 *
 * A variable is eliminated only before any simplified term has mentioned it, so earlier results
 * stay right. No solution is lost: an eliminated variable has the value of its definition.
 */
#ifndef SONDE_SMT_PREPROCESS_SIMPLIFY_H
#define SONDE_SMT_PREPROCESS_SIMPLIFY_H

#include "analysis/conjuncts.h"
#include "smt/bridge/bridge.h"
#include "smt/preprocess/ite_ranges.h"
#include "terms/linear.h"
#include "terms/walk.h"
#include "theories/bitvectors/rewrite.h"

typedef struct {
    term variable, definition; /* as asserted; together these form no cycle */
} elimination;

typedef struct {
    pool *pool;
    term_store *terms;
    scoped_map results;
    vec(elimination) eliminated;
    index_vec scopes;       /* lengths of `eliminated` */
    term_map candidates;    /* proposed definitions, of variables not yet met */
    bool has_met_functions; /* or other operators that are uninterpreted to arithmetic */
    bool has_met_positions; /* of the characters of a string */
    bool has_met_bits;
    bool has_met_numbers;
    conjunct_splitter splitter;
    vec(walk_frame) stack;
    term_vec args;
    linear sum;
    term_map depths; /* of nested sums; only a guide, so stale entries do no harm */
    uint32_t spread; /* for `rewrite_numeric_ite` */
    ite_ranges ranges;
    bits_rewriter rewriter;
    bit_bridge *bridge; /* null if integers stay in arithmetic */
    bit_use bit_use;    /* the strongest that it has met */
} simplifier;

static inline simplifier simplifier_in(pool *p, term_store *ts)
{
    return (simplifier){.pool = p,
                        .terms = ts,
                        .splitter = {.pool = p, .terms = ts},
                        .sum = linear_in(p, ts),
                        .rewriter = bits_rewriter_in(p, ts),
                        .ranges = {.pool = p, .terms = ts}};
}

term simplified(simplifier *s, term t);

/* Appends formulas whose conjunction is equivalent to the assertions, given the definitions. */
void simplify_assertions(simplifier *s, const term *assertions, uint32_t count, term_vec *result);

void simplifier_push(simplifier *s);
void simplifier_pop(simplifier *s);

#endif

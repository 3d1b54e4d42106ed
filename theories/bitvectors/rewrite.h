/* Rewriting whole words, before they are blasted.
 *
 * The gates already fold constants and share equal circuits, so the rules here do only what gates
 * cannot: they give sums a normal form, turn vectors of one bit into formulas, and find the
 * equations and reads of arrays that are decided without a search.
 */
#ifndef SONDE_THEORIES_BITVECTORS_REWRITE_H
#define SONDE_THEORIES_BITVECTORS_REWRITE_H

#include "terms/bitvectors.h"
#include "terms/linear.h"

typedef vec(linear_part) bits_part_vec;

typedef struct {
    pool *pool;
    term_store *terms;
    arena numbers; /* of one rewrite */

    /* The sum that was read last, modulo 2^width. */
    bits_part_vec parts, pending;
    num constant;
    uint32_t width;
    uint32_t adders; /* how many the terms that it was read from need */

    map sums;                /* the first sum with each hash of its parts */
    vec(uint64_t) hashes;    /* of those, in order */
    uint32_t opened_entries; /* of tables, by the reads so far */
    index_vec scopes;        /* for each: the length of `hashes`, and `opened_entries` */
} bits_rewriter;

static inline bits_rewriter bits_rewriter_in(pool *p, term_store *ts)
{
    return (bits_rewriter){.pool = p, .terms = ts, .numbers = arena_in(p)};
}

/* Whether `rewrite_bits` has rules for the term. */
static inline bool concerns_bits(const term_store *ts, term t)
{
    return term_width(ts, t) > 0 || operator_of(ts, t)->theory == THEORY_BITVECTORS ||
           term_compares_bits(ts, t) ||
           (kind_of(ts, t) == TERM_SELECT && term_width(ts, term_arg(ts, t, 1)) > 0);
}

/* An equal term, given that the operands have been rewritten. */
term rewrite_bits(bits_rewriter *r, term t);

/* An equivalent of a fact that is stated through vectors of one bit, a step closer to conjuncts
 * that define variables. Otherwise the fact itself. Its operands need not have been rewritten. */
term expose_fact(term_store *ts, term fact);

/* ---- reads.c ---- */

/* Looks through the stores at other offsets from the same address, or into a table of constants. */
term rewrite_read(bits_rewriter *r, term read);

/* ---- bounds.c ---- */

term word_is_between(term_store *ts, term word, num low, num high);

/* Moves a constant that is added to a word over to the constant that the word is compared with. */
term rewrite_order(bits_rewriter *r, term order);

/* Replaces the facts that compare a word with constants by its bounds and gaps. Those come first,
 * older words before newer ones, so the bits that they fix are known when other terms are blasted.
 * The facts are in the rewriter's pool. */
void merge_bit_bounds(bits_rewriter *r, term_vec *facts);

/* ---- sums.c ---- */

term shifted_left(term_store *ts, term a, uint32_t places);

/* Takes off the constant that is added last. NO_TERM if the term is a constant. */
term without_offset(const term_store *ts, term t, num *offset);

/* Of a sum, difference, negation or product. */
term normalize_sum(bits_rewriter *r, term t);

/* Takes from the sides of an equation what they have in common. False if there is nothing. */
bool cancel_addends(bits_rewriter *r, term sides[2]);

void bits_rewriter_push(bits_rewriter *r);
void bits_rewriter_pop(bits_rewriter *r);

#endif

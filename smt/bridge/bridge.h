/* The bridge moves integers that meet bit operators into bit-vectors, and their arithmetic too.
 *
 * A *word* is the Int term `(bv2nat b)`. A variable with bounds is replaced by a word plus a
 * constant. One without becomes `2^n * overflow + word + constant`, so arithmetic sees only the new
 * integer `overflow`, which is 0 in the usual case. Working upwards, each quotient, remainder,
 * product and choice of words becomes a word again, and a comparison becomes one of bit-vectors.
 * Sums wait for their user, who knows how many of their bits it needs.
 *
 * Every result equals the term that it replaces. What the bridge leaves alone, encode/bits.c ties
 * to arithmetic bit by bit.
 */
#ifndef SONDE_SMT_BRIDGE_BRIDGE_H
#define SONDE_SMT_BRIDGE_BRIDGE_H

#include "terms/scoped_map.h"
#include "theories/bitvectors/rewrite.h"

typedef enum {
    BIT_USE_NONE,
    BIT_USE_MASK,       /* `div` or `mod` by a power of two, which may be meant as arithmetic */
    BIT_USE_CONVERSION, /* between an integer and a bit-vector */
} bit_use;

typedef struct {
    pool *pool;
    term_store *terms;
    bits_rewriter *rewriter;
    arena numbers; /* of one translation */
    linear sum;
    term_map plan;       /* by variable: what is to take its place */
    scoped_map moved;    /* the set of variables that have been replaced */
    scoped_map greatest; /* by bit-vector: a constant that it never exceeds */
    scoped_map twin;     /* by an Int term of constants and conditions: the same with a word */
    bool has_moved;
    bool has_missed; /* a bit operator has met a variable that was not moved */
} bit_bridge;

bit_use bit_use_of(const term_store *ts, term t);

bit_bridge *bridge_new(pool *p, term_store *ts, bits_rewriter *rewriter);
void bridge_push(bit_bridge *b);
void bridge_pop(bit_bridge *b);

/* Chooses the variables that sums and comparisons link to a bit operator. Their bounds come from
 * the facts, which must hold for as long as the present scope. */
void bridge_plan(bit_bridge *b, const term_vec *facts, const term_vec *assumptions);

/* For a variable that no translated term has had so far: its replacement, or else itself. */
term bridge_variable(bit_bridge *b, term variable);

/* For any other term, whose operands have been translated. */
term bridge_term(bit_bridge *b, term t);

#endif

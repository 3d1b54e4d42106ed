/* Reads a numeric term as a constant plus a sum of multiples of *leaves*: its variables and its
 * other subterms that are not sums, constant multiples or conversions to Real.
 *
 *     linear_clear(&sum);
 *     linear_add(&sum, NUM_ONE, a);
 *     linear_add(&sum, NUM_MINUS_ONE, b);
 *     linear_finish(&sum);                  // sum.parts and sum.constant now hold a - b
 *
 * A shared subterm is expanded once. Big numbers in the result last until the next clear.
 */
#ifndef SONDE_TERMS_LINEAR_H
#define SONDE_TERMS_LINEAR_H

#include "terms/term.h"

typedef struct {
    num coefficient;
    term leaf;
} linear_part;

typedef struct {
    pool *pool;
    const term_store *terms;
    arena numbers;
    num constant;
    vec(linear_part) parts;   /* by ascending leaf, with no zero coefficient */
    vec(linear_part) pending; /* still to be expanded: a binary heap, newest term on top */
} linear;

static inline linear linear_in(pool *p, const term_store *ts)
{
    return (linear){.pool = p, .terms = ts, .numbers = arena_in(p)};
}

void linear_clear(linear *sum);
void linear_add(linear *sum, num factor, term t);
void linear_finish(linear *sum);

/* All of the above, for `a - b`; `b` may be NO_TERM. */
void linear_read(linear *sum, term a, term b);

/* Whether every leaf is an Int. */
bool linear_has_int_leaves(const linear *sum);

/* Scales the sum by a positive factor so that its coefficients are coprime integers. */
void linear_make_primitive(linear *sum);

/* A term for the sum: an Int if the leaves and all the numbers are. */
term linear_to_term(const linear *sum, term_store *ts);

#endif

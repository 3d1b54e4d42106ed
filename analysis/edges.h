/* The edge of a comparison: where it turns from true to false.
 *
 * An integer's neighbour is 1 away. A real's is epsilon away, or nearer if that value is not valid.
 */
#ifndef SONDE_ANALYSIS_EDGES_H
#define SONDE_ANALYSIS_EDGES_H

#include "terms/bitvectors.h"
#include "terms/build.h"
#include "terms/linear.h"

/* Whether the term is a TERM_LE, or a TERM_EQ of numbers. */
static inline bool is_comparison(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_LE ||
           (kind_of(ts, t) == TERM_EQ && sort_is_numeric(sort_of(ts, term_arg(ts, t, 0))));
}

/* A single bit is a truth value, and has no edge to come near. */
static inline bool is_ordered_value(const term_store *ts, term t)
{
    return sort_is_numeric(sort_of(ts, t)) || term_width(ts, t) > 1;
}

static inline bool is_bits_order(const term_store *ts, term t)
{
    return term_is_bits_op(ts, t, BITS_ULE) || term_is_bits_op(ts, t, BITS_SLE);
}

/* Whether the term is a `<=` of numbers or of bit-vectors. */
static inline bool is_any_order(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_LE || is_bits_order(ts, t);
}

/* Whether it is such an order, or an equation of such values. */
static inline bool has_edge_sides(const term_store *ts, term t)
{
    return is_any_order(ts, t) ||
           (kind_of(ts, t) == TERM_EQ && is_ordered_value(ts, term_arg(ts, t, 0)));
}

/* A number without the positive factors and conversions that bring it to another one's unit. */
term without_scale(const term_store *ts, term t);

/* One way for a comparison to have a truth value. Minimising the slack leads to the edge. */
typedef struct {
    term formula;
    term slack; /* a number that is never negative while the formula holds */
} edge_side;

/* Returns how many there are: an equation is false on two sides. */
uint32_t comparison_sides(term_store *ts, term comparison, bool truth, edge_side sides[2]);

/* The ways for two values to differ: `a < b`, and then `b < a`. Bit-vectors count as unsigned, and
 * have only one way beside 0 or all ones. */
uint32_t unequal_sides(term_store *ts, term a, term b, edge_side sides[2]);

/* `measure` is compared with `limit`, and its first coefficient is positive. */
typedef struct {
    term measure;
    num limit;
    int outward; /* 1 or -1: the side of the limit on which the comparison is false */
    bool is_whole;
    bool is_equation; /* so it is false on both sides */
} comparison_edge;

/* False unless the atom compares numbers that can vary. `e` lasts until `sum` is used again. */
bool edge_read(linear *sum, term_store *ts, term atom, comparison_edge *e);

/* The equation that puts the measure so far outside the edge; inside, if that is negative. */
term edge_equation(const comparison_edge *e, term_store *ts, arena *a, num distance);

static inline num neighbour_distance(bool is_whole, num epsilon)
{
    return is_whole ? NUM_ONE : epsilon;
}

#endif

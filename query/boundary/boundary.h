/* A few valid rows that together touch all the edges of a problem.
 *
 * Each of them is a *boundary goal*. The goals of each independent group are packed into rows
 * greedily, and the rows of all groups are then laid side by side. Each goal has a budget of
 * work (query/effort.h), and one that runs out stays undecided.
 */
#ifndef SONDE_QUERY_BOUNDARY_BOUNDARY_H
#define SONDE_QUERY_BOUNDARY_BOUNDARY_H

#include "opt/optimizer.h"
#include "query/wording.h"

typedef enum {
    /* About `slot`, or about its length if it is a string. */
    EDGE_LEAST,
    EDGE_GREATEST,
    EDGE_ABOVE_LEAST,
    EDGE_BELOW_GREATEST,
    EDGE_RANGE_LOW, /* it has no least value */
    EDGE_RANGE_HIGH,
    EDGE_BELOW_HOLE,
    EDGE_ABOVE_HOLE,
    EDGE_ZERO,
    EDGE_BELOW_ZERO,
    EDGE_ABOVE_ZERO,
    EDGE_SIGNED_GREATEST, /* of a bit-vector: the values beside the change of its top bit */
    EDGE_SIGNED_LEAST,

    /* About `slot`. */
    EDGE_VALUE, /* a truth value, a label, a constructor or a string literal */
    EDGE_OTHER_STRING,
    EDGE_FIRST_STRING,
    EDGE_LAST_STRING,
    EDGE_BEYOND_ASCII, /* a longest string, which has more bytes than characters */
    EDGE_MONTH_START,
    EDGE_MONTH_END,
    EDGE_FEBRUARY_END,
    EDGE_LEAP_DAY,
    EDGE_YEAR_START,
    EDGE_YEAR_END,

    /* About the formula `subject`, which holds in the row; it or its negation is part of
     * `constraint`. */
    EDGE_TIGHT,
    EDGE_TIGHT_BEYOND, /* from the side on which the constraint does not need it */
    EDGE_DISJUNCT,
    EDGE_BRANCH,
    EDGE_BOTH_DISJUNCTS,
    EDGE_OF_PATTERN, /* see query/patterns/edges.h */

    /* About the floor `subject`, to which a rounding in `constraint` is lowered. */
    EDGE_ODD_TIE, /* the result is odd, so rounding to even would give another */
    EDGE_EVEN_TIE,
    EDGE_ROUNDED_OUTWARDS,
    EDGE_ROUNDED_INWARDS,
    EDGE_NOT_ROUNDED,
    EDGE_BARELY_ROUNDED,
    EDGE_ROUNDED_MOST,

    EDGE_OF_OPERATION, /* about the bit-vector `subject` in `constraint`; see query/bit_edges.h */

    EDGE_STATED, /* one of the problem's own goals; `words` is its name */
} boundary_goal_kind;

typedef struct {
    boundary_goal_kind kind;
    term formula; /* holds in a row that meets the goal */
    term fixes;   /* a term to which the formula gives one value, or NO_TERM */
    uint32_t slot, constraint;
    term subject;      /* for EDGE_VALUE the value, unless `ordinal` is a constructor */
    uint32_t ordinal;  /* counts the constraint's comparisons, disjuncts or branches from 1 */
    bool optional;     /* it is dropped if it cannot be met */
    answer met;        /* ANSWER_UNSAT if no valid row meets it */
    uint32_t row;      /* the first that meets it */
    situation when;    /* for a goal about a formula */
    bool is_unproved;  /* the formula states the best value found, and a better one may exist */
    const char *words; /* for EDGE_OF_PATTERN and EDGE_OF_OPERATION */
} boundary_goal;

typedef struct {
    answer answer;
    const char *reason; /* why the answer is unknown, or the limit that ended the search; or null */
    vec(boundary_goal) goals;
    vec(const value *) rows;
    index_vec many_holes; /* slots that are known to have more holes than are goals */
} boundary;

/* Everything in the result lives in `p`. The order's direction is ignored. */
boundary boundary_find(pool *p, const problem *pr, const value_order *order);

/* "seats at its greatest" */
void boundary_goal_write(text *out, const wording *w, const boundary_goal *e);

#endif

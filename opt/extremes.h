/* The least and greatest rows of a problem.
 *
 * Independent groups are solved apart, and a solver is built only for groups that are neither lines
 * nor small polytopes (see analysis/components.h and polytope.h). Keep an `extremes` and reuse it:
 * a tiny problem then allocates nothing. Terms may be rewound between calls. Every row has been
 * checked by the evaluator.
 */
#ifndef SONDE_OPT_EXTREMES_H
#define SONDE_OPT_EXTREMES_H

#include "opt/optimizer.h"

typedef struct extremes extremes;

typedef struct {
    value_order order;
    const uint32_t *first; /* slots to take before the others, which go in their own order */
    uint32_t first_count;
    bool any; /* meet the problem's objectives, and then take any values */
} extremes_request;

/* Everything in it lasts until the next call. */
typedef struct {
    answer answer;
    const char *reason; /* why the answer is unknown, or the row only the best so far; or null */

    /* The rest is for ANSWER_SAT. */
    model *model;
    const value *row;
    const optimum_kind *ends; /* per slot, as from `optimizer_settle` */
    uint32_t open_slot;       /* with a reason: the number whose search was cut short, */
    optimum open;             /* if this has a bound */
    const optimum *optima;    /* per objective of the problem */
} extreme_row;

/* In a child pool of `parent`. After a failure, make another. */
extremes *extremes_new(pool *parent, term_store *ts);

/* Meets the problem's objectives in order, and then settles its slots in order. It reads only the
 * `formula` of a constraint, and no field. */
const extreme_row *extremes_find(extremes *x, const problem *p, const extremes_request *request);

/* Calls `found` for each point of the Pareto front over the slots in `request->first`, until it
 * returns false. Slots that are neither numbers nor Booleans count by length, or not at all.
 * Returns the last result, whose answer is ANSWER_UNSAT once the front is complete. */
typedef bool (*extreme_fn)(void *context, const extreme_row *row);
const extreme_row *extremes_front(extremes *x, const problem *p, const extremes_request *request,
                                  extreme_fn found, void *context);

#endif

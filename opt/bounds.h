/* The least and greatest value of each slot, and the values between. */
#ifndef SONDE_OPT_BOUNDS_H
#define SONDE_OPT_BOUNDS_H

#include "opt/projection/domain.h"

/* Of the measure of a slot (a Boolean is 0 or 1, and a string its length), in the rows that use the
 * slot. */
typedef struct {
    answer used; /* ANSWER_UNSAT if no row does; the rest is for ANSWER_SAT */
    optimum least, greatest;
    domain values;
} slot_bounds;

typedef struct {
    answer answer;
    const char *reason; /* why the answer is unknown or a bound unproved; or null */
    slot_bounds *slots; /* by slot */
} bounds;

/* Bounds the slots that are `wanted`, and finds up to `intervals` intervals of each one's values,
 * unless that is 0. The result lives in `p`. */
bounds bounds_find(pool *p, const problem *pr, const bool *wanted, uint32_t intervals);

#endif

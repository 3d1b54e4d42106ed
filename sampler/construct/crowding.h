/* Notices values that too many rows of the block have had in one column. A search likes some
 * values: a quantity of 1 makes any total small enough.
 *
 * Each column counts only a few values, from the row in which each was taken in. So a count is
 * never too high.
 */
#ifndef SONDE_SAMPLER_CONSTRUCT_CROWDING_H
#define SONDE_SAMPLER_CONSTRUCT_CROWDING_H

#include "smt/sls/sls.h"

enum { COUNTED_VALUES = 8 };

typedef struct {
    int64_t key; /* the number, or its hash */
    uint32_t count;
    uint32_t failures; /* to get rid of it, since that last worked */
    uint32_t excused;  /* the count up to which that is not tried again */
} value_tally;

typedef struct {
    sls_id node;
    sls_wire in_use;
    uint32_t uses;
    value_tally tallies[COUNTED_VALUES];
} wide_column;

typedef vec(wide_column) wide_column_vec;

void crowding_restart(wide_column_vec *columns);

/* The tally of the value that the column has now, if rows should avoid that value; or null. */
value_tally *crowded_value(wide_column *column, const sls *s);

/* The value that the column has now, and the other small integers that are too common in it. */
interval_set crowded_numbers(const wide_column *column, const sls *s, arena *a);

void crowding_fail(value_tally *kept);

/* Counts the row that the search holds. */
void crowding_observe(wide_column_vec *columns, const sls *s);

#endif

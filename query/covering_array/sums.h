/* A rule that bounds a sum in which each part depends on one factor, such as `a + 2 * b <= 30` or
 * `count(x, y, z) == 2`. It tells how far a row is from keeping the rule, and so which cells to
 * change.
 *
 * That is only a guide, in floating point. The oracle still judges the rule.
 */
#ifndef SONDE_QUERY_COVERING_ARRAY_SUMS_H
#define SONDE_QUERY_COVERING_ARRAY_SUMS_H

#include "query/covering_array/tabulate.h"

typedef struct {
    uint32_t factor;
    const double *amounts; /* for each of its levels */
} level_summand;

typedef struct {
    vec(level_summand) parts;
    double low, high;
} level_sum;

/* Null if the rule has no such form. */
const level_sum *level_sum_of(tabulator *t, term rule);

static inline double level_sum_total(const level_sum *sum, const level_space *space,
                                     const level_id *row)
{
    double total = 0;
    vec_each (part, &sum->parts)
        total += part->amounts[row[part->factor] - space->first[part->factor]];
    return total;
}

/* How far a total is outside the bounds. */
static inline double level_sum_excess(const level_sum *sum, double total)
{
    if (total < sum->low)
        return sum->low - total;
    return total > sum->high ? total - sum->high : 0;
}

#endif

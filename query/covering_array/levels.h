/* The levels of all factors, numbered in one sequence. A row is an array with the number of a level
 * for each factor, so its entries ascend.
 *
 * Factors are ordered by their number of levels, with the largest last. The last combinations are
 * then those that need the most rows.
 */
#ifndef SONDE_QUERY_COVERING_ARRAY_LEVELS_H
#define SONDE_QUERY_COVERING_ARRAY_LEVELS_H

#include "query/covering_array/covering.h"

typedef uint32_t level_id;

#define NO_LEVEL UINT32_MAX
#define NO_FACTOR UINT32_MAX

typedef struct {
    uint32_t factor_count, level_count;
    const covering_factor *factors;
    const level_id *first;     /* by factor, with one more entry for the end */
    const uint32_t *factor_of; /* by level */
} level_space;

#endif

/* What the steps of making a covering array share. */
#ifndef SONDE_QUERY_COVERING_ARRAY_INTERNAL_H
#define SONDE_QUERY_COVERING_ARRAY_INTERNAL_H

#include "query/covering_array/combinations.h"
#include "query/covering_array/oracle.h"

/* A combination has a weight unless a kept row has it, or it has been found infeasible or
 * undecided. It is *open* if it has a weight and no row. */
struct covering {
    pool *pool;
    env *env;
    covering_request request;
    level_space space;
    const uint32_t *given_factor; /* by factor: its index in the request */
    level_oracle oracle;
    combination_table table;
    rng random;
    covering_tally tally;
    uint32_t *open_with; /* by level: how many open combinations have it */

    index_vec kept; /* rows, one after the other */
    index_vec made;
    uint32_t dropped_count; /* while shrinking: the rows of `made` that begin with NO_LEVEL */
    uint64_t kept_combinations;
    index_vec undecided; /* combinations on which the greedy search gave up */
    uint32_t *given_row; /* for `covering_row` */
    level_id *offered;   /* for `covering_keep` and `covering_gain` */
    uint64_t next_report;
};

static inline uint32_t made_row_count(const covering *c)
{
    return c->made.count / c->space.factor_count - c->dropped_count;
}

/* Tells the caller of the progress, if that has not been done for a while. */
void covering_report(covering *c);

/* Gives each combination its first weight, unless propagation shows that it is infeasible. */
void covering_survey(covering *c);

/* After the greedy search: a number of rows that every suite needs beside the kept ones. */
uint32_t covering_lower_bound(const covering *c);

/* Takes the weight from each combination of the row. */
void covering_exempt_row(covering *c, const level_id *row);

/* These two unwind at a limit, and leave whole rows in `made`. */
void covering_add_greedy_rows(covering *c);
void covering_drop_rows(covering *c, uint32_t effort);

#endif

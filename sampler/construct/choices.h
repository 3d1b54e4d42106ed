/* What the rows of a part should show, and how often those of the block have shown it.
 *
 * A *choice* is something with few *cases*: a label, a flag, a length, a fee that has three tiers,
 * or the truth of a condition in a rule. An *edge* is a value at an end of a column's range, or at
 * which a comparison changes its truth. A row pursues at most one *goal*: a case that is short of
 * its share, or an edge.
 */
#ifndef SONDE_SAMPLER_CONSTRUCT_CHOICES_H
#define SONDE_SAMPLER_CONSTRUCT_CHOICES_H

#include "sampler/construct/crowding.h"
#include "sampler/engine.h"

typedef struct {
    sls_wire condition;
    sls_wire in_use; /* of its column */
    int direction;   /* -1 or 1 if it is only a bound on the column's least or greatest value */

    bool is_vital; /* it is a case of the shape */
    enum { GOAL_UNPROBED, GOAL_REACHABLE, GOAL_OUT_OF_REACH } verdict; /* holds for all blocks */
    uint64_t probe_work;

    /* Within the block */
    uint32_t hits;
    uint32_t failures;    /* since it was last reached */
    uint32_t rests_until; /* the row before which it is not tried again */
} row_goal;

typedef struct {
    row_goal *cases;
    uint32_t count;
    bool is_column; /* and no mere condition */
    bool is_shape;  /* a label, a length, or whether a value is present */
    sls_id input;   /* that has the column's value wherever that is in use, or NO_SLS_ID */
    uint32_t uses;  /* rows of the block in which it is in use */
} row_choice;

typedef struct {
    pool *pool;
    vec(row_choice) choices; /* first the columns, in the order of declaration */
    vec(row_goal) edges;
    index_vec open_edges; /* that the block has neither shown nor given up */
    wide_column_vec wide_columns;
    uint32_t row;
} row_goals;

/* The graph watches, for each variable, whether it is in use. `slots` has a slot or null for each.
 */
row_goals row_goals_of(sls *s, const slot *const *slots);

void row_goals_restart(row_goals *g);

/* Null if the next row needs none. With `is_thrifty`, it is a case of the shape, or one that has
 * been reached before. */
row_goal *row_goals_pick(row_goals *g, bool is_thrifty, rng *random);

void row_goals_fail(row_goals *g, row_goal *missed);

/* For the rest of the block, unless a row meets it by chance. */
void row_goals_give_up(row_goal *missed);

/* Counts the row that the search holds. */
void row_goals_observe(row_goals *g, const sls *s);

/* The values that a variable can have, as far as is known without a search. */
interval_set variable_values(const sls *s, arena *a, const sls_variable *v);

#endif

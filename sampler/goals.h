/* What the rows of a block have not shown yet: truth values of tests, the edges of comparisons and
 * of constraints, and bits of numbers. Spread sampling steers by these.
 */
#ifndef SONDE_SAMPLER_GOALS_H
#define SONDE_SAMPLER_GOALS_H

#include "sampler/space.h"

/* In order of urgency. */
typedef enum { GOAL_TRUTH, GOAL_EDGE, GOAL_BITS, GOAL_KINDS } goal_kind;

typedef struct {
    gate_id gate;
    goal_kind kind;
    uint32_t failures; /* since the last success */
    wide edge;
} goal;

/* After this many failures a goal is one for the solver. */
enum { HARD_FAILURES = 2 };

typedef vec(goal) goal_vec;

typedef struct {
    uint64_t ones, zeros; /* the bits that have been seen set and clear, or given up on */
} bits_seen;

typedef struct {
    pool *pool;
    const space *space;
    goal_vec all[GOAL_KINDS], open[GOAL_KINDS];
    bits_seen *seen; /* by gate */
    uint32_t open_count;
} goals;

goals goals_of(const space *s);
void goals_reopen(goals *g);

/* Notes a row, and closes the goals that are met or have failed too often. */
void goals_observe(goals *g, const wide *point);

/* An open goal, more likely an urgent one; null if there is none. Valid until the next row. */
goal *goals_pick(goals *g, rng *random);

/* Where a gate should go from this point to bring a goal closer; empty if the point does so. With
 * `last_try`, that aspect of the goal is given up on, and the span is as wide as is useful. */
span goals_aim(goals *g, goal *wanted, const wide *point, bool last_try, rng *random);

/* A truth value or an edge, seen or not; its gate is NO_GATE if there are none. */
restriction goals_any(const goals *g, const wide *point, rng *random);

#endif

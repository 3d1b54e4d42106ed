/* The goals that spread sampling steers by: both truth values of each test, the values at and
 * beside each edge of a comparison or constraint, and each bit of each number, set and clear. A
 * goal is *open* until a row of the block has met it.
 */
#ifndef SONDE_SAMPLER_SPREAD_GOALS_H
#define SONDE_SAMPLER_SPREAD_GOALS_H

#include "sampler/circuit/space.h"

/* In order of urgency. */
typedef enum { SPREAD_TRUTH, SPREAD_EDGE, SPREAD_BITS, SPREAD_KINDS } spread_goal_kind;

typedef struct {
    gate_id gate;
    spread_goal_kind kind;
    uint32_t failures; /* since the last success */
    wide edge;
} spread_goal;

/* After this many failures a goal is one for the solver. */
enum { HARD_FAILURES = 2 };

typedef vec(spread_goal) spread_goal_vec;

typedef struct {
    uint64_t ones, zeros; /* the bits that have been seen set and clear, or given up on */
} bits_seen;

typedef struct {
    pool *pool;
    const sample_space *space;
    spread_goal_vec all[SPREAD_KINDS], open[SPREAD_KINDS];
    bits_seen *seen; /* by gate */
    uint32_t open_count;
} spread_goals;

spread_goals spread_goals_of(const sample_space *s);
void spread_goals_reopen(spread_goals *g);

/* Notes a row, and closes the goals that are met or have failed too often. */
void spread_goals_observe(spread_goals *g, const wide *point);

/* An open goal, more likely an urgent one; null if there is none. Valid until the next row. */
spread_goal *spread_goals_pick(spread_goals *g, rng *random);

/* The values that the goal's gate should take next; empty if this point already shows something
 * new. With `last_try`, the goal (or the one bit aimed at) counts as done from now on, and the span
 * is as wide as is useful. */
span spread_goals_aim(spread_goals *g, spread_goal *wanted, const wide *point, bool last_try,
                      rng *random);

/* A truth value or an edge, seen or not; its gate is NO_GATE if there are none. */
restriction spread_goals_any(const spread_goals *g, const wide *point, rng *random);

#endif

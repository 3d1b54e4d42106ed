/* A suite in the making: candidate tests, and how many steps of each are chosen.
 *
 * Invariants: `holders` counts, for each merit, the chosen prefixes that have it, and `used` is
 * the sum of their lengths, which is at most `allowed`.
 */
#ifndef SONDE_MBT_DATAFLOW_SELECTION_H
#define SONDE_MBT_DATAFLOW_SELECTION_H

#include "mbt/dataflow/profile.h"

typedef struct {
    sequence test;
    credit_vec credits; /* by ascending steps */
    uint32_t chosen;
} candidate;

typedef struct {
    flow_search *search;
    pool *pool;
    vec(candidate) candidates;
    index_vec merits; /* those that some test is known to have */
    uint32_t *holders;
    uint32_t used, allowed;
    credit_vec credits[LANE_COUNT]; /* of the last batch */
} selection;

/* A goal outweighs all the mutants, and a mutant many observations. */
static inline uint64_t merit_weight(const flow_search *s, uint32_t merit)
{
    return merit < s->goals.count ? (uint64_t)1 << 32 : merit < 2 * s->goals.count ? 1 : 16;
}

/* Adds the test in a lane of the last batch, with its credits, and returns its index. */
uint32_t selection_add(selection *x, uint32_t lane);

void selection_choose(selection *x, uint32_t index, uint32_t steps);

/* Spends steps on the merits that have fewer than `times` holders, most weight per step first. */
void selection_fill(selection *x, uint32_t times);

/* Cuts off the steps that no merit below `end` needs. */
void selection_trim(selection *x, uint32_t end);

/* Improves the suite by local search, if some merit has no holder. */
void selection_refine(selection *x);

/* Changes the inputs that no merit depends on, as the request's style asks. */
void selection_restyle(selection *x);

#endif

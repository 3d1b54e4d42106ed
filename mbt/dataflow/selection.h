/* A suite in the making: candidate tests, and how many steps of each are chosen.
 *
 * A *requirement* is a number for one thing that a test can achieve. With G goals: below G, that a
 * goal is covered; below 2G, that it is observed; and from there on, that a mutant is exposed.
 *
 * Invariants: `times_met` counts, for each requirement, the chosen prefixes that meet it, and
 * `used` is the sum of their lengths, which is at most `allowed`.
 */
#ifndef SONDE_MBT_DATAFLOW_SELECTION_H
#define SONDE_MBT_DATAFLOW_SELECTION_H

#include "mbt/dataflow/search.h"

/* That a test meets a requirement once it has run this many steps. */
typedef struct {
    uint32_t requirement;
    uint32_t steps;
} requirement_hit;

typedef vec(requirement_hit) hit_vec;

typedef struct {
    sequence test;
    hit_vec hits; /* by ascending steps */
    uint32_t chosen;
} candidate_test;

typedef struct {
    flow_search *search;
    pool *pool;
    vec(candidate_test) candidates;
    index_vec requirements; /* those that some test is known to meet */
    uint32_t *times_met;
    uint32_t used, allowed;
    hit_vec hits[LANE_COUNT]; /* of the last batch */
} selection;

static inline uint32_t requirement_count(const flow_search *s)
{
    return 2 * s->goals.count + s->mutants.count;
}

/* A goal outweighs all the mutants, and a mutant many observations. */
static inline uint64_t requirement_weight(const flow_search *s, uint32_t requirement)
{
    if (requirement < s->goals.count)
        return (uint64_t)1 << 32;
    return requirement < 2 * s->goals.count ? 1 : 16;
}

/* For the batch that has just run, sets the hits of each lane in `among` to those of the
 * requirements that it meets. `requirements` ascend. */
void selection_profile(selection *x, const index_vec *requirements, lanes among);

/* Adds the test in a lane of the last batch, with its hits, and returns its index. */
uint32_t selection_add(selection *x, uint32_t lane);

void selection_choose(selection *x, uint32_t index, uint32_t steps);

/* Spends steps on the requirements met fewer than `times` times, most weight per step first. */
void selection_fill(selection *x, uint32_t times);

/* Cuts off the steps that no requirement below `end` needs. */
void selection_trim(selection *x, uint32_t end);

/* Improves the suite by local search, if some requirement is not met. */
void selection_refine(selection *x);

/* Changes the inputs that no requirement depends on, as the request's style asks. */
void selection_restyle(selection *x);

#endif

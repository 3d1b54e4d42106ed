/* Large-neighbourhood search: asks the solver for the goals that local search fails on.
 *
 * In a large circuit it frees only the inputs near the goal. The neighbourhood grows while the
 * calls are cheap, and shrinks when they are not. Each row earns some ticks, and calls are made
 * only while some are left.
 */
#ifndef SONDE_SAMPLER_SPREAD_NEIGHBOURHOOD_SEARCH_H
#define SONDE_SAMPLER_SPREAD_NEIGHBOURHOOD_SEARCH_H

#include "sampler/circuit/local_search.h"
#include "sampler/spread/goals.h"

typedef struct {
    const sample_space *space;
    oracle *whole; /* for the whole circuit; made when it is first needed */
    int64_t ticks; /* earned and not yet spent */
    uint32_t size; /* the inputs in a neighbourhood */
} neighbourhood_search;

void lns_restart(neighbourhood_search *lns);

/* Once a row; may move the local search. If that `is_stuck`, any goal will do, even none. */
void lns_step(neighbourhood_search *lns, spread_goals *g, local_search *ls, bool is_stuck,
              rng *random);

#endif

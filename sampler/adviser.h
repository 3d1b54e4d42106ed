/* Asks the solver for the goals that local search fails on, as far as an allowance of work goes.
 *
 * In a large circuit it frees only the inputs near the goal (large neighbourhood search). The
 * neighbourhood grows while the calls are cheap, and shrinks when they are not.
 */
#ifndef SONDE_SAMPLER_ADVISER_H
#define SONDE_SAMPLER_ADVISER_H

#include "sampler/goals.h"
#include "sampler/rover.h"

typedef struct {
    const space *space;
    oracle *whole;  /* for the whole circuit; made when it is first needed */
    int64_t ticks;  /* earned and not yet spent */
    uint32_t reach; /* the inputs in a neighbourhood */

} adviser;

void adviser_restart(adviser *a);

/* Once a row; may move the rover. If that `is_stuck`, any goal will do, even none. */
void adviser_consult(adviser *a, goals *g, rover *r, bool is_stuck, rng *random);

#endif

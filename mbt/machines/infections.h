/* Goals for faults: to fire a transition where a mutant would act otherwise than the model. */
#ifndef SONDE_MBT_MACHINES_INFECTIONS_H
#define SONDE_MBT_MACHINES_INFECTIONS_H

#include "mbt/machines/mutation.h"

/* Appends the goal of infecting the mutant. `refusals` has the goals for unspecified inputs that it
 * may use, or is null. */
void infection_add(goal_set *set, const mutant *m, const goal_set *refusals);

/* A search whose tests each end at an infection. It gives the goals their status, and has one in
 * `divisor` of the option `search-visits`. */
suite infections_search(pool *p, goal_set *set, const suite_request *like, uint32_t divisor);

#endif

/* Tests that choose each input when it is due.
 *
 * A walk draws a few inputs, and sends the one that meets an open goal or else has the rarest
 * effect so far. Every second walk picks the transition by chance, and only its values so. Each
 * walk has a style of its own, as in swarm testing (Groce and others, 2012).
 */
#ifndef SONDE_MBT_MACHINES_ONLINE_WALK_H
#define SONDE_MBT_MACHINES_ONLINE_WALK_H

#include "mbt/machines/online/forecast.h"

typedef struct online_walker online_walker;

/* Of the request, only the seed and the bounds on values are read. */
online_walker *online_walker_new(forecaster *f, const goal_set *goals,
                                 const suite_request *request);

/* Runs a whole test that has begun. It sends no input after `max_steps` steps. */
void walk_online(online_walker *w, uint64_t max_steps);

#endif

/* Every instance once, or how many there are.
 *
 * A finite set is listed by number, so nothing is remembered. An endless one is listed in *rounds*,
 * each through a wider window on it, and a hash of each value keeps it from coming again.
 */
#ifndef SONDE_INSTANCES_LISTING_LISTER_H
#define SONDE_INSTANCES_LISTING_LISTER_H

#include "instances/instance_rows.h"

typedef struct instance_lister instance_lister;

/* In the question's pool. The root must have instances. If they are endless and the request has no
 * count, it unwinds with FAILURE_INPUT. `counts` says whether only their number is wanted. */
instance_lister *instance_lister_new(const instance_question *q, bool counts);

/* Gives the next row. False if there is none. */
bool instance_lister_step(instance_lister *l);

/* In place of the steps: how many rows they would give. */
num instance_lister_count(instance_lister *l);

/* Gives the notes on what is left out. */
query_outcome instance_lister_finish(instance_lister *l);

#endif

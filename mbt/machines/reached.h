/* The regions that searches have come upon, each with the shortest known path to it. A backward
 * search steers by them, and ends when it meets one.
 */
#ifndef SONDE_MBT_MACHINES_REACHED_H
#define SONDE_MBT_MACHINES_REACHED_H

#include "mbt/machines/goals.h"
#include "mbt/machines/space.h"

typedef struct reached_states reached_states;

reached_states *reached_new(space *sp);

/* Records a step from a region that has been reached. */
void reached_add(reached_states *a, region_id from, action taken, region_id to);

/* Appends the path from the initial region, in the space's pool. */
void reached_path(const reached_states *a, region_id to, action_vec *path);

typedef struct {
    region_id met;   /* a region with a state that meets the formula, or NO_REGION */
    double distance; /* otherwise about how many comparisons fail in the nearest region */
} nearest_region;

/* Looks among the regions at most `depth` steps deep that are at these locations: one for each
 * machine, or NO_INDEX for any. It may overlook some. */
nearest_region reached_locate(reached_states *a, const uint32_t *at, term formula, uint32_t depth);

#endif

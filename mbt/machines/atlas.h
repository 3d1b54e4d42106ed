/* The regions that searches have come upon, each with the shortest known path to it. A backward
 * search steers by them, and ends when it meets one.
 */
#ifndef SONDE_MBT_MACHINES_ATLAS_H
#define SONDE_MBT_MACHINES_ATLAS_H

#include "mbt/machines/goals.h"
#include "mbt/machines/space.h"

typedef struct atlas atlas;

atlas *atlas_new(space *sp);

/* Records a step from a region that is in the atlas. */
void atlas_add(atlas *a, region from, action taken, region to);

/* Appends the path from the initial region, in the space's pool. */
void atlas_path(const atlas *a, region to, action_vec *path);

typedef struct {
    region met;      /* a region with a state that meets the formula, or NO_REGION */
    double distance; /* otherwise about how many comparisons fail in the nearest region */
} bearing;

/* Looks among the regions at most `depth` steps deep that are at these locations: one for each
 * machine, or NO_INDEX for any. It may overlook some. */
bearing atlas_locate(atlas *a, const uint32_t *at, term formula, uint32_t depth);

#endif

/* The whole points of a convex polygon: two integers under linear inequalities. */
#ifndef SONDE_SAMPLER_ENUMERATE_POLYGONS_H
#define SONDE_SAMPLER_ENUMERATE_POLYGONS_H

#include "sampler/recoding/restatement.h"

/* False if the restatement is anything else, or lacks stated bounds. The count lives in `a`. */
bool count_polygon(const restatement *r, arena *a, num *total);

#endif

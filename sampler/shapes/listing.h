/* Lists the complete shapes of a narrowing by ascending size, with a depth-first search for each
 * size. The list ends after a size at which no larger shape was left unrefuted.
 */
#ifndef SONDE_SAMPLER_SHAPES_LISTING_H
#define SONDE_SAMPLER_SHAPES_LISTING_H

#include "sampler/enumerate/enumerator.h"
#include "sampler/shapes/narrowing.h"

typedef struct {
    narrowing *narrowing;
    const sample_request *request; /* its greatest length, if it has one, bounds each root's size */
    uint32_t size;                 /* of the shapes that are being listed */
    uint32_t next_constructor;     /* for the first hole */
    bool has_larger, is_on_shape;
} shape_listing;

shape_listing shape_listing_of(narrowing *n, const sample_request *request);

typedef enum { LISTING_SHAPE, LISTING_END, LISTING_GAVE_UP } listing_outcome;

/* Leaves the narrowing at the next shape, whose fields may have no solution. */
listing_outcome shape_listing_next(shape_listing *l, work_quota quota);

/* Lists the values of the part's plain variables, and then of the fields of the shape at hand. Of
 * the former only the `wanted` ones count; null stands for all. Free `p` before the next step. */
enumerator *shape_enumerator(pool *p, const narrowing *n, const bool *wanted,
                             const sample_request *request);

/* The same variables as the first members of a plan. Null if it cannot be prepared. */
struct plan *shape_plan(pool *p, const narrowing *n, const sample_request *request);

/* From the values of either, in that order, writes those of the roots and the plain variables. */
void shape_read(narrowing *n, const value *listed, arena *a, value *values);

/* A root that seems to have no greatest size, or NO_HOLE. */
uint32_t shape_boundless_root(narrowing *n);

#endif

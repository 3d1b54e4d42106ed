/* The length, area or volume that one grid point of a box stands for, in the space of all the
 * reals.
 *
 * A slanting segment has fewer points to its length than one along an axis, so pieces of the same
 * dimension cannot be weighed by their points alone.
 */
#ifndef SONDE_SAMPLER_UNIFORM_MEASURE_H
#define SONDE_SAMPLER_UNIFORM_MEASURE_H

#include "base/real.h"
#include "sampler/circuit/lower.h"

typedef struct {
    bulk per_point; /* in steps of the grid */
    gate_id bend;   /* unless NO_GATE, `per_point` is only typical: it varies with this gate */
} point_measure;

/* For settled, finite spans. */
point_measure measure_in(pool *parent, const lowering *of, const span *spans);

#endif

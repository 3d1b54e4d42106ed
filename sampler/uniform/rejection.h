/* Exact uniform sampling by rejection from a union of proposals.
 *
 * The space is split into disjoint *cells*, each with a proposal. A draw picks a cell by the size
 * of its proposal (for reals, by its measure), draws from that, and starts over unless the point is
 * a solution in the cell. So every solution is equally likely, and no cell's true size need be
 * known. Splitting only makes that cheaper: it always cuts the cell that wastes most draws, at a
 * test that they fail on.
 */
#ifndef SONDE_SAMPLER_UNIFORM_REJECTION_H
#define SONDE_SAMPLER_UNIFORM_REJECTION_H

#include "sampler/circuit/space.h"

typedef struct rejection rejection;

/* In a child of the space's pool. */
rejection *rejection_new(const sample_space *s);
void rejection_free(rejection *r);

/* Splits until a row costs at most `target` ticks, or `effort` ticks are spent. Returns the cost
 * that a trial has shown, which is infinite if it found too few solutions to tell. */
double rejection_refine(rejection *r, double target, uint64_t effort, rng *random);

/* A solution that the last trial came across, or null. */
const wide *rejection_witness(const rejection *r);

/* After a finite cost. */
point_source *rejection_source(rejection *r);

#endif

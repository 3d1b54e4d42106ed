/* Rows of the spread and even modes for a blasted part. A row starts as a uniform solution, and
 * then gets one demand after another, each of which changes it if need be.
 *
 * Invariants: the finder's solution is the row, and meets the finder's demands. Nothing that a
 * block learns outlasts it.
 */
#ifndef SONDE_SAMPLER_BITS_STEERED_H
#define SONDE_SAMPLER_BITS_STEERED_H

#include "sampler/bits/goals.h"

typedef struct steered_rows steered_rows;

/* It lives in the part's pool. */
steered_rows *steered_rows_new(blasted_part *b, bit_source *source, const sample_request *request);

void steered_rows_restart(steered_rows *s);

/* The words of a simulation with the row in lane 0. They last until the next call. */
const uint64_t *steered_rows_draw(steered_rows *s, rng *random);

#endif

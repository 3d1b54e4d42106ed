/* Further tests from given ones: random ones, and simpler ones. All keep the model's assertions. */
#ifndef SONDE_MBT_DATAFLOW_VARIANTS_H
#define SONDE_MBT_DATAFLOW_VARIANTS_H

#include "base/random.h"
#include "mbt/dataflow/trace.h"
#include "query/shrink/shrinker.h"

/* Starts as one of the examples does, and goes on with values that are theirs, the model's
 * constants or random. It ends early where no step that it tries is allowed. There must be an
 * example, and each must have a step. The trace is overwritten. */
sequence sequence_at_random(arena *into, trace *t, const sequence_vec *examples, uint32_t length,
                            rng *random);

typedef struct {
    /* If it fails, it sets the length to that at which it does. It may overwrite the trace. */
    retest (*test)(void *user, sequence *candidate);
    void *user;
} sequence_test;

/* Makes a failing test shorter, and then its inputs nearer to 0 or false, in place. Its numbers
 * then live in `into`. */
shrink_tally sequence_shrink(arena *into, trace *t, sequence *failing, sequence_test asked);

#endif

/* Lowering an objective that the bridge has made a sum of words. Arithmetic could not move it, so
 * its bits are cleared from the highest down (Nadel and Ryvchin, 2016). */
#ifndef SONDE_SMT_BRIDGE_DESCEND_H
#define SONDE_SMT_BRIDGE_DESCEND_H

#include "smt/engine.h"

typedef struct {
    term bits; /* they grow with the objective; NO_TERM if it has no words */
    term rest; /* what is left for arithmetic to lower, or NO_TERM */
} split_objective;

/* The objective has been simplified. */
split_objective split_by_words(engine *e, term objective);

/* After a search that has found a model: replaces it by the best that these ticks find. */
void descend_by_bits(engine *e, const engine_request *q, split_objective objective, uint64_t ticks);

#endif

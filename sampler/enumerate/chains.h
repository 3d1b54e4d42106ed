/* A *chain* is a row of integers, each between bounds of its own and at least some constant more
 * than the one before: a start and an end, the keys of a map, a sorted list.
 */
#ifndef SONDE_SAMPLER_ENUMERATE_CHAINS_H
#define SONDE_SAMPLER_ENUMERATE_CHAINS_H

#include "sampler/engine.h"

/* False if the part, which is connected, is anything else. The count lives in `a`. */
bool count_chain(pool *scratch, const part *of, arena *a, num *total);

#endif

/* Crossover makes two new solutions of a part from two old ones, by swapping runs of values.
 *
 * A swap is kept only if each tendency holds in as many of the two rows as before. So rows from a
 * few cases become rows of many, and the shares stay exactly as they were.
 */
#ifndef SONDE_SAMPLER_CROSSOVER_H
#define SONDE_SAMPLER_CROSSOVER_H

#include "sampler/engine.h"

typedef struct crossover crossover;

crossover *crossover_new(pool *p, const part *of, const tendency *tendencies, uint32_t count);

/* Each row has a value per variable. */
void crossover_mix(crossover *x, value *rows[2], rng *random);

#endif

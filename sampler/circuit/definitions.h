/* Two choices that are made before a part becomes a circuit: which variables its equations define,
 * and on how fine a grid the reals lie that stay free.
 */
#ifndef SONDE_SAMPLER_CIRCUIT_DEFINITIONS_H
#define SONDE_SAMPLER_CIRCUIT_DEFINITIONS_H

#include "sampler/engine.h"

/* Maps variables to the formulas that give them exactly one value whatever the others are. A
 * formula defines at most one variable. Definitions may form cycles. */
term_map choose_definitions(pool *p, const part *of);

/* How many steps of the grid make 1: a power of ten that puts about a million steps across the
 * thinnest region that the constants can make, times the factors other than 2 and 5 of `also` and
 * of the denominators in equations. 0 if that is too many. */
int64_t choose_grid(pool *p, const part *of, num also);

/* A positive integer without its factors 2 and 5. */
num without_decimal_factors(arena *a, num n);

#endif

/* Turns a part into a circuit, and the circuit's points back into values.
 *
 * A variable that an equation defines becomes a gate, and any other an input. Free reals lie on a
 * grid, strings are tokens, and a declared sort has as many elements as the part can tell apart.
 * So each solution of the circuit gives one of the part, and different ones give different ones.
 * The converse holds if `is_complete`.
 */
#ifndef SONDE_SAMPLER_CIRCUIT_LOWER_H
#define SONDE_SAMPLER_CIRCUIT_LOWER_H

#include "sampler/strings/tokens.h"

typedef struct {
    part part;
    circuit circuit; /* its outputs are the part's variables, in order */
    int64_t *units;  /* by variable: the gate's value for the number 1 */
    int64_t grid;    /* the unit of free reals; 0 if there are none */
    token_table tokens;
    bool is_complete;
} lowering;

/* Null if the part has something that a circuit cannot state. The grid has room for multiples of
 * one over `denominator`. */
lowering *lower_part(pool *p, const part *of, string_purpose why, uint32_t max_length,
                     num denominator);

/* A value per variable. */
void lowering_read(lowering *l, const wide *point, rng *random, arena *a, value *values);

#endif

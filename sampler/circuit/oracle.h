/* An oracle answers questions about a circuit with the solver. It turns the gates back into terms,
 * in a store of its own. */
#ifndef SONDE_SAMPLER_CIRCUIT_ORACLE_H
#define SONDE_SAMPLER_CIRCUIT_ORACLE_H

#include "sampler/circuit/circuit.h"
#include "sat/sat.h"

typedef struct oracle oracle;

/* In a child pool of `parent`. Every solution of the circuit must be within the spans. */
oracle *oracle_new(pool *parent, const circuit *c, const span *proved);
void oracle_free(oracle *o);

/* Later solutions lie within these limits, for which the circuit fits. Until this is called, only
 * the inputs of a solution are given, and they may be endless. */
void oracle_confine(oracle *o, const span *limits);

/* Hints for the next question. `random` may be null. */
void oracle_prefer(oracle *o, restriction wanted);
void oracle_randomize(oracle *o, rng *random);

/* Is there a solution that meets the restrictions? Gives up after `ticks`, unless that is 0. */
answer oracle_ask(oracle *o, const restriction *assumed, uint32_t count, uint64_t ticks);

/* After ANSWER_SAT, until the next question. */
const wide *oracle_point(const oracle *o);

#endif

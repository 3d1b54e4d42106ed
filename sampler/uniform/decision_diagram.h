/* A decision diagram of all the solutions of a space, to count them and draw them uniformly.
 *
 * It has a layer per input. A state is what the rest of the circuit still needs to know of the
 * inputs so far: partial sums, and the values of gates whose users are not complete. Assignments
 * with the same state share a node, so this is counting by dynamic programming.
 */
#ifndef SONDE_SAMPLER_UNIFORM_DECISION_DIAGRAM_H
#define SONDE_SAMPLER_UNIFORM_DECISION_DIAGRAM_H

#include "sampler/circuit/space.h"

typedef struct diagram diagram;

/* In a child of the space's pool. Null if it would take more than `effort` ticks. */
diagram *diagram_new(const sample_space *s, uint64_t effort);

/* The number of solutions. */
num diagram_count(const diagram *d, arena *a);

/* Null if there is no solution. */
point_source *diagram_source(diagram *d);

#endif

/* Draws the solutions of a logic, as uniformly as it can. Inputs that are defined are computed, and
 * each independent piece of the rest gets the first way that suits it: its cases (cases.h), a list
 * of all its solutions, or a walk (walk.h). A hard piece starts again with its backbone
 * (backbone.h).
 */
#ifndef SONDE_SAMPLER_BITS_SOURCE_H
#define SONDE_SAMPLER_BITS_SOURCE_H

#include "sampler/bits/logic.h"
#include "sat/sat.h"

typedef struct {
    uint64_t effort;     /* ticks for each way to be exact */
    uint64_t cost;       /* the most ticks that an exact solution may take */
    bool needs_exact;    /* a walk would be of no use */
    uint32_t walk_steps; /* for each solution, where steps are cheap */
    uint64_t seed;
    bool has_backbone; /* its backbone has been sought already */
} bit_source_request;

typedef struct bit_source bit_source;

/* For the solutions in which `assumed` is true. After ANSWER_SAT, the source lives in a child pool
 * of `parent`. */
answer bit_source_prepare(pool *parent, const bit_logic *whole, net assumed,
                          const bit_source_request *request, bit_source **result);

bool bit_source_is_exact(const bit_source *s);

/* The way of the piece that took most to draw. */
const char *bit_source_name(const bit_source *s);

void bit_source_restart(bit_source *s);

/* Writes the inputs of a solution to lane 0. */
void bit_source_draw(bit_source *s, rng *random, uint64_t *words);

#endif

/* Solutions of a logic that are varied, but only roughly uniform.
 *
 * A step has the solver decide the inputs at random. Where that is cheap it decides them all, so
 * that rows owe each other nothing. Otherwise some stay as they were in the last solution. Random
 * flips then even out some of the solver's bias. They work on 64 *chains* at once, one in each
 * lane, which give the rows in turn. Where steps are dear, a chain gives several rows for one step.
 */
#ifndef SONDE_SAMPLER_BITS_WALK_H
#define SONDE_SAMPLER_BITS_WALK_H

#include "sampler/bits/finder.h"

typedef struct {
    pool *pool;
    const bit_logic *logic;
    bool *anchor;      /* by input: the solution from which each block starts */
    uint64_t patience; /* ticks for one step */
    uint32_t steps;    /* for each solution, where they are cheap */

    /* Within the block */
    bit_finder *finder; /* or null until the first step */
    bool *position;
    double freed;        /* the share of the inputs that a step decides anew */
    int64_t spare_ticks; /* for further steps */
    uint64_t *chains;    /* by input: its value in each lane */
    uint64_t stale;      /* the lanes that have not changed since they gave a row */
    uint32_t rows;
} bit_walk;

/* Looks for the anchor. ANSWER_UNKNOWN if that takes more than `effort` ticks. */
answer bit_walk_prepare(bit_walk *w, pool *p, const bit_logic *l, uint64_t effort, rng *random);

void bit_walk_restart(bit_walk *w);

/* Writes a value per input. */
void bit_walk_draw(bit_walk *w, rng *random, bool *inputs);

/* The ticks for one solution, in a short trial. */
uint64_t bit_walk_cost(bit_walk *w, rng *random);

#endif

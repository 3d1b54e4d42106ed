/* Picks varied values for one step in a concrete state, without the solver.
 *
 * Faults show at the edges of what a guard allows, where a value meets one that is stored already,
 * and where values differ from each other. So each parameter gets one of those three by chance.
 */
#ifndef SONDE_MBT_MACHINES_PICKER_H
#define SONDE_MBT_MACHINES_PICKER_H

#include "mbt/machines/interpreter.h"
#include "sampler/sampler.h"

typedef struct {
    pool *pool;
    interpreter *interpreter;
    sample_request sampling;
    rng random;
    bool repeats_values;   /* most values are reused, rather than a few */
    const value **samples; /* by gate: rows of its declared types; null until they are needed */
    arena memory, picked;
    term_map open; /* the parameters that have no value yet */
    value_vec row;
} picker;

/* `sampling` has the seed, and the bounds for parameters that lack them. */
picker picker_in(pool *p, const transition_system *sys, sample_request sampling);

/* A row of the gate with which the formula holds in the state, or null if a few tries find none.
 * The row lasts until the next call. */
const value *picker_draw(picker *k, const value *state, uint32_t gate_index, term formula);

#endif

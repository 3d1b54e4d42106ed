/* Stepping through a model beside a running system, for tools that test online.
 *
 * The stepper holds every state that the model can be in after the steps so far, hidden moves
 * included. Values are rows of a gate's `parameters`: one value for each slot. A step that the
 * model does not allow changes nothing, and neither does a failure that unwinds. A question that
 * cannot be decided, such as a step past the bounds of a variable, unwinds with FAILURE_LIMIT.
 * Stepping leaves no terms behind.
 */
#ifndef SONDE_MBT_MACHINES_STEPPER_H
#define SONDE_MBT_MACHINES_STEPPER_H

#include "mbt/machines/replay.h"

typedef struct stepper stepper;

/* In a child pool of `parent`, at the initial state. The system must outlive it. */
stepper *stepper_new(pool *parent, const transition_system *sys, uint64_t seed);
void stepper_reseed(stepper *s, uint64_t seed);

/* The transitions on inputs and outputs that can fire now, in ascending order. The result lasts
 * until the next call. */
const index_vec *stepper_fireable(stepper *s);

/* Finds values with which the transition can fire, and takes no step. False if there are none.
 * The row lasts until the next choice. */
bool stepper_choose(stepper *s, uint32_t transition_index, value_choice how, const value **row);

/* The epsilon, range and length that later choices use in place of the defaults. */
void stepper_set_order(stepper *s, value_order order);

/* Takes an input that was sent or an output that was seen. False if the model does not allow it. */
bool stepper_step(stepper *s, uint32_t gate_index, const value *row);

/* For a step with a list or map that is too long for a row. Unwinds as undecided, unless the model
 * is sure not to allow it. */
void stepper_doubt_oversized(stepper *s, uint32_t gate_index, const field *parameter);

/* Takes the observation that no output comes: quiescence (Tretmans, 1996). */
bool stepper_silence(stepper *s);

/* Undoes the last step or silence. False at the start, or further back than `step-history`. */
bool stepper_back(stepper *s);

void stepper_restart(stepper *s);

/* The possible states, each a row of the system's `state`. They last until the next step. */
uint32_t stepper_state_count(const stepper *s);
const value *stepper_state(const stepper *s, uint32_t index);

/* ---- For a tester that works on states and moves. Doubt does not unwind here. ---- */

tracker *stepper_tracker(stepper *s);

/* The possible states. They last until the next step. */
const layer *stepper_layer(stepper *s);

/* The states after a step, which is not taken. They last until the next step or preview. */
const layer *stepper_preview(stepper *s, const step *next);

/* Takes the step that was last previewed, which must lead to some state. */
void stepper_commit(stepper *s);

/* A row with which the move's guard holds in the state, or null if a short search finds none. It
 * lasts until the next choice. */
const value *stepper_choose_for(stepper *s, const value *state, const move *m, value_choice how);

/* Likewise, but it keeps each value of `wanted` that it can, and makes the others simple. The guard
 * may have further variables, for which any values will do. */
const value *stepper_choose_near(stepper *s, const value *state, const move *m,
                                 const value *wanted);

#endif

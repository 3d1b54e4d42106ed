/* Lets another engine *pin* the truth of some formulas in the next row of a construction. */
#ifndef SONDE_SAMPLER_CONSTRUCT_PINS_H
#define SONDE_SAMPLER_CONSTRUCT_PINS_H

#include "sampler/engine.h"

/* As `prepare_construction`, with formulas that can be pinned. */
preparation prepare_pinnable(pool *p, const part *of, const term *formulas, uint32_t count,
                             const sample_request *request);

/* Takes back the pins, and makes a fresh row for the next ones to change. */
void construction_unpin(sampling_engine *self, rng *random);

/* Pins the formula of that index, to the truth that is wanted if the earlier pins allow it, and
 * else to the other. Returns that truth. It searches for longer if the pin `is_urgent`. */
bool construction_pin(sampling_engine *self, uint32_t formula, bool wanted, bool is_urgent);

/* Pins it to the truth that it has, and returns that. */
bool construction_pin_as_is(sampling_engine *self, uint32_t formula);

/* Whether local search finds a row in which it has that truth, and the formula `given` holds unless
 * that is null. It pins nothing. */
bool construction_can_meet(sampling_engine *self, uint32_t formula, bool truth,
                           const uint32_t *given);

/* After the last pin: the next draw keeps them all. */
void construction_keep_pins(sampling_engine *self);

#endif

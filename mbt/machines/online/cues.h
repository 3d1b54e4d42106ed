/* A test that was planned or seen before, as inputs to send again. The system may choose otherwise
 * this time, so each input is fitted to the states that the model is then in.
 */
#ifndef SONDE_MBT_MACHINES_ONLINE_CUES_H
#define SONDE_MBT_MACHINES_ONLINE_CUES_H

#include "mbt/machines/online/forecast.h"

/* The inputs of the steps that the replay has just allowed. Their rows are the test's own. */
cue_vec cues_of_test(pool *p, replay *r, const test *t);

/* Runs a whole test that has begun. It sends no input after `max_steps` steps. Returns how many
 * inputs it passed over because the model had no place for them. */
uint32_t play_cues(forecaster *f, const cue_vec *cues, uint64_t max_steps);

#endif

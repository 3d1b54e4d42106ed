/* Shrinks a failing test against the running system: fewer inputs, then simpler values.
 *
 * Each attempt is played as cues, so an input whose guard no longer holds is repaired or passed
 * over, and the system only ever gets what the model allows.
 */
#ifndef SONDE_MBT_MACHINES_ONLINE_SHRINK_LOG_H
#define SONDE_MBT_MACHINES_ONLINE_SHRINK_LOG_H

#include "mbt/machines/online/cues.h"

/* A copy of a dialogue that has failed. */
typedef struct {
    pool *pool;
    talk_status status;
    bool awaits_reset;
    test log;
    cue_vec sent;
} failed_test;

failed_test failed_test_of(pool *parent, const dialogue *d);

/* Plays it as a test that has begun, and says whether that fails in the same way. If it
 * `borrows`, its inputs follow the outputs (borrow.h). */
bool fails_again(forecaster *f, const failed_test *t, bool borrows);

uint64_t hash_of_log(const transition_system *sys, const test *log);

/* Replaces `least` by ever simpler failures. It stays whole if this unwinds. A system that
 * varies from run to run gets each attempt several times. */
void shrink_failed_test(forecaster *f, failed_test *least, bool system_varies);

#endif

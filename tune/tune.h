/* Looks for the setting of the options under which some instances cost least (docs/tuning.md).
 *
 * An *instance* is whatever the caller can run under a setting. Some are *held out*: no other
 * setting than the start is run on them until the best one has been chosen, and they can only
 * refute it. Every choice depends on ticks and the seed alone, so the outcome is the same each
 * time.
 */
#ifndef SONDE_TUNE_TUNE_H
#define SONDE_TUNE_TUNE_H

#include "base/env.h"
#include "tune/knobs.h"

typedef enum {
    RUN_DECIDED,
    RUN_UNDECIDED, /* it gave up by itself */
    RUN_CAPPED,    /* it was stopped */
} run_end;

/* What a setting did on an instance. */
typedef struct {
    run_end end;
    uint64_t answer;         /* a hash of what every setting must agree on */
    uint32_t faults, missed; /* for AIM_FEWEST_MISSED */
    uint32_t goals;          /* that it covered; a better setting covers no fewer in all */

    /* The tuner fills these in. */
    uint64_t work;
    uint64_t knobs_in_use;
} tune_run;

typedef enum {
    ROLE_OPEN, /* the tuner gives it one of the others */
    ROLE_TRAINING,
    ROLE_HELD_OUT,
    ROLE_UNDECIDED, /* left out, since the start does not decide it */
    ROLE_TOO_HARD,  /* left out, since the start does not finish it within its share */
} tune_role;

typedef enum { AIM_LEAST_WORK, AIM_FEWEST_MISSED } tune_aim;

typedef struct {
    tune_aim aim;
    const knob_list *knobs;
    uint64_t budget; /* in ticks, for all the runs together */
    uint64_t seed;
    tune_role *roles; /* by instance; the tuner changes them */
    uint32_t instance_count;

    /* Runs an instance, in a pool that is then freed. The environment has the setting, a limit, and
     * no work or counts yet. It may unwind. An instance is first run under the start. */
    void (*run)(void *user, pool *p, uint32_t instance, tune_run *result);
    void (*progress)(void *user, uint64_t spent); /* or null */
    void *user;
} tune_request;

/* The sums over some runs. */
typedef struct {
    uint64_t work, faults, missed, goals;
} tune_totals;

/* One setting beside another, on the same instances. */
typedef struct {
    uint32_t count, wins, losses;
    tune_totals before, after;
    run_end end; /* of the last run. Unless it is decided, the figures are for those before it */
    uint32_t last_instance;
    double gains, squared_gains, weights; /* see `comparison_add` */
} tune_comparison;

/* What the held-out instances say of the best setting. */
typedef enum {
    HELD_OUT_GAIN,       /* also if nothing was compared */
    HELD_OUT_SLIGHT,     /* no loss, but less gain than a winner needs */
    HELD_OUT_UNMEASURED, /* a limit of the environment came first */
    HELD_OUT_LOSS,
    HELD_OUT_TOO_DEAR, /* a run was stopped when the loss was plain */
    HELD_OUT_UNDECIDED,
} held_out_verdict;

typedef struct {
    options best; /* on the training instances */
    held_out_verdict verdict;
    tune_comparison training, held_out; /* of the best beside the start; empty if they are equal */
    uint32_t settings, runs;            /* that were tried and made */
    uint64_t spent;
    bool wants_more; /* the budget ended the search */

    /* If two settings give different answers, this is all that counts. */
    bool is_contradicted;
    options contradicting; /* the one that is not the start */
    uint32_t contradicted_instance;
} tune_outcome;

/* Whether the start should be kept in place of the best setting. */
static inline bool tune_is_refuted(const tune_outcome *o)
{
    return o->verdict == HELD_OUT_LOSS || o->verdict == HELD_OUT_TOO_DEAR ||
           o->verdict == HELD_OUT_UNDECIDED;
}

/* The start is the environment's setting, and a failure under that one unwinds. A limit of the
 * environment only ends the search, with the best so far. */
tune_outcome tune_settings(pool *p, const tune_request *request);

#endif

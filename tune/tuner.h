/* The inside of a tuner, for the files of this folder.
 *
 * Invariant: the start and the best setting have a decided run on each training instance.
 */
#ifndef SONDE_TUNE_TUNER_H
#define SONDE_TUNE_TUNER_H

#include "base/map.h"
#include "base/vec.h"
#include "tune/tune.h"

typedef struct {
    pool *pool;
    env *env;
    const tune_request *request;
    options start;
    tune_outcome outcome;
    index_vec training, held_out;
    double noise; /* costs far below this say little */

    uint64_t limit;   /* on `outcome.spent`, in the current phase */
    bool has_run_out; /* that limit has cut a run short */

    /* No run is made twice. */
    vec(options) settings;
    map setting_of_hash;
    vec(tune_run) runs;
    map run_of; /* by setting and instance */
} tuner;

static inline uint64_t tuner_ticks_left(const tuner *t)
{
    return t->limit > t->outcome.spent ? t->limit - t->outcome.spent : 0;
}

static inline bool tuner_must_stop(const tuner *t)
{
    return t->has_run_out || t->outcome.is_contradicted || limits_reached(t->env);
}

/* ---- runs.c ---- */

/* The run is capped if it needs over `cap` ticks, or if the tuner must stop. */
tune_run tuner_run(tuner *t, const options *setting, uint32_t instance, uint64_t cap);

/* A run that has been made. */
tune_run tuner_recall(tuner *t, const options *setting, uint32_t instance);

/* Of such runs. */
uint64_t tuner_work_on(tuner *t, const options *setting, const index_vec *instances);

/* By the work of such runs, the least first. */
void tuner_sort_by_work(tuner *t, const options *setting, index_vec *instances);

/* ---- racing.c ---- */

/* The best setting with one knob turned, and how it has done beside that. */
typedef struct {
    uint32_t knob;
    int32_t value;
    tune_comparison record;
    uint32_t runs; /* the record also has the instances on which the knob is not in use */
    bool is_out;
} challenger;

typedef vec(challenger) challenger_vec;

typedef enum {
    RACE_WON,  /* the winner is now the best setting */
    RACE_LOST, /* by all challengers */
    RACE_CUT,  /* nobody won, but some were dropped only for lack of ticks */
} race_end;

/* Spends about `allowance` ticks, and leaves the challengers in order of promise. */
race_end race_challengers(tuner *t, challenger_vec *field, uint64_t allowance);

/* The most that a setting may spend on instances on which the start takes `usual` ticks. */
uint64_t tolerable_work(const tuner *t, uint64_t usual, uint32_t instance_count);

/* Runs `after` on the instances, within so many ticks in all. `before` has been run on them. */
tune_comparison compare_settings(tuner *t, const options *before, const options *after,
                                 const index_vec *instances, uint64_t allowance);

/* Whether the second setting gains enough to be worth a flag. */
bool gain_is_worthwhile(const tuner *t, const tune_comparison *c);

#endif

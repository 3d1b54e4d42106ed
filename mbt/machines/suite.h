/* Tests of a machine, whether made here or read from a file. */
#ifndef SONDE_MBT_MACHINES_SUITE_H
#define SONDE_MBT_MACHINES_SUITE_H

#include "mbt/machines/goals.h"
#include "query/choose.h"

typedef enum {
    STEP_VISIBLE,     /* an input or an output */
    STEP_UNSPECIFIED, /* an input that no transition takes */
    STEP_SILENCE,     /* no output comes */
    STEP_HIDDEN,      /* for a replay, only a hint at values to try */
} step_kind;

typedef struct {
    step_kind kind;
    uint32_t gate;    /* or NO_INDEX */
    const value *row; /* of the gate's parameters */
    uint32_t move;    /* or NO_INDEX if there is none or it is not known */
    bool is_free;     /* the row is only one of those that may occur */
    term condition;   /* what the parameters must then meet, given `suite.symbols`; or NO_TERM */
    place where;
    const field *oversized; /* a parameter that is too long for its type, so that `row` is null */
} step;

typedef struct {
    uint32_t goal;
    uint32_t steps; /* it takes so many to reach it */
} milestone;

typedef struct {
    const char *name; /* of a test that was read */
    bool is_log;      /* it tells what a system did, rather than what to try on it */
    vec(step) steps;
    action_vec path;           /* of a test that was made, */
    vec(milestone) milestones; /* and the goals that it reaches, in order */
} test;

typedef struct {
    pool *pool;
    const transition_system *sys;
    arena memory;
    vec(test) tests;
    vec(slot) symbols;          /* values of earlier steps that conditions refer to */
    const char *stopped;        /* why the making of it ended early, or null */
    struct mutant_list *faults; /* that it was made for, or null */
    uint32_t cut_goals;         /* reached, but not within `max_steps` */
} suite;

static inline suite suite_in(pool *p, const transition_system *sys)
{
    return (suite){.pool = p, .sys = sys, .memory = arena_in(p)};
}

typedef enum { STRATEGY_BEST, STRATEGY_SHORTEST, STRATEGY_RANDOM } strategy;

typedef struct {
    strategy strategy;
    value_choice values;
    bool tour;
    bool hunts_faults;
    bool adds_walks;        /* a few random ones, after the tests for the goals */
    bool one_goal_each;     /* a test ends at the goal that it was made for */
    uint64_t search_visits; /* in place of the option, unless it is 0 */
    uint32_t depth;         /* the most steps in a test, hidden ones included */
    uint32_t repeats;       /* further tests for each path, with other values */
    uint64_t max_steps;     /* in the whole suite, or 0 */
    uint64_t seed;
    bool has_range; /* for numbers with no bound; otherwise the signed 32-bit range */
    num range_low, range_high;
    uint32_t max_length; /* for strings with no longest form; 0 stands for the default */
    num epsilon;         /* how close to come to a strict bound on a real; likewise */
} suite_request;

/* With the request's seed, and its bounds for the parameters that lack them. */
static inline sample_request sampling_for(const suite_request *request)
{
    return (sample_request){.seed = request->seed,
                            .has_range = request->has_range,
                            .range_low = request->range_low,
                            .range_high = request->range_high,
                            .max_length = request->max_length};
}

/* Makes tests, and gives each goal its status. A limit on time or work only ends it early. */
suite suite_generate(pool *p, goal_set *goals, const suite_request *request);

/* Drops the tests that add no goal, and then what does not fit in `max_steps`. */
void suite_reduce(suite *s, goal_set *goals, uint64_t max_steps);

#endif

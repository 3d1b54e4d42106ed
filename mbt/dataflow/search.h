/* The state that the parts of the search for a suite share.
 *
 * Simulation and the solver both add to a *corpus* of tests, from which the suite is chosen at the
 * end. Invariants: every test of the corpus is valid at all its steps; a goal is covered, and a
 * mutant exposed, only once the simulator has seen a `needed` test of the corpus do it.
 */
#ifndef SONDE_MBT_DATAFLOW_SEARCH_H
#define SONDE_MBT_DATAFLOW_SEARCH_H

#include "mbt/dataflow/draw.h"
#include "mbt/dataflow/mutants.h"

enum { MUTANT_BITS = 96 }; /* the search gives up on a mutant whose numbers need more */

#define NO_MUTANT UINT32_MAX

typedef struct {
    bool exposed;
    uint32_t misses; /* batches in which it was suspected and did not show */
} mutant_record;

enum { VALUE_PLANES = 6, VALUE_OFFSET = 32 };

/* The values that a register has taken. Bit i stands for i - VALUE_OFFSET, and the end bits for all
 * beyond. */
typedef struct {
    wire_id source;
    uint64_t any, observed;
} value_record;

typedef struct {
    pool *pool;
    env *env;
    const netlist *netlist;
    flow_request request;
    rng random;
    arena kept; /* the tests of the corpus */
    corpus_vec corpus;
    bool has_no_run; /* proved */
    input_source *source;

    sequence batch[LANE_COUNT]; /* each has room for `request.depth` steps */
    trace *trace;

    double deadline;      /* as it was given; the budget's own leaves time to hand the suite over */
    double batch_seconds; /* that the last batch took to run */
    uint32_t needed;      /* tests of the corpus */

    flow_goal_vec goals;
    bool *goal_observed;
    vec(value_record) values;
    uint64_t *observed_steps; /* by wire: a bit for each step at which it was observed */

    flow_mutant_vec mutants;
    mutant_record *records; /* by mutant */
    uint32_t exposed;
    mutant_runner *runner;
    uint32_t tried_on_mutants; /* the first so many tests of the corpus */
} flow_search;

static inline bool search_stopped(flow_search *s)
{
    return env_spend(s->env, 1);
}

/* That many million more ticks, which may be none. */
static inline work_quota search_allowance(const flow_search *s, int32_t millions)
{
    return (work_quota){s->env->budget.work + (uint64_t)millions * 1000000};
}

static inline bool search_must_end(flow_search *s, work_quota allowance)
{
    return quota_is_spent(s->env, allowance) || search_stopped(s);
}

/* ---- explore.c: simulation ---- */

void explore_prepare(flow_search *s);

/* Fills the batch, from that lane on, with new tests and variations of those in the corpus. */
void explore_breed(flow_search *s, uint32_t first_lane_free);

/* Runs the batch. Steps from `frozen` on that break an assertion are drawn again a few times. */
void explore_run(flow_search *s, uint32_t frozen);

/* Simulates until new goals have become rare. */
void explore_goals(flow_search *s);

/* Work on mutants goes in rounds. Each is as long as all before it, and the last is one that adds
 * next to nothing to the mutants exposed. */
typedef struct {
    uint64_t start;           /* a value of `budget.work` */
    uint64_t round_end, most; /* ticks since then */
    uint32_t exposed;         /* when the round began */
} mutant_rounds;

mutant_rounds rounds_start(const flow_search *s, int32_t millions, uint32_t count);
bool rounds_go_on(flow_search *s, mutant_rounds *rounds);

void explore_mutants(flow_search *s);

/* Runs a test from the solver, and extensions of it. `target` is a mutant, or NO_MUTANT. */
void explore_witness(flow_search *s, sequence test, uint32_t target);

/* ---- reach.c: bounded model checking and induction. A limit unwinds. ---- */

void reach_goals(flow_search *s);

/* ---- miter.c: solving for tests that expose mutants. A limit unwinds. ---- */

void solve_mutants(flow_search *s);

/* ---- select.c ---- */

/* Fills in the suite, whose tests then live in `p`. */
void select_suite(flow_search *s, pool *p, flow_suite *suite);

#endif

/* Runs a given suite: for its values, its verdicts, the goals that it covers, or the mutants that
 * it exposes. A limit of the environment unwinds.
 */
#ifndef SONDE_MBT_DATAFLOW_REPLAY_H
#define SONDE_MBT_DATAFLOW_REPLAY_H

#include "mbt/dataflow/goals.h"
#include "mbt/dataflow/mutants.h"

/* ---- A suite as a file gives it ---- */

typedef struct {
    uint32_t signal;
    num value;
    place where;
} expected_value;

typedef struct {
    place where;
    vec(expected_value) expected;
} given_step;

typedef enum { CLAIM_MALFORMED, CLAIM_NO_SUCH_GOAL, CLAIM_UNMET, CLAIM_CONFIRMED } claim_status;

/* That a test covers a goal. */
typedef struct {
    const char *goal; /* as `goal_describe` has it */
    place where;
    claim_status status; /* after `claims_check` */
} goal_claim;

typedef struct {
    const char *name;
    given_step *steps;
    vec(goal_claim) claims;
} given_test;

typedef struct {
    vec(given_test) tests;
    sequence_vec inputs;   /* by test */
    const char *criterion; /* that the claims are for, or null */
} given_suite;

/* By signal: whether some step expects a value of it. Lives in `p`. */
bool *expected_signals(pool *p, const netlist *c, const given_suite *given);

/* ---- A replay runs the tests in batches, and goes through them one at a time ---- */

typedef struct {
    trace *trace;
    sequence_vec tests;
    flow_oracle oracle;
    uint32_t index, lane; /* of the current test */
    uint32_t batch_size;

    /* May be set before the first test. Then a long test is a batch of its own, of which the trace
     * keeps only what the oracle sees; unless goals must be observed. */
    bool saves_memory;

    flow_goal_vec goals;
    bool must_observe;
    lanes *covering;                 /* by goal: the lanes of the batch that cover it */
    bool *is_covered;                /* by goal: this batch or an earlier one does */
    index_vec new_goals[LANE_COUNT]; /* those that a lane covers, and no earlier test */
} flow_replay;

/* Lives in `p`. The goals may be null. */
flow_replay *flow_replay_new(pool *p, const netlist *c, sequence_vec tests, flow_oracle o,
                             const flow_goal_vec *goals, bool must_observe);

/* Moves to the first test, or the next. False after the last. */
bool flow_replay_next(flow_replay *r);

typedef enum { FLOW_PASSES, FLOW_WRONG_VALUE, FLOW_BREAKS_ASSERTION, FLOW_OVERFLOWS } flow_outcome;

typedef struct {
    flow_outcome outcome;
    uint32_t step; /* the first that the model does not allow */
    const expected_value *wrong;
    num computed; /* in place of that */
    const assertion *broken;
} flow_verdict;

/* On the current test. */
flow_verdict flow_replay_judge(const flow_replay *r, const given_test *given);

/* By mutant: whether the suite exposes it. Lives in `p`. */
bool *replay_mutants(pool *p, const netlist *c, const sequence_vec *tests,
                     const flow_mutant_vec *mutants, flow_oracle o);

/* ---- claims.c ---- */

typedef struct claim_checker claim_checker;

/* Lives in the replay's pool. */
claim_checker *claim_checker_new(const flow_replay *r);

/* Gives each claim of the replay's current test its status. */
void claims_check(claim_checker *k, given_test *given);

#endif

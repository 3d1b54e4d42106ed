/* Runs a given suite: for its values, for the goals that it covers, or for the mutants that it
 * exposes. A limit of the environment unwinds.
 */
#ifndef SONDE_MBT_DATAFLOW_REPLAY_H
#define SONDE_MBT_DATAFLOW_REPLAY_H

#include "mbt/dataflow/goals.h"
#include "mbt/dataflow/mutants.h"

/* Puts the batch that starts with test number `first` in the trace, and returns its size. */
uint32_t replay_batch(trace *t, const sequence_vec *tests, uint32_t first);

/* By goal: the lanes of the trace's batch that cover it. */
void replay_goals(trace *t, const flow_goal_vec *goals, flow_criterion criterion, flow_oracle o,
                  lanes *covering);

/* Both of these. But unless goals must be observed, a long test is a batch of its own, and the
 * trace keeps only the signals that the oracle sees. */
uint32_t replay_next(trace *t, const sequence_vec *tests, uint32_t first,
                     const flow_goal_vec *goals, flow_criterion criterion, flow_oracle o,
                     lanes *covering);

/* By mutant: whether the suite exposes it. Lives in `p`. */
bool *replay_mutants(pool *p, const netlist *c, const sequence_vec *tests,
                     const flow_mutant_vec *mutants, flow_oracle o);

#endif

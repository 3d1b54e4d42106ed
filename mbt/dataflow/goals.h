/* The goals of a coverage criterion. Each asks that one Boolean wire have one value at a step at
 * which it counts.
 *
 * A *decision* is the condition of an `if`, or a Boolean expression with an operator that is not
 * part of a larger one. Its *conditions* are the operands that are left when its connectives are
 * taken away. A wire is *active* when its node runs and every `if` and `->` around it selects it.
 */
#ifndef SONDE_MBT_DATAFLOW_GOALS_H
#define SONDE_MBT_DATAFLOW_GOALS_H

#include "mbt/coverage.h"
#include "mbt/dataflow/trace.h"

typedef enum {
    CRITERION_BRANCH,     /* the condition of each `if` and the clock of each `condact`, active */
    CRITERION_DECISION,   /* each decision, active */
    CRITERION_CONDITION,  /* each condition, active */
    CRITERION_MCDC,       /* each condition, active and not masked within its decision */
    CRITERION_OBSERVABLE, /* the same, and observed */
} flow_criterion;

typedef struct {
    wire_id site;
    wire_id counts;  /* true at the steps at which the site counts, observation aside */
    wire_id unknown; /* true while one of those two is, and the goal cannot be met for certain */
    bool outcome;
    goal_status status;
} flow_goal;

typedef vec(flow_goal) flow_goal_vec;

/* In the order of the source, and in the netlist's pool. Adds the wires that they need. */
flow_goal_vec flow_goals(netlist *c, flow_criterion criterion);

/* The lanes that meet a goal at a step, observation aside. */
static inline lanes goal_lanes(const trace *t, const flow_goal *goal, uint32_t step)
{
    const bundle *frame = trace_frame(t, step);
    return t->valid.items[step] & frame[goal->counts].bits & ~frame[goal->unknown].bits &
           lanes_where(frame[goal->site], goal->outcome);
}

/* Those that meet it at one of the first steps, and observe it there as `trace_observe` last found.
 */
lanes goal_observed_lanes(const trace *t, const flow_goal *goal, uint32_t steps);

/* Such as "12:7 in alarm: `level > 3` is false". */
const char *goal_describe(arena *a, const netlist *c, const flow_goal *goal);

#endif

/* Makes a test suite for a dataflow model. */
#ifndef SONDE_MBT_DATAFLOW_SUITE_H
#define SONDE_MBT_DATAFLOW_SUITE_H

#include "mbt/dataflow/goals.h"

/* What inputs get where the goals and faults leave a choice. */
typedef enum { INPUTS_MIXED, INPUTS_MIN, INPUTS_MAX, INPUTS_BOUNDARY, INPUTS_RANDOM } input_style;

typedef struct {
    flow_criterion criterion;
    flow_oracle oracle;
    input_style style;
    uint32_t depth;       /* of a test; at least 1 */
    uint32_t max_steps;   /* of the suite, or 0 */
    bool aims_at_mutants; /* also looks for tests that expose mutants */
    uint64_t seed;
    void (*progress)(void *user, uint64_t done, uint64_t total, const char *unit); /* or null */
    void *user;
} flow_request;

typedef struct {
    sequence_vec tests;
    flow_goal_vec goals; /* a covered one that did not fit in `max_steps` is left open, */
    uint32_t left_out;   /* and counted here */
    uint32_t depth;      /* that was searched, which is at most `max_steps` */
    uint32_t mutants, exposed;
    bool has_no_run; /* proved: no first step meets the assertions */
} flow_suite;

/* The suite lives in the netlist's pool, and the netlist gets the wires of the goals. If a limit of
 * the environment ends the search, the suite is the best so far; only one that comes before the
 * goals are listed unwinds. */
flow_suite flow_generate(netlist *c, const flow_request *request);

#endif

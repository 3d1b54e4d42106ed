/* Small random models, and an interpreter for them that shares nothing with the library.
 *
 * A toy has the inputs v0, v1 (Boolean) and v2 (0 to 2), and the variables v3, v4 (Boolean) and
 * v5, v6 (kept from 0 to 3), of which v4 and v6 are outputs. Expression n is on line n of the
 * source, so the line of a goal says which expression it is about. A `pre` need not be guarded.
 */
#ifndef SONDE_TESTS_DATAFLOW_TOY_H
#define SONDE_TESTS_DATAFLOW_TOY_H

#include "base/random.h"
#include "mbt/dataflow/goals.h"

enum { TOY_INPUTS = 3, TOY_VARIABLES = 7, TOY_MAX_LINES = 512, TOY_INPUT_ROWS = 12 };

typedef struct {
    wire_op op; /* WIRE_COPY reads a variable, and WIRE_PRE reads it a step late */
    bool is_truth;
    bool is_guarded; /* a `pre` of a number, which starts as 0 */
    int value;       /* a constant, or the number of a variable */
    uint32_t in[3];
} toy_expression;

typedef struct {
    toy_expression lines[TOY_MAX_LINES];
    uint32_t last_line;
    uint32_t order[TOY_VARIABLES], equations[TOY_VARIABLES];
    uint32_t assertion; /* or 0 */
    text source;
} toy;

toy *toy_new(pool *p, rng *r);

/* The number of goals that the criterion gives. */
uint32_t toy_goal_count(const toy *m, flow_criterion criterion);

typedef struct {
    flow_criterion criterion;
    uint32_t line;
    bool outcome;
    bool by_chance; /* it may rest on the first value of a `pre` */
} toy_goal;

/* The length of the shortest test for a goal, by trying every input in every state; or 0. */
uint32_t toy_shortest(const toy *m, toy_goal goal);

/* -1 if the test breaks the assertion however each `pre` starts, and else whether it covers the
 * goal. */
int toy_covers(const toy *m, toy_goal goal, const netlist *c, sequence test);

#endif

/* Mutants: versions of a model that each have one likely fault at one written wire. */
#ifndef SONDE_MBT_DATAFLOW_MUTANTS_H
#define SONDE_MBT_DATAFLOW_MUTANTS_H

#include "base/random.h"
#include "mbt/dataflow/trace.h"

/* What is done to the value of a mutant's `inner` wire. */
typedef enum {
    TWIST_NONE,
    TWIST_ADD_ONE,
    TWIST_SUBTRACT_ONE,
    TWIST_NEGATE, /* `not` or `-` */
    TWIST_DELAY,  /* `pre` */
} twist;

/* At its site, a mutant has the value of `inner`, changed by `twist`. The operands of `inner` come
 * before the site, so no mutant has a cycle. */
typedef struct {
    wire_id site;
    twist twist;
    wire inner;
} flow_mutant;

typedef vec(flow_mutant) flow_mutant_vec;

/* The model's mutants, or a random `limit` of them if there are more. If `only` is not null, just
 * those at the wires that it marks. They live in `p`. */
flow_mutant_vec flow_mutants(pool *p, const netlist *c, rng *random, const bool *only,
                             uint32_t limit);

/* Such as "12:7 in alarm: `level > 3` with `>=` for `>`". */
void mutant_describe(const netlist *c, const flow_mutant *m, text *out);

/* Runs mutants against the batch in a trace. Only the wires whose values differ from the trace's
 * are worked out (concurrent fault simulation: Ulrich and Baker, 1973). */
typedef struct mutant_runner mutant_runner;

/* Lives in `p`. It may change the trace while it runs, but puts it back. */
mutant_runner *mutant_runner_new(pool *p, trace *t, flow_oracle o);

/* The lanes in which the mutant changes its own wire at a step at which that is observed. Others
 * seldom expose it. Needs `trace_observe`. */
lanes mutant_suspects(mutant_runner *r, const flow_mutant *m);

/* Those of the lanes `among` in which the oracle sees a difference. For each, `steps` gets the
 * first such step; if `steps` is null, the run ends at the first step at which any lane shows one.
 * A lane in which the mutant's numbers outgrow `max_bits` counts as showing none from there on. */
lanes mutant_run(mutant_runner *r, const flow_mutant *m, lanes among, uint32_t max_bits,
                 uint32_t steps[LANE_COUNT]);

/* The last step that `mutant_run` ran. */
uint32_t mutant_runner_last_step(const mutant_runner *r);

#endif

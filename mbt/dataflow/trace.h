/* The simulator. A trace runs a batch of tests side by side, one to a lane, and keeps the value of
 * every wire at every step. It shares no logic with the solver.
 *
 * A lane is *valid* at a step if its test is that long, and no assertion has failed and no number
 * has overflowed up to and including that step. Values in other lanes mean nothing. An assertion
 * whose value is unknown does not fail, unless the trace is `strict`.
 */
#ifndef SONDE_MBT_DATAFLOW_TRACE_H
#define SONDE_MBT_DATAFLOW_TRACE_H

#include "mbt/dataflow/lanes.h"

/* The stimuli of one test, within their bounds. A truth value is 0 or 1. */
typedef struct {
    num *inputs; /* a row for each step */
    uint32_t length;
} sequence;

typedef vec(sequence) sequence_vec;

enum { SEARCH_BITS = 256, REPLAY_BITS = 4096 }; /* limits on the size of numbers */

typedef struct {
    pool *pool;
    const netlist *netlist;
    lane_unit unit;
    bool strict; /* assertions must hold for the very stimuli of the test, shown or not */
    uint32_t steps;
    vec(bundle) values;  /* a frame of all the wires for each step */
    vec(lanes) valid;    /* by step */
    vec(lanes) observed; /* a frame of the model's wires for each step; see `trace_observe` */
    lanes overflowed;    /* the lanes that ended for that reason */

    bundle *blank;    /* a frame with the fixed wires set, and every register 0 */
    index_vec moving; /* the wires that have operands, are not fixed and are no registers */
    arena_mark start; /* of what belongs to this batch */
    lanes fixed_overflow;

    /* See `trace_forget`. */
    uint32_t first_frame, forgotten; /* steps */
    uint32_t kept_signals;
    vec(num) kept; /* a row for each forgotten step */
    vec(bool) kept_known;
    arena kept_digits;
} trace;

static inline num *sequence_row(const netlist *c, sequence s, uint32_t step)
{
    return s.inputs + (size_t)step * c->stimuli.count;
}

sequence sequence_copy(arena *a, const netlist *c, sequence s);

/* Lives in `p`. The netlist must not get more wires. */
trace *trace_new(pool *p, const netlist *c, uint32_t max_bits);

void trace_clear(trace *t);

/* Runs one more step. Returns the lanes that it made invalid, although their tests go on. */
lanes trace_step(trace *t, const sequence *batch, uint32_t count);

static inline void trace_undo_step(trace *t)
{
    t->steps--;
}

/* Whether a test of the batch has a further step, and some lane is still valid. */
bool trace_goes_on(const trace *t, const sequence *batch, uint32_t count);

/* Runs a batch from its start until no lane is valid. */
void trace_run(trace *t, const sequence *batch, uint32_t count);

/* For a batch of one test: frees the frames so far, and keeps only what the next step needs and the
 * values of the first `signals`. `trace_observe` cannot be used after it. */
void trace_forget(trace *t, uint32_t signals);

/* Finds, for each wire and each step before the horizon, the lanes in which the wire is *observed*:
 * a path of operands, none of them masked, leads from it to something that the oracle sees before
 * the horizon (Whalen, Gay, You, Heimdahl and Staats, 2013). The path may go through `pre`. What
 * the oracle sees, and that nothing is masked, must be known. */
void trace_observe(trace *t, flow_oracle o, uint32_t horizon);

static inline const bundle *trace_frame(const trace *t, uint32_t step)
{
    return t->values.items + (size_t)(step - t->first_frame) * t->netlist->wires.count;
}

/* The lanes of a frame in which the model settles the value of a wire. */
static inline lanes frame_known(const netlist *c, const bundle *frame, wire_id w)
{
    return ~frame[wire_at(c, w)->unknown].bits;
}

/* The lanes in which an assertion fails at a step. */
lanes trace_breaks(const trace *t, uint32_t step, const assertion *asserted);

static inline lanes *trace_observed(const trace *t, uint32_t step)
{
    return t->observed.items + (size_t)step * t->netlist->model_wires;
}

/* The number of steps for which a lane is valid. */
uint32_t trace_length(const trace *t, uint32_t lane);

/* The value lasts as long as the batch. The step may be one that `trace_forget` has kept. */
num trace_signal(trace *t, uint32_t step, uint32_t signal, uint32_t lane);
bool trace_signal_is_known(const trace *t, uint32_t step, uint32_t signal, uint32_t lane);

#endif

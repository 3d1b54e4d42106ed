#include "mbt/dataflow/replay.h"

/* A test is long if it has more steps than this, and its trace would hold more values than this.
 * Lower limits save memory, and cost time, since a long test runs without others beside it. */
enum { LONG_TEST_STEPS = 128, LONG_TEST_VALUES = 1 << 16 };

bool *expected_signals(pool *p, const netlist *c, const given_suite *given)
{
    bool *is_expected = pool_array(p, bool, c->signals.count + 1);
    for (uint32_t i = 0; i < given->tests.count; i++)
        for (uint32_t step = 0; step < given->inputs.items[i].length; step++)
            vec_each (expected, &given->tests.items[i].steps[step].expected)
                is_expected[expected->signal] = true;
    return is_expected;
}

flow_replay *flow_replay_new(pool *p, const netlist *c, sequence_vec tests, flow_oracle o,
                             const flow_goal_vec *goals, bool must_observe)
{
    flow_replay *r = pool_make(p, flow_replay);
    *r = (flow_replay){trace_new(p, c, REPLAY_BITS), tests, o, .must_observe = must_observe};
    if (goals)
        r->goals = *goals;
    r->covering = pool_array(p, lanes, r->goals.count + 1);
    r->is_covered = pool_array(p, bool, r->goals.count + 1);
    return r;
}

static bool is_long(const flow_replay *r, uint32_t steps)
{
    return r->saves_memory && !r->must_observe && steps > LONG_TEST_STEPS &&
           (uint64_t)steps * r->trace->netlist->wires.count > LONG_TEST_VALUES;
}

/* Runs the batch that starts with the current test. */
static void run_batch(flow_replay *r)
{
    trace *t = r->trace;
    const sequence *batch = &r->tests.items[r->index];
    bool is_alone = is_long(r, batch->length);
    r->batch_size = 1;
    while (!is_alone && r->batch_size < LANE_COUNT && r->index + r->batch_size < r->tests.count &&
           !is_long(r, batch[r->batch_size].length))
        r->batch_size++;
    memset(r->covering, 0, r->goals.count * sizeof *r->covering);
    for (trace_clear(t); trace_goes_on(t, batch, r->batch_size);) {
        if (is_long(r, t->steps - t->first_frame))
            trace_forget(t, oracle_end(t->netlist, r->oracle));
        trace_step(t, batch, r->batch_size);
        for (uint32_t i = 0; !r->must_observe && i < r->goals.count; i++)
            r->covering[i] |= goal_lanes(t, &r->goals.items[i], t->steps - 1);
        env_charge(t->pool->env, r->goals.count);
    }
    if (r->must_observe) {
        trace_observe(t, r->oracle, t->steps);
        for (uint32_t i = 0; i < r->goals.count; i++)
            r->covering[i] = goal_observed_lanes(t, &r->goals.items[i], t->steps);
    }
}

static void list_new_goals(flow_replay *r)
{
    for (uint32_t lane = 0; lane < r->batch_size; lane++)
        r->new_goals[lane].count = 0;
    for (uint32_t i = 0; i < r->goals.count; i++) {
        if (r->covering[i] && !r->is_covered[i]) {
            r->is_covered[i] = true;
            vec_push(r->trace->pool, &r->new_goals[first_lane(r->covering[i])], i);
        }
    }
}

bool flow_replay_next(flow_replay *r)
{
    if (r->batch_size > 0)
        r->index++;
    if (r->index >= r->tests.count)
        return false;
    if (++r->lane >= r->batch_size) {
        r->lane = 0;
        run_batch(r);
        list_new_goals(r);
    }
    return true;
}

flow_verdict flow_replay_judge(const flow_replay *r, const given_test *given)
{
    trace *t = r->trace;
    uint32_t length = trace_length(t, r->lane);
    for (uint32_t step = 0; step < length; step++) {
        vec_each (expected, &given->steps[step].expected) {
            num computed = trace_signal(t, step, expected->signal, r->lane);
            if (!num_equal(computed, expected->value) &&
                trace_signal_is_known(t, step, expected->signal, r->lane))
                return (flow_verdict){FLOW_WRONG_VALUE, step, expected, .computed = computed};
        }
    }
    if (length == r->tests.items[r->index].length)
        return (flow_verdict){.outcome = FLOW_PASSES};
    if (!(t->overflowed & lane_bit(r->lane)))
        vec_each (asserted, &t->netlist->assertions)
            if (trace_breaks(t, length, asserted) & lane_bit(r->lane))
                return (flow_verdict){FLOW_BREAKS_ASSERTION, length, .broken = asserted};
    return (flow_verdict){FLOW_OVERFLOWS, .step = length};
}

bool *replay_mutants(pool *p, const netlist *c, const sequence_vec *tests,
                     const flow_mutant_vec *mutants, flow_oracle o)
{
    bool *exposed = pool_array(p, bool, mutants->count + 1);
    pool *scratch = pool_new(p);
    const bool *matters = netlist_influence(scratch, c, o);
    flow_replay *r = flow_replay_new(scratch, c, *tests, o, NULL, false);
    mutant_runner *runner = mutant_runner_new(scratch, r->trace, o);
    for (; r->index < tests->count; r->index += r->batch_size) {
        run_batch(r);
        for (uint32_t i = 0; i < mutants->count; i++) {
            env_charge(p->env, 1);
            if (!exposed[i] && matters[mutants->items[i].site])
                exposed[i] = mutant_run(runner, &mutants->items[i], ALL_LANES, REPLAY_BITS, NULL);
        }
    }
    pool_free(scratch);
    return exposed;
}

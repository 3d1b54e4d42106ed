#include "mbt/dataflow/replay.h"

uint32_t replay_batch(trace *t, const sequence_vec *tests, uint32_t first)
{
    uint32_t count = tests->count - first < LANE_COUNT ? tests->count - first : LANE_COUNT;
    for (trace_clear(t); trace_goes_on(t, tests->items + first, count);) {
        trace_step(t, tests->items + first, count);
        env_charge(t->pool->env, 0);
    }
    return count;
}

void replay_goals(trace *t, const flow_goal_vec *goals, flow_criterion criterion, flow_oracle o,
                  lanes *covering)
{
    if (criterion == CRITERION_OBSERVABLE)
        trace_observe(t, o, t->steps);
    for (uint32_t i = 0; i < goals->count; i++) {
        covering[i] =
            goal_lanes_within(t, &goals->items[i], t->steps, criterion == CRITERION_OBSERVABLE);
        env_charge(t->pool->env, t->steps);
    }
}

static bool is_long(const trace *t, uint32_t steps)
{
    enum { MOST_VALUES = 1 << 16, FEWEST_STEPS = 128 };
    return steps > FEWEST_STEPS && (uint64_t)steps * t->netlist->wires.count > MOST_VALUES;
}

static void replay_long(trace *t, const sequence *test, const flow_goal_vec *goals, flow_oracle o,
                        lanes *covering)
{
    memset(covering, 0, goals->count * sizeof *covering);
    for (trace_clear(t); trace_goes_on(t, test, 1);) {
        if (is_long(t, t->steps - t->first_frame))
            trace_forget(t, oracle_end(t->netlist, o));
        trace_step(t, test, 1);
        for (uint32_t i = 0; i < goals->count; i++)
            covering[i] |= goal_lanes(t, &goals->items[i], t->steps - 1);
        env_charge(t->pool->env, goals->count);
    }
}

uint32_t replay_next(trace *t, const sequence_vec *tests, uint32_t first,
                     const flow_goal_vec *goals, flow_criterion criterion, flow_oracle o,
                     lanes *covering)
{
    sequence_vec batch = {tests->items + first, 0, 0};
    while (first + batch.count < tests->count && batch.count < LANE_COUNT &&
           (criterion == CRITERION_OBSERVABLE || !is_long(t, batch.items[batch.count].length)))
        batch.count++;
    if (batch.count == 0) {
        replay_long(t, batch.items, goals, o, covering);
        return 1;
    }
    replay_batch(t, &batch, 0);
    replay_goals(t, goals, criterion, o, covering);
    return batch.count;
}

bool *replay_mutants(pool *p, const netlist *c, const sequence_vec *tests,
                     const flow_mutant_vec *mutants, flow_oracle o)
{
    bool *exposed = pool_array(p, bool, mutants->count + 1);
    pool *scratch = pool_new(p);
    const bool *matters = netlist_influence(scratch, c, o);
    trace *t = trace_new(scratch, c, REPLAY_BITS);
    mutant_runner *runner = mutant_runner_new(scratch, t, o);
    for (uint32_t first = 0; first < tests->count;) {
        first += replay_batch(t, tests, first);
        for (uint32_t i = 0; i < mutants->count; i++) {
            env_charge(p->env, 1);
            if (!exposed[i] && matters[mutants->items[i].site])
                exposed[i] = mutant_run(runner, &mutants->items[i], ALL_LANES, REPLAY_BITS, NULL);
        }
    }
    pool_free(scratch);
    return exposed;
}

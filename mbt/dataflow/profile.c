/* Finds which requirements each test of a batch meets, and after how many steps. */
#include "mbt/dataflow/selection.h"

/* The lengths at which observation is traced. More find shorter prefixes, at a pass each. */
enum { MAX_HORIZONS = 16 };

static void add_hits(selection *x, lanes to, uint32_t requirement, uint32_t steps)
{
    while (to) {
        hit_vec *hits = &x->hits[take_lane(&to)];
        vec_push(x->pool, hits, (requirement_hit){requirement, steps});
        env_spend(x->search->env, 2);
    }
}

static void profile_covered(selection *x, lanes among, uint32_t requirement)
{
    const trace *t = x->search->trace;
    lanes left = among;
    for (uint32_t step = 0; left && step < t->steps; step++) {
        lanes met = left & goal_lanes(t, &x->search->goals.items[requirement], step);
        add_hits(x, met, requirement, step + 1);
        left &= ~met;
    }
    env_spend(x->search->env, t->steps);
}

/* Observation is traced backwards, so it takes a pass for each length that is considered. A lane
 * whose test ends between two of those gets its own length. */
static void profile_observed(selection *x, lanes among, const uint32_t *requirements,
                             uint32_t count)
{
    flow_search *s = x->search;
    trace *t = s->trace;
    lanes *done = pool_array(x->pool, lanes, count);
    uint32_t horizons = limits_reached(s->env) ? 1 : MAX_HORIZONS;
    uint32_t stride = (t->steps + horizons - 1) / horizons;
    for (uint32_t horizon = 0; count && horizon < t->steps;) {
        horizon = horizon + stride < t->steps ? horizon + stride : t->steps;
        trace_observe(t, s->request.oracle, horizon);
        for (uint32_t i = 0; i < count; i++) {
            if (done[i] == among)
                continue;
            const flow_goal *goal = &s->goals.items[requirements[i] % s->goals.count];
            lanes met = among & ~done[i] & goal_observed_lanes(t, goal, horizon);
            done[i] |= met;
            add_hits(x, met & t->valid.items[horizon - 1], requirements[i], horizon);
            for (lanes ended = met & ~t->valid.items[horizon - 1]; ended;) {
                uint32_t lane = take_lane(&ended);
                add_hits(x, lane_bit(lane), requirements[i], trace_length(t, lane));
            }
        }
    }
    pool_release(x->pool, done, count * sizeof *done);
}

static void profile_exposed(selection *x, lanes among, uint32_t requirement)
{
    flow_search *s = x->search;
    uint32_t steps[LANE_COUNT];
    const flow_mutant *m = &s->mutants.items[requirement - 2 * s->goals.count];
    for (lanes shown = mutant_run(s->runner, m, among, MUTANT_BITS, steps); shown;) {
        uint32_t lane = take_lane(&shown);
        add_hits(x, lane_bit(lane), requirement, steps[lane] + 1);
    }
}

void selection_profile(selection *x, const index_vec *requirements, lanes among)
{
    flow_search *s = x->search;
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++)
        x->hits[lane].count = 0;
    uint32_t at = 0;
    if (s->request.criterion != CRITERION_OBSERVABLE)
        for (; at < requirements->count && requirements->items[at] < s->goals.count; at++)
            profile_covered(x, among, requirements->items[at]);
    uint32_t first = at;
    while (at < requirements->count && requirements->items[at] < 2 * s->goals.count)
        at++;
    if (at > first && (s->request.criterion == CRITERION_OBSERVABLE || !limits_reached(s->env)))
        profile_observed(x, among, requirements->items + first, at - first);
    for (; at < requirements->count && !search_stopped(s); at++)
        profile_exposed(x, among, requirements->items[at]);
}

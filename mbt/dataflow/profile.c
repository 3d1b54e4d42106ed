#include "mbt/dataflow/profile.h"

enum { MAX_HORIZONS = 16 };

typedef struct {
    flow_search *search;
    pool *pool;
    lanes among;
    credit_vec *credits;
} profiler;

bool merit_is_known(const flow_search *s, uint32_t merit)
{
    uint32_t goals = s->goals.count;
    if (merit < goals)
        return s->goals.items[merit].status == GOAL_COVERED;
    if (merit < 2 * goals)
        return s->request.criterion != CRITERION_OBSERVABLE && s->env->options.lustre_observe &&
               s->goal_observed[merit - goals];
    return s->records[merit - 2 * goals].exposed;
}

static void give_credit(profiler *p, lanes to, uint32_t merit, uint32_t steps)
{
    while (to) {
        credit_vec *credits = &p->credits[take_lane(&to)];
        vec_push(p->pool, credits, (credit){merit, steps});
        env_spend(p->search->env, 2);
    }
}

static void profile_covered(profiler *p, uint32_t merit)
{
    const trace *t = p->search->trace;
    lanes left = p->among;
    for (uint32_t step = 0; left && step < t->steps; step++) {
        lanes met = left & goal_lanes(t, &p->search->goals.items[merit], step);
        give_credit(p, met, merit, step + 1);
        left &= ~met;
    }
    env_spend(p->search->env, t->steps);
}

/* Observation is traced backwards, so it takes a pass for each length that is considered. A lane
 * whose test ends between two of those gets its own length. */
static void profile_observed(profiler *p, const uint32_t *merits, uint32_t count)
{
    flow_search *s = p->search;
    trace *t = s->trace;
    lanes *done = pool_array(p->pool, lanes, count);
    uint32_t horizons = limits_reached(s->env) ? 1 : MAX_HORIZONS;
    uint32_t stride = (t->steps + horizons - 1) / horizons;
    for (uint32_t horizon = 0; count && horizon < t->steps;) {
        horizon = horizon + stride < t->steps ? horizon + stride : t->steps;
        trace_observe(t, s->request.oracle, horizon);
        for (uint32_t i = 0; i < count; i++) {
            if (done[i] == p->among)
                continue;
            const flow_goal *goal = &s->goals.items[merits[i] % s->goals.count];
            lanes met = p->among & ~done[i] & goal_observed_lanes(t, goal, horizon);
            done[i] |= met;
            give_credit(p, met & t->valid.items[horizon - 1], merits[i], horizon);
            for (lanes ended = met & ~t->valid.items[horizon - 1]; ended;) {
                uint32_t lane = take_lane(&ended);
                give_credit(p, lane_bit(lane), merits[i], trace_length(t, lane));
            }
        }
    }
    pool_release(p->pool, done, count * sizeof *done);
}

static void profile_exposed(profiler *p, uint32_t merit)
{
    flow_search *s = p->search;
    uint32_t steps[LANE_COUNT];
    const flow_mutant *m = &s->mutants.items[merit - 2 * s->goals.count];
    for (lanes shown = mutant_run(s->runner, m, p->among, MUTANT_BITS, steps); shown;) {
        uint32_t lane = take_lane(&shown);
        give_credit(p, lane_bit(lane), merit, steps[lane] + 1);
    }
}

void profile_batch(flow_search *s, pool *p, const index_vec *merits, lanes among,
                   credit_vec credits[LANE_COUNT])
{
    profiler with = {s, p, among, credits};
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++)
        credits[lane].count = 0;
    uint32_t at = 0;
    if (s->request.criterion != CRITERION_OBSERVABLE)
        for (; at < merits->count && merits->items[at] < s->goals.count; at++)
            profile_covered(&with, merits->items[at]);
    uint32_t first = at;
    while (at < merits->count && merits->items[at] < 2 * s->goals.count)
        at++;
    if (at > first && (s->request.criterion == CRITERION_OBSERVABLE || !limits_reached(s->env)))
        profile_observed(&with, merits->items + first, at - first);
    for (; at < merits->count && !search_stopped(s); at++)
        profile_exposed(&with, merits->items[at]);
}

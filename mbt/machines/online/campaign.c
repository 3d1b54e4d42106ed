#include "mbt/machines/online/campaign.h"

/* A plan fails where the system chooses otherwise, so goals get further rounds, ever more rarely.
 */
enum { MAX_PLANNING_ROUNDS = 6, WALKS_BEFORE_ROUND = 4 };

/* In ticks for a round. Finer goals are many and often unreachable, and walks meet most others. */
enum { WORK_FOR_TRANSITIONS = 200000000, WORK_FOR_FINER_GOALS = 20000000 };

campaign *campaign_new(pool *p, goal_set *goals, system_link link, const suite_request *request)
{
    campaign *c = pool_make(p, campaign);
    dialogue *d = dialogue_new(p, goals->sys, link, request->seed);
    *c = (campaign){d, goals, *request, forecaster_of(d), .replay = replay_in(p, goals->sys)};
    c->walker = online_walker_new(&c->forecaster, goals, request);
    c->replay.tracker = tracker_like(p, d->tracker);
    return c;
}

static void cover_log(campaign *c)
{
    replay_run(&c->replay, &c->dialogue->log);
    replay_cover(&c->replay, c->goals);
}

void campaign_play(campaign *c, const test *planned, uint64_t max_steps)
{
    pool *p = pool_new(c->dialogue->pool);
    replay_run(&c->replay, planned);
    cue_vec cues = cues_of_test(p, &c->replay, planned);
    c->passed_over = play_cues(&c->forecaster, &cues, max_steps);
    pool_free(p);
    cover_log(c);
}

static bool is_wanted(const campaign *c, const goal *g)
{
    return g->status == GOAL_OPEN && (c->rounds > 0 || g->criterion <= COVER_TRANSITIONS);
}

/* The generator keeps what it has found when a limit stops it. */
static suite plan_within(campaign *c, goal_set *wanted, uint64_t ticks)
{
    env *e = c->plan_pool->env;
    uint64_t outer_limit = e->budget.work_limit;
    if (outer_limit == 0 || e->budget.work + ticks < outer_limit)
        e->budget.work_limit = e->budget.work + ticks;
    suite plans = suite_generate(c->plan_pool, wanted, &c->request);
    e->budget.work_limit = outer_limit;
    if (e->budget.stopped == STOP_WORK)
        e->budget.stopped = STOP_NONE;
    limits_check(e);
    return plans;
}

static void plan_round(campaign *c)
{
    pool *p = c->plan_pool = pool_new(c->dialogue->pool);
    goal_set wanted = *c->goals;
    wanted.goals.items = pool_array(p, goal, wanted.goals.count + 1);
    bool has_work = false;
    for (uint32_t i = 0; i < wanted.goals.count; i++) {
        goal *g = &wanted.goals.items[i];
        *g = c->goals->goals.items[i];
        if (is_wanted(c, g)) {
            has_work = true;
            continue;
        }
        /* The generator spends nothing on it, though a test may meet it by chance. */
        g->way_count = 0;
        g->status = GOAL_COVERED;
    }
    c->request.seed++;
    uint64_t ticks = c->rounds == 0 ? WORK_FOR_TRANSITIONS : WORK_FOR_FINER_GOALS;
    c->plans = has_work ? plan_within(c, &wanted, ticks) : suite_in(p, wanted.sys);
    for (uint32_t i = 0; i < wanted.goals.count; i++) {
        goal *g = &c->goals->goals.items[i];
        goal_status found = wanted.goals.items[i].status;
        if (is_wanted(c, g) && found != GOAL_COVERED)
            g->status = found;
    }
    c->next_plan = 0;
    c->rounds++;
    if (c->rounds > 1 && c->plans.tests.count == 0)
        c->rounds = MAX_PLANNING_ROUNDS;
}

static bool meets_open_goal(const campaign *c, const test *t)
{
    vec_each (m, &t->milestones)
        if (c->goals->goals.items[m->goal].status == GOAL_OPEN)
            return true;
    return false;
}

/* Null if a walk comes next. */
static const test *next_plan(campaign *c)
{
    if (c->walks_due > 0) {
        c->walks_due--;
        return NULL;
    }
    if (!c->plan_pool)
        plan_round(c);
    while (c->next_plan < c->plans.tests.count) {
        const test *t = &c->plans.tests.items[c->next_plan++];
        c->walks_due = c->rounds > 1 ? 1 : 0;
        if (meets_open_goal(c, t))
            return t;
    }
    if (c->rounds < MAX_PLANNING_ROUNDS) {
        pool_free(c->plan_pool);
        c->plan_pool = NULL;
        c->walks_due = WALKS_BEFORE_ROUND << (c->rounds - 1);
    }
    return NULL;
}

void campaign_next_test(campaign *c, uint64_t max_steps)
{
    const test *planned = next_plan(c);
    if (planned) {
        campaign_play(c, planned, max_steps);
        return;
    }
    walk_online(c->walker, max_steps);
    cover_log(c);
}

/* Rows of the default mode, each of which may pursue a goal. */
#include "sampler/construct/construction.h"

enum {
    MAX_EFFORT = 3,   /* doublings of the patience, for a goal that has failed */
    PROBES = 2,       /* searches for a goal before it counts as out of reach, */
    VITAL_PROBES = 4, /* and for a case of the shape */
    CLIMBING_STEPS = 40,
};

/* Where a column cannot reach the bound that intervals gave it, bisects for its true end. */
static void climb(construction *c, const row_goal *end)
{
    sls *s = c->search;
    sls_id id = end->condition.node;
    num beyond = end->condition.set.items->low;
    if (!sls_node_at(s->graph, id)->is_whole || !try_demand(c, end->in_use, row_patience(c)))
        return;
    arena *a = &c->demanded; /* an input may keep a number of a demand until the row is read */
    num bound = beyond;
    for (int i = 0; i < CLIMBING_STEPS && c->spare_work > -(int64_t)end->probe_work; i++) {
        num gap = num_mul(a, num_sub(a, beyond, sls_number(s, id)), num_of(end->direction));
        if (!num_less(NUM_ONE, gap))
            break;
        num middle = num_copy(a, num_int_div(a, num_add(a, beyond, sls_number(s, id)), num_of(2)));
        interval further = interval_between(num_min(middle, bound), num_max(middle, bound));
        uint64_t start = s->work;
        if (try_demand(c, (sls_wire){id, .set = intervals_of(a, further, true)},
                       row_patience(c) / 2))
            sls_retract(s, s->constraints.count - 1);
        else
            beyond = middle;
        c->spare_work -= (int64_t)(s->work - start);
    }
    sls_retract(s, c->need_count);
}

/* Many goals are impossible, and each block would waste its work on them again. So a goal is first
 * probed, once, with random bits of its own: the verdict is then the same whichever block asks. */
static void probe(construction *c, row_goal *goal)
{
    sls *s = c->search;
    rng *rows_random = s->random;
    rng own = rng_seeded(c->seed ^ num_hash(goal->condition.set.items->low),
                         ~(uint64_t)goal->condition.node);
    uint64_t start = s->work;
    s->random = &own;
    goal->verdict = GOAL_OUT_OF_REACH;
    for (int i = 0; i < (goal->is_vital ? VITAL_PROBES : PROBES) && goal->verdict != GOAL_REACHABLE;
         i++) {
        if (search_afresh(c, goal, row_patience(c) << (i > 1 ? i - 1 : 0), i % 2 == 1))
            goal->verdict = GOAL_REACHABLE;
        sls_retract(s, c->need_count);
    }
    s->random = rows_random;
    goal->probe_work = s->work - start;
}

static bool is_out_of_reach(construction *c, row_goal *goal)
{
    if (goal->hits > 0 || c->need_count > c->own_need_count)
        return false;
    if (goal->verdict == GOAL_UNPROBED)
        probe(c, goal);
    return goal->verdict == GOAL_OUT_OF_REACH;
}

void make_spread_row(construction *c)
{
    sls *s = c->search;
    c->spare_work += WASTE_PER_ROW + (int64_t)c->usual_work;
    row_goal *goal = row_goals_pick(&c->goals, c->spare_work < 0, s->random);
    bool is_hopeless = goal && is_out_of_reach(c, goal);
    if (is_hopeless) {
        c->spare_work -= (int64_t)goal->probe_work;
        row_goals_give_up(goal);
    } else if (goal) {
        uint64_t start = s->work;
        uint32_t effort = goal->failures < MAX_EFFORT ? goal->failures : MAX_EFFORT;
        if (construct_row(c, goal, row_patience(c) << effort))
            return;
        c->spare_work -= (int64_t)(s->work - start);
        row_goals_fail(&c->goals, goal);
    }
    construct_any_row(c);
    if (is_hopeless && goal->direction != 0)
        climb(c, goal);
}

/* Makes one row: fresh inputs, a search, and then a finish that keeps it off edges and crowds. */
#include "sampler/construct/construction.h"

void save_row(construction *c)
{
    arena_clear(&c->saved_values);
    sls_save_inputs(c->search, &c->saved_values, c->saved);
}

bool try_demand(construction *c, sls_wire condition, uint64_t work)
{
    sls *s = c->search;
    if (!sls_holds(s, &condition))
        save_row(c);
    sls_demand(s, condition);
    if (sls_search(s, work))
        return true;
    sls_retract(s, s->constraints.count - 1);
    sls_restore_inputs(s, c->saved);
    return false;
}

/* Gets rid of the values that are too common, where the row's shape allows that. */
static void avoid_crowds(construction *c)
{
    sls *s = c->search;
    arena_clear(&c->demanded);
    c->crowd_work += WASTE_PER_ROW + (int64_t)c->usual_work / 2;
    s->keeps_shape = true;
    vec_each (column, &c->goals.wide_columns) {
        value_tally *crowd = crowded_value(column, s);
        if (!crowd || c->crowd_work < 0)
            continue;
        uint64_t start = s->work;
        sls_wire other = {column->node, true, .set = crowded_numbers(column, s, &c->demanded)};
        if (try_demand(c, other, row_patience(c) / 2))
            crowd->failures = 0;
        else
            crowding_fail(crowd);
        c->crowd_work -= (int64_t)(s->work - start);
    }
    s->keeps_shape = false;
}

/* Goals at the ends of a sum are reached sooner from inputs that are alike. */
static bool draws_alike(const construction *c, const row_goal *goal)
{
    enum { ALIKE_ONE_IN = 4, FOR_GOAL_ONE_IN = 2 };
    const sls *s = c->search;
    return s->family_count > 0 && s->settings.style == DRAW_VARIED &&
           rng_below(s->random, goal ? FOR_GOAL_ONE_IN : ALIKE_ONE_IN) == 0;
}

static bool fixes_length_for(const construction *c, const row_goal *goal)
{
    return c->fixes_length || (goal && c->fixed_lengths &&
                               goal->condition.node == fixed_length_node(c->fixed_lengths));
}

bool search_afresh(construction *c, const row_goal *goal, uint64_t work, bool switches)
{
    sls *s = c->search;
    if (goal) {
        sls_demand(s, goal->in_use);
        sls_demand(s, goal->condition);
    }
    bool sweeps = c->sweeps != switches;
    if (c->need_count > c->own_need_count) {
        sls_restore_inputs(s, c->pinned);
    } else {
        bool are_alike = draws_alike(c, goal);
        sls_draw_inputs(s, are_alike);
        if (s->broken.count > 0 && fixes_length_for(c, goal))
            start_with_fixed_length(c->fixed_lengths, sweeps, are_alike, work);
    }
    return sweeps ? sls_sweep(s, work) : sls_search(s, work);
}

bool construct_row(construction *c, const row_goal *goal, uint64_t work)
{
    sls *s = c->search;
    bool is_found = search_afresh(c, goal, work, goal && goal->failures % 2 == 1);
    if (is_found) {
        sls_loosen(c->search, false);
        avoid_crowds(c);
        sls_loosen(c->search, false);
    }
    sls_retract(s, c->need_count);
    return is_found;
}

/* The last resort: random changes to a known solution, each mended or taken back. */
static void wander_from_anchor(construction *c)
{
    sls *s = c->search;
    sls_restore_inputs(s, c->anchor);
    for (uint64_t end = s->work + row_patience(c); s->work < end && s->graph->inputs.count > 0;) {
        save_row(c);
        sls_kick(s, (uint32_t)rng_below(s->random, s->graph->inputs.count));
        if (!sls_search(s, row_patience(c) / PATIENCE_FACTOR))
            sls_restore_inputs(s, c->saved);
    }
    sls_loosen(c->search, true);
    s->pool->env->counters.sample_wanderings++;
}

void construct_any_row(construction *c)
{
    for (int attempt = 0; attempt < ROW_ATTEMPTS; attempt++)
        if (construct_row(c, NULL, row_patience(c) << attempt))
            return;
    wander_from_anchor(c);
}

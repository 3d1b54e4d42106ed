#include "sampler/construct/conditional.h"

#include "sampler/construct/construction.h"
#include "sampler/construct/pins.h"

enum {
    WAYS = 4,               /* to search: with or without a sweep, and a fixed length */
    ROUNDS = 3,             /* of all ways, each with twice the patience */
    PATIENCE_PER_WIRE = 16, /* of the first round */
    EVEN_ONE_IN = 3, /* spread rows take their shape, and about one more choice, as even rows do */
    LEAST_GOAL_ONE_IN = 100, /* spread rows pursue a certain edge, or a case of a condition; */
    ANY_GOAL_ONE_IN = 5,     /* fewer if more than these would then have a goal */
};

struct conditional_construction {
    construction *rows;
    vec(const row_goal *) goals;
    const target_frequency *targets;
    uint32_t target_count;
    double *weights;        /* by target: scratch */
    uint32_t small_columns; /* choices that are not of the shape */
};

conditional_construction *conditional_new(pool *p, const part *of, const bool *is_given,
                                          const target_frequency *targets, uint32_t target_count,
                                          const sample_request *request)
{
    /* The formula of each target, and then where each counts. */
    term *watched = pool_array(p, term, 2 * (size_t)target_count + 1);
    for (uint32_t i = 0; i < target_count; i++) {
        watched[i] = targets[i].formula;
        watched[target_count + i] = targets[i].given == NO_TERM ? TRUE_TERM : targets[i].given;
    }
    construction *c = construction_new(p, of, is_given, watched, 2 * target_count, request);
    if (!c)
        return NULL;
    conditional_construction *made = pool_make(p, conditional_construction);
    *made = (conditional_construction){c, .targets = targets, .target_count = target_count,
                                       .weights = pool_array(p, double, target_count + 1)};
    vec_each (edge, &c->goals.edges)
        vec_push(p, &made->goals, edge);
    vec_each (choice, &c->goals.choices) {
        made->small_columns += choice->is_column && !choice->is_shape;
        for (uint32_t i = 0; i < choice->count && !choice->is_column; i++)
            vec_push(p, &made->goals, &choice->cases[i]);
    }
    /* Given values rule many goals out, and each row finds that out again. */
    uint64_t by_size = PATIENCE_PER_WIRE * c->search->graph->size;
    c->least_patience = by_size < LEAST_PATIENCE ? by_size : LEAST_PATIENCE;
    return made;
}

/* What this row has cost sets the budgets of its goals. */
static bool find_row(construction *c)
{
    sls *s = c->search;
    uint64_t patience = LEAST_PATIENCE + PATIENCE_PER_WIRE * s->graph->size;
    c->usual_work = 0;
    for (uint32_t attempt = 0; attempt < WAYS * ROUNDS; attempt++) {
        uint64_t start = s->work;
        c->fixes_length = c->fixed_lengths && attempt % 2 == 1;
        c->sweeps = attempt % WAYS >= 2;
        if (construct_row(c, NULL, patience << attempt / WAYS)) {
            c->usual_work = s->work - start;
            return true;
        }
    }
    return false;
}

/* False if the target counts in this row and cannot have that truth. */
static bool pin_target(conditional_construction *from, uint32_t index, bool truth)
{
    construction *c = from->rows;
    sls *s = c->search;
    const sls_wire *formula = s->graph->watched.items + s->graph->variables.count + index;
    const sls_wire *where_counted = formula + from->target_count;
    if (!sls_holds(s, where_counted))
        return true;
    if (sls_is_fixed(s, formula->node))
        return sls_holds(s, formula) == truth;
    sls_demand(s, *where_counted);
    return construction_pin(&c->engine, index, truth, true) == truth;
}

/* One of the lines that have a weight, by that weight; or `target_count` if none has. */
static uint32_t draw_line(conditional_construction *from)
{
    uint32_t chosen = from->target_count;
    double total = 0;
    for (uint32_t i = 0; i < from->target_count; i++) {
        total += from->weights[i];
        if (from->weights[i] > 0 &&
            rng_unit(from->rows->search->random) * total <= from->weights[i])
            chosen = i;
    }
    return chosen;
}

/* The lines of a table that the given values allow share the weight of one that they rule out. */
static void pin_other_line(conditional_construction *from, uint32_t ruled_out)
{
    const target_frequency *targets = from->targets;
    for (uint32_t i = 0; i < from->target_count; i++)
        from->weights[i] = targets[i].table == targets[ruled_out].table ? targets[i].share : 0;
    uint32_t line = ruled_out;
    do {
        from->weights[line] = 0;
        line = draw_line(from);
    } while (line < from->target_count && !pin_target(from, line, true));
}

/* A type's target applies in half of the rows if the given values leave that open. Left to itself,
 * the search would seldom make the rows that are excused from it. */
static void pin_typical(conditional_construction *from, uint32_t index, bool truth)
{
    construction *c = from->rows;
    sls *s = c->search;
    uint32_t given = from->target_count + index;
    if (from->targets[index].given != NO_TERM &&
        !sls_is_fixed(s, s->graph->watched.items[s->graph->variables.count + given].node))
        construction_pin(&c->engine, given, rng_below(s->random, 2), true);
    if (truth)
        pin_target(from, index, true);
}

/* Those that should hold go first. One line of a table settles its others. Types come last. */
static void pin_targets(conditional_construction *from, const bool *truths)
{
    sls *s = from->rows->search;
    uint32_t count = from->target_count, start = (uint32_t)rng_below(s->random, count);
    for (uint32_t turn = 0; turn < count; turn++) {
        uint32_t i = (start + turn) % count;
        if (truths[i] && !from->targets[i].is_declared && !pin_target(from, i, true) &&
            from->targets[i].table)
            pin_other_line(from, i);
    }
    for (uint32_t turn = 0; turn < count; turn++) {
        uint32_t i = (start + turn) % count;
        if (!truths[i] && !from->targets[i].is_declared && !from->targets[i].table)
            pin_target(from, i, false);
    }
    for (uint32_t i = 0; i < count; i++)
        if (from->targets[i].is_declared)
            pin_typical(from, i, truths[i]);
    sls_loosen(s, true);
}

static void pursue_some_goal(conditional_construction *from)
{
    construction *c = from->rows;
    sls *s = c->search;
    uint64_t odds = (uint64_t)ANY_GOAL_ONE_IN * from->goals.count;
    uint64_t index = rng_below(s->random, odds > LEAST_GOAL_ONE_IN ? odds : LEAST_GOAL_ONE_IN);
    if (index >= from->goals.count)
        return;
    const row_goal *goal = from->goals.items[index];
    if (sls_is_fixed(s, goal->condition.node) || !try_demand(c, goal->in_use, row_patience(c)))
        return;
    try_demand(c, goal->condition, row_patience(c));
    sls_loosen(s, false);
}

static bool make_conditional_row(conditional_construction *from, const bool *truths)
{
    construction *c = from->rows;
    sls *s = c->search;
    if (!find_row(c))
        return false;
    if (from->target_count > 0)
        pin_targets(from, truths);
    if (s->settings.style == DRAW_EVEN || rng_below(s->random, EVEN_ONE_IN) == 0) {
        c->spare_work = 0;
        map_clear(&c->failures_of);
        even_out_choices(c, s->settings.style == DRAW_EVEN ? 1 : from->small_columns);
    } else {
        pursue_some_goal(from);
    }
    sls_retract(s, c->need_count);
    return true;
}

bool conditional_draw(conditional_construction *from, const bool *truths, rng *random, arena *a,
                      value *values)
{
    construction *c = from->rows;
    c->search->random = random;
    if (!sls_give(c->search, values))
        return false;
    for (uint32_t rows = 0; rows < MAX_UNWANTED_ROWS; rows++) {
        if (!make_conditional_row(from, truths))
            return false;
        if (!has_unwanted_string(c))
            break;
    }
    sls_read_variables(c->search, a, values);
    return true;
}

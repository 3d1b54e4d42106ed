/* The first suite, one row at a time, after AETG (Cohen, Dalal, Fredman and Patton, 1997).
 *
 * A row starts from an open combination. Each other factor then takes the level that covers the
 * most with the levels so far, among those that the nogoods leave. The oracle has the last word.
 */
#include "query/covering_array/internal.h"

#include "base/sort.h"

typedef struct {
    covering *covering;
    level_id *row;     /* NO_LEVEL where there is none yet */
    index_vec chosen;  /* the row's levels so far, ascending */
    uint32_t *order;   /* of the factors */
    uint64_t *demand;  /* by factor: its open combinations, and then random bits */
    uint32_t *worth;   /* by factor: how many combinations its level added */
    uint32_t *gains;   /* by level */
    index_vec options; /* the levels that the factor in hand may take */
} greedy_search;

/* ---- Entering a row in the table ---- */

typedef struct {
    covering *covering;
    level_id pivot;
    bool exempts;
} row_entering;

static void enter_run(void *user, const combination_run *run)
{
    const row_entering *entry = user;
    covering *c = entry->covering;
    combination_entry *entries = c->table.entries + run->base + run->pivot_offsets[entry->pivot];
    uint32_t number = made_row_count(c), closed = 0;
    for (uint32_t i = 0; i < run->count; i++) {
        combination_entry *e = &entries[run->offsets[run->levels[i]]];
        if (e->rows == 0 && e->weight > 0) {
            closed++;
            if (c->table.strength > 1)
                c->open_with[run->levels[i]]--;
        }
        if (entry->exempts) {
            e->weight = 0;
        } else {
            e->rows++;
            e->owners ^= number;
        }
    }
    for (uint32_t j = 0; j < run->shared_count; j++)
        c->open_with[run->shared[j]] -= closed;
    c->open_with[entry->pivot] -= closed;
    c->tally.open -= closed;
    c->tally.covered += closed;
}

static void enter_row(covering *c, const level_id *row, bool exempts)
{
    for (uint32_t f = c->table.strength - 1; f < c->space.factor_count; f++) {
        row_entering entry = {c, row[f], exempts};
        combination_walk walk = {row, f, f, f, enter_run, &entry};
        c->env->budget.work += combinations_walk(&c->table, &walk);
    }
}

void covering_exempt_row(covering *c, const level_id *row)
{
    enter_row(c, row, true);
}

/* ---- Choosing a row ---- */

static void add_gains(void *user, const combination_run *run)
{
    greedy_search *g = user;
    vec_each (level, &g->options) {
        const combination_entry *entries =
            g->covering->table.entries + run->base + run->pivot_offsets[*level];
        uint32_t gain = 0;
        for (uint32_t i = 0; i < run->count; i++) {
            combination_entry e = entries[run->offsets[run->levels[i]]];
            gain += (e.rows == 0) & (e.weight > 0);
        }
        g->gains[*level] += gain;
    }
}

static uint32_t place_among_chosen(const greedy_search *g, level_id level)
{
    uint32_t at = g->chosen.count;
    while (at > 0 && g->chosen.items[at - 1] > level)
        at--;
    return at;
}

static void choose(greedy_search *g, level_id level, uint32_t at)
{
    level_id *chosen = g->chosen.items;
    memmove(chosen + at + 1, chosen + at, (g->chosen.count++ - at) * sizeof *chosen);
    chosen[at] = level;
    g->row[g->covering->space.factor_of[level]] = level;
}

/* Takes the best option out of the list. Of equal gains, the level with more to cover wins. */
static level_id take_best_option(greedy_search *g)
{
    covering *c = g->covering;
    uint32_t count = g->options.count, start = (uint32_t)rng_below(&c->random, count), best = start;
    for (uint32_t step = 1; step < count; step++) {
        uint32_t i = (start + step) % count;
        level_id l = g->options.items[i], rival = g->options.items[best];
        if (g->gains[l] > g->gains[rival] ||
            (g->gains[l] == g->gains[rival] && c->open_with[l] > c->open_with[rival]))
            best = i;
    }
    level_id taken = g->options.items[best];
    g->options.items[best] = g->options.items[--g->options.count];
    return taken;
}

/* At a dead end the factor keeps its best level all the same, and the oracle mends the row. */
static void choose_level(greedy_search *g, uint32_t f)
{
    covering *c = g->covering;
    nogoods *n = &c->oracle.nogoods;
    g->options.count = 0;
    for (level_id l = c->space.first[f]; l < c->space.first[f + 1]; l++) {
        g->gains[l] = 0;
        if (nogoods_allow(n, l))
            g->options.items[g->options.count++] = l;
    }
    uint32_t at = place_among_chosen(g, c->space.first[f]);
    if (g->options.count > 1) {
        combination_walk walk = {g->chosen.items, at, at, g->chosen.count, add_gains, g};
        env_charge(c->env, (uint64_t)combinations_walk(&c->table, &walk) * g->options.count);
    }
    level_id level = take_best_option(g);
    while (!nogoods_fix(n, level) && g->options.count > 0)
        level = take_best_option(g);
    g->worth[f] = g->gains[level];
    choose(g, level, at);
}

static int compare_demand(const void *a, const void *b, void *demand)
{
    uint64_t x = ((const uint64_t *)demand)[*(const uint32_t *)a];
    uint64_t y = ((const uint64_t *)demand)[*(const uint32_t *)b];
    return (x < y) - (x > y);
}

static void order_factors(greedy_search *g)
{
    covering *c = g->covering;
    for (uint32_t f = 0; f < c->space.factor_count; f++) {
        uint32_t open = 0;
        for (level_id l = c->space.first[f]; l < c->space.first[f + 1]; l++)
            open += c->open_with[l];
        g->demand[f] = map_pair(open, (uint32_t)rng_bits(&c->random));
        g->order[f] = f;
    }
    sort_items(c->pool, g->order, c->space.factor_count, sizeof *g->order, compare_demand,
               g->demand);
}

static answer make_row(greedy_search *g, const level_id *start)
{
    covering *c = g->covering;
    nogoods *n = &c->oracle.nogoods;
    if (!nogoods_restart(n))
        return ANSWER_UNSAT;
    for (uint32_t j = 0; j < c->table.strength; j++)
        if (!nogoods_fix(n, start[j]))
            return ANSWER_UNSAT;
    for (uint32_t f = 0; f < c->space.factor_count; f++)
        g->row[f] = NO_LEVEL;
    g->chosen.count = 0;
    for (uint32_t j = 0; j < c->table.strength; j++)
        choose(g, start[j], j);
    order_factors(g);
    for (uint32_t i = 0; i < c->space.factor_count; i++)
        if (g->row[g->order[i]] == NO_LEVEL)
            choose_level(g, g->order[i]);
    return oracle_mend(&c->oracle, g->row, start, c->table.strength, g->worth);
}

static void add_row(covering *c, const level_id *row)
{
    vec_reserve(c->pool, &c->made, (size_t)c->made.count + c->space.factor_count);
    enter_row(c, row, false);
    vec_append(c->pool, &c->made, row, c->space.factor_count);
}

static void give_up(covering *c, uint32_t index, const level_id *levels, answer why)
{
    if (why != ANSWER_UNSAT)
        vec_push(c->pool, &c->undecided, index);
    c->table.entries[index].weight = 0;
    for (uint32_t j = 0; j < c->table.strength; j++)
        c->open_with[levels[j]]--;
    c->tally.open--;
    if (why == ANSWER_UNSAT)
        c->tally.infeasible++;
    else
        c->tally.undecided++;
}

void covering_add_greedy_rows(covering *c)
{
    pool *p = pool_new(c->pool);
    uint32_t factors = c->space.factor_count;
    greedy_search g = {.covering = c,
                       .row = pool_array(p, level_id, factors),
                       .order = pool_array(p, uint32_t, factors),
                       .demand = pool_array(p, uint64_t, factors),
                       .worth = pool_array(p, uint32_t, factors),
                       .gains = pool_array(p, uint32_t, c->space.level_count)};
    vec_reserve(p, &g.chosen, factors);
    vec_reserve(p, &g.options, c->space.level_count);
    for (uint32_t index = c->table.count; c->tally.open > 0 && index-- > 0;) {
        if (c->table.entries[index].rows > 0 || c->table.entries[index].weight == 0)
            continue;
        env_charge(c->env, 1);
        level_id start[MAX_STRENGTH];
        combination_levels(&c->table, index, start);
        answer found = make_row(&g, start);
        if (found == ANSWER_SAT)
            add_row(c, g.row);
        else
            give_up(c, index, start, found);
        covering_report(c);
    }
    pool_free(p);
}

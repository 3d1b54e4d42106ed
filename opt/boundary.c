/* Packing goals into rows. */
#include "opt/edges.h"

typedef vec(const value *) row_vec; /* of one group: a value for each of its slots */

void planner_add(planner *pl, edge e)
{
    bool is_news =
        e.formula == FALSE_TERM || (e.kind >= EDGE_MONTH_START && e.kind <= EDGE_YEAR_END);
    if (!is_news && term_map_has(&pl->stated, e.formula))
        return;
    term_map_set(pl->parts.pool, &pl->stated, e.formula, 0);
    e.met = ANSWER_UNKNOWN;
    vec_push(pl->pool, &pl->result.edges, e);
}

static const value *take_row(planner *pl, const group *g)
{
    uint32_t count = partition_slot_count(&pl->parts, g);
    value *values = arena_array(&pl->numbers, value, count);
    for (uint32_t i = 0; i < count; i++) {
        term variable = pl->parts.problem->slots.items[g->members[i]].variable;
        values[i] = value_copy(&pl->numbers, model_eval(pl->parts.optimizer->best, variable));
    }
    return values;
}

/* Starts from a goal that holds, and adds each later one that fits. Once too many have not, it
 * takes only those that hold by chance. */
static void fill_row(planner *pl, edge *first, uint32_t row, term_map *fixed)
{
    optimizer *o = pl->parts.optimizer;
    int32_t misses = 0;
    term_map_clear(fixed);
    for (edge *e = first; e <= &vec_last(&pl->result.edges); e++) {
        if (e->met != ANSWER_UNKNOWN)
            continue;
        if (!model_holds(o->best, e->formula)) {
            if (term_map_has(fixed, e->fixes) || misses >= o->env->options.opt_misses)
                continue;
            if (optimizer_probe(o, e->formula) != ANSWER_SAT) {
                misses++;
                continue;
            }
        }
        optimizer_keep(o, e->formula);
        if (e->fixes)
            term_map_set(pl->parts.pool, fixed, e->fixes, 0);
        e->met = ANSWER_SAT;
        e->row = row;
    }
    o->assumed.count = 0;
}

static row_vec pack_goals(planner *pl, const group *g, uint32_t first, term_map *fixed)
{
    optimizer *o = pl->parts.optimizer;
    row_vec rows = {0};
    for (uint32_t i = first; i < pl->result.edges.count && !o->env->budget.stopped; i++) {
        edge *e = &pl->result.edges.items[i];
        if (e->met != ANSWER_UNKNOWN)
            continue;
        answer found =
            model_holds(o->best, e->formula) ? ANSWER_SAT : optimizer_probe(o, e->formula);
        if (found == ANSWER_SAT) {
            fill_row(pl, e, rows.count, fixed);
            vec_push(pl->parts.pool, &rows, take_row(pl, g));
        } else {
            e->met = found;
        }
    }
    if (rows.count == 0)
        vec_push(pl->parts.pool, &rows, take_row(pl, g));
    return rows;
}

/* A group that has run out of rows starts again with its first. */
static void join_rows(planner *pl, const row_vec *by_group)
{
    const structure *st = &pl->parts.structure;
    uint32_t count = 1;
    for (uint32_t g = 0; g < st->groups.count; g++)
        count = by_group[g].count > count ? by_group[g].count : count;
    for (uint32_t r = 0; r < count; r++) {
        value *row = arena_array(&pl->numbers, value, pl->parts.problem->slots.count);
        for (uint32_t g = 0; g < st->groups.count; g++) {
            const value *part = by_group[g].items[r % by_group[g].count];
            for (uint32_t i = partition_slot_count(&pl->parts, &st->groups.items[g]); i-- > 0;)
                row[st->groups.items[g].members[i]] = part[i];
        }
        vec_push(pl->pool, &pl->result.rows, row);
    }
}

static void plan_groups(planner *pl, row_vec *by_group)
{
    structure *st = &pl->parts.structure;
    term_map fixed = {0};
    uint32_t next_site = 0;
    for (uint32_t at = 0; at < st->groups.count && pl->result.answer == ANSWER_SAT; at++) {
        const group *g = &st->groups.items[at];
        pl->result.answer = partition_visit(&pl->parts, g, NULL, 0, at + 1 == st->groups.count);
        if (pl->result.answer == ANSWER_SAT) {
            const budget *work = &pl->pool->env->budget;
            uint32_t first = pl->result.edges.count;
            partition_formulas(&pl->parts, g, &pl->formulas);
            for (uint32_t i = 0; i < partition_slot_count(&pl->parts, g) && !work->stopped; i++)
                edges_of_slot(pl, g->members[i]);
            while (next_site < pl->sites.count && pl->sites.items[next_site].group == at &&
                   !work->stopped)
                edges_of_site(pl, &pl->sites.items[next_site++]);
            by_group[at] = pack_goals(pl, g, first, &fixed);
            if (work->stopped && !pl->result.reason)
                pl->result.reason = budget_reason(work);
        }
        pl->result.reason = partition_reason(&pl->parts, &pl->numbers, pl->result.reason);
    }
}

boundary boundary_find(pool *p, const problem *pr, const value_order *order)
{
    pool *scratch = pool_new(p);
    planner pl = {.parts = partition_in(scratch, pr->terms),
                  .order = order,
                  .pool = p,
                  .numbers = arena_in(p),
                  .result = {.answer = ANSWER_SAT}};
    partition_load(&pl.parts, pr, false);
    structure_split(&pl.parts.structure);
    sites_find(&pl);
    row_vec *by_group = pool_array(scratch, row_vec, pl.parts.structure.groups.count + 1);
    bool paused = limits_pause(p->env, true);
    plan_groups(&pl, by_group);
    if (pl.result.answer == ANSWER_SAT)
        join_rows(&pl, by_group);
    limits_pause(p->env, paused);
    pool_free(scratch);
    return pl.result;
}

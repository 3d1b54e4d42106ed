/* Packing goals into rows. */
#include "query/boundary/goals.h"

/* Witnesses matter where goals are hard, so they may cost a share of the work. */
enum { FREE_WITNESS_VALUES = 1 << 12, MAX_WITNESS_VALUES = 1 << 20, WORK_PER_WITNESS_VALUE = 64 };

typedef vec(const value *) row_vec; /* of one group: a value for each of its slots */

static const value *take_row(planner *pl)
{
    const group *g = pl->group;
    uint32_t count = partition_slot_count(&pl->parts, g);
    value *values = arena_array(&pl->numbers, value, count);
    for (uint32_t i = 0; i < count; i++) {
        term variable = pl->parts.problem->slots.items[g->members[i]].variable;
        values[i] = value_copy(&pl->numbers, model_eval(pl->parts.optimizer->best, variable));
    }
    return values;
}

void planner_add(planner *pl, edge e)
{
    bool is_news =
        e.formula == FALSE_TERM || (e.kind >= EDGE_MONTH_START && e.kind <= EDGE_YEAR_END);
    if (!is_news && term_map_has(&pl->stated, e.formula))
        return;
    term_map_set(pl->parts.pool, &pl->stated, e.formula, 0);
    e.met = ANSWER_UNKNOWN;
    vec_push(pl->pool, &pl->result.edges, e);
    uint64_t earned = FREE_WITNESS_VALUES + pl->pool->env->budget.work / WORK_PER_WITNESS_VALUE;
    bool is_shown = pl->witness_values < MAX_WITNESS_VALUES && pl->witness_values < earned &&
                    model_holds(pl->parts.optimizer->best, e.formula);
    pl->witness_values += is_shown ? pl->group->member_count : 0;
    vec_push(pl->parts.pool, &pl->witnesses, is_shown ? take_row(pl) : NULL);
}

static void gather_goals(planner *pl, const edge *first)
{
    optimizer *o = pl->parts.optimizer;
    o->aim.wishes.count = 0;
    for (const edge *e = first + 1; e <= &vec_last(&pl->result.edges); e++)
        if (e->met == ANSWER_UNKNOWN)
            vec_push(o->pool, &o->aim.wishes, e->formula);
    optimizer_keep(o, first->formula);
    shortcuts_gather(o);
    o->aim.wishes.count = 0;
}

/* Whether the goal fits into the row without making its strings worse. */
static bool fits(optimizer *o, term goal, uint64_t untidiness)
{
    if (optimizer_probe(o, goal) != ANSWER_SAT)
        return false;
    optimizer_keep(o, goal);
    bool is_tidy = optimizer_tidy(o) <= untidiness;
    o->assumed.count--;
    if (!is_tidy)
        optimizer_tidy(o);
    return is_tidy;
}

/* Starts from a goal that holds, and adds each later one that fits. Once too many have not, it
 * takes only those that hold by chance. */
static void fill_row(planner *pl, edge *first, uint32_t row, term_map *fixed)
{
    optimizer *o = pl->parts.optimizer;
    int32_t misses = 0;
    term_map_clear(fixed);
    if (o->shortcuts)
        gather_goals(pl, first);
    else
        optimizer_keep(o, first->formula);
    uint64_t untidiness = optimizer_tidy(o);
    for (edge *e = first; e <= &vec_last(&pl->result.edges); e++) {
        if (e->met != ANSWER_UNKNOWN)
            continue;
        if (!model_holds(o->best, e->formula)) {
            if (term_map_has(fixed, e->fixes) || misses >= o->env->options.opt_misses)
                continue;
            if (!fits(o, e->formula, untidiness)) {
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

/* Where a limit leaves no time to pack a goal, the row in which it was found serves. */
static row_vec pack_goals(planner *pl, uint32_t first, term_map *fixed)
{
    optimizer *o = pl->parts.optimizer;
    row_vec rows = {0};
    for (uint32_t i = first; i < pl->result.edges.count; i++) {
        edge *e = &pl->result.edges.items[i];
        if (e->met != ANSWER_UNKNOWN)
            continue;
        answer found = model_holds(o->best, e->formula) ? ANSWER_SAT : ANSWER_UNKNOWN;
        if (found != ANSWER_SAT && !limits_reached(o->env))
            found = optimizer_probe(o, e->formula);
        if (found == ANSWER_SAT) {
            fill_row(pl, e, rows.count, fixed);
            vec_push(pl->parts.pool, &rows, take_row(pl));
        } else if (pl->witnesses.items[i]) {
            e->met = ANSWER_SAT;
            e->row = rows.count;
            vec_push(pl->parts.pool, &rows, pl->witnesses.items[i]);
        } else {
            e->met = found;
        }
    }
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

static answer visit_group(planner *pl, uint32_t index, bool last)
{
    pl->group = &pl->parts.structure.groups.items[index];
    answer found = partition_visit(&pl->parts, pl->group, NULL, 0, last);
    pl->result.reason = partition_reason(&pl->parts, &pl->numbers, pl->result.reason);
    return found;
}

/* Every group gets one row first, so that a limit still leaves whole rows. */
static answer find_first_rows(planner *pl, row_vec *by_group)
{
    for (uint32_t at = 0; at < pl->parts.structure.groups.count; at++) {
        answer found = visit_group(pl, at, false);
        if (found != ANSWER_SAT)
            return found;
        optimizer_tidy(pl->parts.optimizer);
        vec_push(pl->parts.pool, &by_group[at], take_row(pl));
    }
    return ANSWER_SAT;
}

static void plan_groups(planner *pl, row_vec *by_group)
{
    const budget *work = &pl->pool->env->budget;
    uint32_t group_count = pl->parts.structure.groups.count;
    term_map fixed = {0};
    uint32_t next_site = 0;
    for (uint32_t at = 0; at < group_count && !work->stopped; at++) {
        if (visit_group(pl, at, at + 1 == group_count) != ANSWER_SAT)
            continue;
        uint32_t first = pl->result.edges.count;
        partition_wish_for_use(&pl->parts, pl->group);
        partition_formulas(&pl->parts, pl->group, &pl->formulas);
        for (uint32_t i = 0; i < partition_slot_count(&pl->parts, pl->group) && !work->stopped; i++)
            edges_of_slot(pl, pl->group->members[i]);
        for (; next_site < pl->sites.count && pl->sites.items[next_site].group <= at; next_site++)
            if (pl->sites.items[next_site].group == at && !work->stopped)
                edges_of_site(pl, &pl->sites.items[next_site]);
        row_vec rows = pack_goals(pl, first, &fixed);
        if (rows.count > 0)
            by_group[at] = rows;
        pl->result.reason = partition_reason(&pl->parts, &pl->numbers, pl->result.reason);
    }
    if (work->stopped && !pl->result.reason)
        pl->result.reason = budget_reason(work);
}

static void drop_needless_goals(boundary *b)
{
    uint32_t kept = 0;
    vec_each (e, &b->edges)
        if (!e->optional || e->met != ANSWER_UNSAT)
            b->edges.items[kept++] = *e;
    b->edges.count = kept;
}

boundary boundary_find(pool *p, const problem *pr, const value_order *order)
{
    pool *scratch = pool_new(p);
    planner pl = {.parts = partition_in(scratch, pr->terms),
                  .order = order,
                  .pool = p,
                  .numbers = arena_in(p)};
    partition_load(&pl.parts, pr, false);
    structure_split(&pl.parts.structure);
    sites_find(&pl);
    row_vec *by_group = pool_array(scratch, row_vec, pl.parts.structure.groups.count + 1);
    bool paused = limits_pause(p->env, true);
    pl.result.answer = find_first_rows(&pl, by_group);
    if (pl.result.answer == ANSWER_SAT) {
        plan_groups(&pl, by_group);
        join_rows(&pl, by_group);
        drop_needless_goals(&pl.result);
    }
    limits_pause(p->env, paused);
    pool_free(scratch);
    return pl.result;
}

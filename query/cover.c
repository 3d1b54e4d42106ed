#include "query/cover.h"

/* A witness saves a goal that a limit leaves no time to pack. That matters only where goals are
 * hard, so the memory for witnesses grows with the work done. */
enum { FREE_WITNESS_VALUES = 1 << 12, MAX_WITNESS_VALUES = 1 << 20, WORK_PER_WITNESS_VALUE = 64 };

const value *cover_read_row(cover *c)
{
    value *row = arena_array(c->values, value, c->columns.count);
    for (uint32_t i = 0; i < c->columns.count; i++)
        row[i] = value_copy(c->values, model_eval(c->optimizer->best, c->columns.items[i]));
    return row;
}

void cover_add(cover *c, cover_goal wanted)
{
    uint64_t earned = FREE_WITNESS_VALUES + c->pool->env->budget.work / WORK_PER_WITNESS_VALUE;
    bool has_room = c->witness_values < MAX_WITNESS_VALUES && c->witness_values < earned;
    cover_goal added = {wanted.formula, wanted.fixes, wanted.slack, .met = ANSWER_UNKNOWN};
    if (c->columns.count > 0 && has_room && model_holds(c->optimizer->best, wanted.formula)) {
        added.witness = cover_read_row(c);
        c->witness_values += c->columns.count;
    }
    vec_push(c->pool, &c->goals, added);
}

/* Whether the goal fits into the row without making its strings worse. */
static bool fits(optimizer *o, term formula, uint64_t untidiness)
{
    if (optimizer_move_to(o, formula) != ANSWER_SAT)
        return false;
    optimizer_keep(o, formula);
    bool is_tidy = optimizer_tidy(o) <= untidiness;
    o->assumed.count--;
    if (!is_tidy)
        optimizer_tidy(o);
    return is_tidy;
}

static void fill_row(cover *c, uint32_t first, uint32_t row)
{
    optimizer *o = c->optimizer;
    int32_t misses = 0;
    uint64_t untidiness = optimizer_tidy(o);
    term_map_clear(&c->fixed);
    for (uint32_t i = first; i < c->goals.count; i++) {
        cover_goal *g = &c->goals.items[i];
        if (g->met != ANSWER_UNKNOWN)
            continue;
        if (!model_holds(o->best, g->formula)) {
            if (term_map_has(&c->fixed, g->fixes) || misses >= c->max_misses)
                continue;
            if (!fits(o, g->formula, untidiness)) {
                misses++;
                continue;
            }
        }
        optimizer_keep(o, g->formula);
        if (g->slack)
            tighten_slack(o, g->slack, c->epsilon);
        if (g->fixes)
            term_map_set(c->pool, &c->fixed, g->fixes, 0);
        g->met = ANSWER_SAT;
        g->row = row;
    }
}

void cover_one_row(cover *c)
{
    bool paused = limits_pause(c->pool->env, true);
    fill_row(c, 0, 0);
    limits_pause(c->pool->env, paused);
}

/* Assumes a goal that holds. A large session then moves to a model in which many later ones do. */
static void start_row(cover *c, uint32_t first)
{
    optimizer *o = c->optimizer;
    optimizer_keep(o, c->goals.items[first].formula);
    if (!o->propagation)
        return;
    o->aim.hints.count = 0;
    for (uint32_t i = first + 1; i < c->goals.count; i++)
        if (c->goals.items[i].met == ANSWER_UNKNOWN)
            vec_push(o->pool, &o->aim.hints, c->goals.items[i].formula);
    propagation_follow_hints(o);
    o->aim.hints.count = 0;
}

cover_rows cover_pack(cover *c)
{
    optimizer *o = c->optimizer;
    cover_rows rows = {0};
    for (uint32_t i = 0; i < c->goals.count; i++) {
        cover_goal *g = &c->goals.items[i];
        if (g->met != ANSWER_UNKNOWN)
            continue;
        answer found = model_holds(o->best, g->formula) ? ANSWER_SAT : ANSWER_UNKNOWN;
        if (found != ANSWER_SAT && !limits_reached(o->env))
            found = optimizer_move_to(o, g->formula);
        if (found == ANSWER_SAT) {
            start_row(c, i);
            fill_row(c, i, rows.count);
            o->assumed.count = 0;
            vec_push(c->pool, &rows, cover_read_row(c));
        } else if (g->witness) {
            g->met = ANSWER_SAT;
            g->row = rows.count;
            vec_push(c->pool, &rows, g->witness);
        } else {
            g->met = found;
        }
    }
    return rows;
}

#include "query/cover.h"

/* A witness spares a goal a second search when it is packed. That matters only where goals are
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
    cover_goal added = {wanted.formula, wanted.fixes,          wanted.slack,
                        wanted.family,  .met = ANSWER_UNKNOWN, .next_open = c->goals.count + 1};
    if (c->columns.count > 0 && has_room && model_holds(c->optimizer->best, wanted.formula)) {
        added.witness = cover_read_row(c);
        c->witness_values += c->columns.count;
    }
    vec_push(c->pool, &c->goals, added);
}

static uint64_t tidy(cover *c)
{
    return c->effort ? effort_tidy(c->effort, c->optimizer) : optimizer_tidy(c->optimizer);
}

/* Each of a crowd of goals would leave an atom in the solver, for all later checks to assign. */
static answer move_to(cover *c, term formula)
{
    bool is_apart = begin_apart(c->optimizer, c->has_patterns || c->sieve);
    answer found = move_near(c->optimizer, formula, 0);
    end_apart(c->optimizer, is_apart);
    return found;
}

static bool can_move_to(cover *c, term formula)
{
    optimizer *o = c->optimizer;
    if (!c->effort)
        return optimizer_move_to(o, formula) == ANSWER_SAT;
    if (c->effort->extras == 0)
        return false;
    extra_work begun = effort_begin_extra(c->effort, o);
    bool has_moved = move_to(c, formula) == ANSWER_SAT;
    effort_end_extra(c->effort, o, begun, has_moved);
    return has_moved;
}

/* Whether the goal fits into the row without making its strings worse. */
static bool fits(cover *c, term formula, uint64_t untidiness)
{
    optimizer *o = c->optimizer;
    if (!can_move_to(c, formula))
        return false;
    optimizer_keep(o, formula);
    bool is_tidy = tidy(c) <= untidiness;
    o->assumed.count--;
    if (!is_tidy)
        tidy(c);
    return is_tidy;
}

/* The first goal from this one on that is undecided, or the number of goals. */
static uint32_t first_open(cover *c, uint32_t from)
{
    cover_goal *goals = c->goals.items;
    uint32_t open = from;
    while (open < c->goals.count && goals[open].met != ANSWER_UNKNOWN)
        open = goals[open].next_open;
    while (from < open) {
        uint32_t next = goals[from].next_open;
        goals[from].next_open = open;
        from = next;
    }
    return open;
}

/* The goals that may hold in the optimiser's model, and how many of them the row has passed. */
typedef struct {
    const index_vec *goals; /* null if the model may have changed */
    uint32_t passed;
} likely_goals;

/* The first goal from this one on that may hold already, or else is worth a try. */
static uint32_t next_goal(cover *c, likely_goals *likely, uint32_t from, bool may_try)
{
    if (!c->sieve)
        return from;
    uint32_t first = may_try ? first_open(c, from) : c->goals.count;
    while (first < c->goals.count && term_map_has(&c->fixed, c->goals.items[first].fixes))
        first = first_open(c, c->goals.items[first].next_run);
    if (first == first_open(c, from))
        return first;
    if (!likely->goals)
        *likely = (likely_goals){.goals = sieve_in_model(c->sieve, c->optimizer->best)};
    for (; likely->passed < likely->goals->count; likely->passed++) {
        uint32_t index = likely->goals->items[likely->passed];
        if (index >= from)
            return index < first ? index : first;
    }
    return first;
}

static void fill_row(cover *c, uint32_t first, uint32_t row)
{
    optimizer *o = c->optimizer;
    int32_t misses = 0;
    uint64_t untidiness = tidy(c);
    likely_goals likely = {0};
    term_map_clear(&c->fixed);
    for (uint32_t i = first; i < c->goals.count;
         i = next_goal(c, &likely, i + 1, misses < c->max_misses)) {
        cover_goal *g = &c->goals.items[i];
        if (g->met != ANSWER_UNKNOWN)
            continue;
        if (!model_holds(o->best, g->formula)) {
            if (term_map_has(&c->fixed, g->fixes) || misses >= c->max_misses)
                continue;
            likely.goals = NULL;
            if (!fits(c, g->formula, untidiness)) {
                misses++;
                continue;
            }
        }
        optimizer_keep(o, g->formula);
        if (g->slack) {
            hold_least(o, g->slack, NULL, c->epsilon);
            likely.goals = NULL;
        }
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
    uint32_t most = c->sieve ? (uint32_t)c->max_misses : UINT32_MAX;
    for (uint32_t i = first_open(c, first + 1); i < c->goals.count && o->aim.hints.count < most;
         i = first_open(c, i + 1))
        vec_push(o->pool, &o->aim.hints, c->goals.items[i].formula);
    propagation_follow_hints(o);
    o->aim.hints.count = 0;
}

/* False if the columns alone are no model, since it also gave a division by zero a result. */
static bool return_to_witness(cover *c, const cover_goal *g)
{
    optimizer *o = c->optimizer;
    if (!c->witness)
        c->witness = model_new(c->pool, o->terms);
    model_clear(c->witness);
    for (uint32_t i = 0; i < c->columns.count; i++)
        model_set(c->witness, c->columns.items[i], g->witness[i]);
    if (!model_holds(c->witness, g->formula) || !satisfies_assertions(o, c->witness))
        return false;
    optimizer_return_to(o, c->witness);
    return true;
}

static answer move_to_goal(cover *c, const cover_goal *g)
{
    optimizer *o = c->optimizer;
    if (model_holds(o->best, g->formula) || (g->witness && return_to_witness(c, g)))
        return ANSWER_SAT;
    if (!effort_begin(c->effort, o, g->family))
        return ANSWER_UNKNOWN;
    answer found = move_to(c, g->formula);
    effort_end(c->effort, o);
    return found;
}

/* Returns whether every goal is decided. */
static bool pack_round(cover *c, cover_rows *rows)
{
    bool is_done = true;
    for (uint32_t i = 0; i < c->goals.count; i++) {
        cover_goal *g = &c->goals.items[i];
        if (g->met != ANSWER_UNKNOWN)
            continue;
        answer found = move_to_goal(c, g);
        if (found == ANSWER_SAT) {
            start_row(c, i);
            fill_row(c, i, rows->count);
            c->optimizer->assumed.count = 0;
            vec_push(c->pool, rows, cover_read_row(c));
        } else if (g->witness) {
            g->met = ANSWER_SAT;
            g->row = rows->count;
            vec_push(c->pool, rows, g->witness);
        } else {
            g->met = found;
            is_done &= found == ANSWER_UNSAT;
        }
    }
    return is_done;
}

static sieve *index_goals(cover *c, pool *p)
{
    cover_goal *goals = c->goals.items;
    term *formulas = pool_array(p, term, c->goals.count);
    for (uint32_t i = c->goals.count; i-- > 0;) {
        formulas[i] = goals[i].formula;
        bool is_in_run = i + 1 < c->goals.count && goals[i + 1].fixes == goals[i].fixes;
        goals[i].next_run = is_in_run ? goals[i + 1].next_run : i + 1;
    }
    return sieve_new(p, c->optimizer->terms, formulas, c->goals.count);
}

cover_rows cover_pack(cover *c)
{
    cover_rows rows = {0};
    pool *scratch = pool_new(c->pool);
    if (is_worth_sifting(c->goals.count, c->columns.count))
        c->sieve = index_goals(c, scratch);
    effort_first_round(c->effort);
    while (!pack_round(c, &rows) && effort_next_round(c->effort))
        continue;
    c->sieve = NULL;
    pool_free(scratch);
    return rows;
}

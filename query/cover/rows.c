/* ASK_COVER: places the goals, and turns each row of levels into a row of values. */
#include "query/cover/internal.h"

#include "query/internal.h"

enum { TICKS_PER_EDGE = 1 << 20, TICKS_PER_GOAL = 1 << 26, TICKS_PER_FIT = 1 << 22 };

/* Once a limit is reached, samplers get so many ticks more. Then the solver completes the rows. */
enum { TICKS_PAST_LIMIT = 1 << 26 };

/* The ends of a class of numbers that no row has taken yet. */
typedef struct {
    uint32_t rows_left, end_count;
    num ends[2];
} class_ends;

typedef struct {
    cover_suite *suite;
    class_ends **ends; /* by column and level; null for a column without spans */
    rng random;
    vec(const char *) reasons;
} row_maker;

/* ---- Drafts ---- */

static void draft_level(cover_suite *s, const cover_column *c, const column_level *level)
{
    if (c->flag != NO_SLOT)
        draft_fix(s->draft, c->flag,
                  value_bool(level->kind == LEVEL_VALUE || level->kind == LEVEL_CLASS));
    if (level->kind != LEVEL_CLASS)
        draft_fix(s->draft, c->slot, level->example);
    if (level->kind == LEVEL_CLASS || s->problem->slots.items[c->slot].in_use != TRUE_TERM)
        draft_want(s->draft, group_of_slot(s->groups, c->slot), level->formula);
}

static uint32_t group_of_goal(const cover_suite *s, uint32_t index)
{
    return components_group_of(&s->groups->components, s->problem->goals.items[index].formula);
}

static bool takes_goal(const cover_suite *s, uint32_t row, uint32_t index)
{
    return s->goals[index].met == ANSWER_SAT && s->goals[index].row == row;
}

/* With its levels and the goals that it has taken so far. */
static void draft_row(cover_suite *s, uint32_t row)
{
    draft_clear(s->draft);
    if (row < s->given.count) {
        for (uint32_t i = 0; i < s->problem->slots.count; i++)
            draft_fix(s->draft, i, s->given.items[row][i]);
        return;
    }
    const uint32_t *levels = row < suite_engine_rows(s) ? suite_levels(s, row) : NULL;
    for (uint32_t i = 0; levels && i < s->columns.count; i++)
        draft_level(s, &s->columns.items[i], &s->columns.items[i].levels.items[levels[i]]);
    for (uint32_t i = 0; i < s->problem->goals.count; i++)
        if (takes_goal(s, row, i) && group_of_goal(s, i) != NO_GROUP)
            draft_want(s->draft, group_of_goal(s, i), s->problem->goals.items[i].formula);
}

/* ---- Goals ---- */

static answer goal_fits(cover_suite *s, uint32_t index, uint32_t row, uint64_t ticks)
{
    term formula = s->problem->goals.items[index].formula;
    draft_row(s, row);
    if (row < s->given.count)
        return model_holds(draft_model(s->draft), formula) ? ANSWER_SAT : ANSWER_UNSAT;
    if (group_of_goal(s, index) == NO_GROUP)
        return model_holds(s->draft->row, formula) ? ANSWER_SAT : ANSWER_UNSAT;
    return draft_allows(s->draft, group_of_goal(s, index), formula, ticks);
}

/* In the first row that can take it, or else in a new one. Past a limit, it gets less work. */
static placed_goal place_goal(cover_suite *s, uint32_t index)
{
    env *e = s->pool->env;
    uint64_t ticks = env_spend_unpaused(e, 1) ? TICKS_PER_FIT : TICKS_PER_GOAL;
    answer alone = goal_fits(s, index, s->row_count, ticks);
    if (alone != ANSWER_SAT)
        return (placed_goal){.met = alone};
    work_quota quota = quota_of(e, ticks);
    for (uint32_t row = 0; row < s->row_count && !quota_is_spent(e, quota); row++)
        if (goal_fits(s, index, row, TICKS_PER_FIT) == ANSWER_SAT)
            return (placed_goal){ANSWER_SAT, row};
    return (placed_goal){ANSWER_SAT, s->row_count++};
}

static void place_goals(cover_suite *s)
{
    s->goals = pool_array(s->pool, placed_goal, s->problem->goals.count + 1);
    for (uint32_t i = 0; i < s->problem->goals.count; i++)
        s->goals[i].met = ANSWER_UNKNOWN;
    for (uint32_t i = 0; i < s->problem->goals.count; i++) {
        s->goals[i] = place_goal(s, i);
        if (s->goals[i].met == ANSWER_UNKNOWN && !s->reason)
            s->reason = "the solver gave up on some goals";
    }
}

/* ---- The ends of classes ---- */

/* The end that borders on another class is taken first, so it comes last. A class with two
 * rows leaves one of them a random value. */
static void list_ends(class_ends *own, const interval *span, bool is_lowest)
{
    if (span->high_end == END_CLOSED && !is_lowest)
        own->ends[own->end_count++] = span->high;
    if (span->low_end == END_CLOSED)
        own->ends[own->end_count++] = span->low;
    if (span->high_end == END_CLOSED && is_lowest)
        own->ends[own->end_count++] = span->high;
    if (own->end_count == 2 && own->rows_left <= 2) {
        own->ends[0] = own->ends[1];
        own->end_count = 1;
    }
}

static class_ends *ends_of_column(const cover_suite *s, uint32_t index)
{
    const cover_column *c = &s->columns.items[index];
    bool has_span = false;
    vec_each (level, &c->levels)
        has_span |= level->has_span;
    if (!has_span)
        return NULL;
    class_ends *ends = pool_array(s->pool, class_ends, c->levels.count);
    for (uint32_t row = s->given.count; row < suite_engine_rows(s); row++)
        ends[suite_levels(s, row)[index]].rows_left++;
    for (uint32_t i = 0; i < c->levels.count; i++)
        if (c->levels.items[i].has_span)
            list_ends(&ends[i], &c->levels.items[i].span, i == 0);
    return ends;
}

/* Each row of a class is as likely to be offered an end. If it does not fit, a later one is. */
static void offer_end(row_maker *m, const cover_column *c, class_ends *own)
{
    cover_suite *s = m->suite;
    term_store *ts = s->problem->terms;
    if (rng_below(&m->random, own->rows_left--) >= own->end_count)
        return;
    term variable = s->problem->slots.items[c->slot].variable;
    num end = own->ends[own->end_count - 1];
    term is_at_end = term_eq(ts, variable, term_number(ts, sort_of(ts, variable), end));
    if (draft_allows(s->draft, group_of_slot(s->groups, c->slot), is_at_end, TICKS_PER_EDGE) !=
        ANSWER_SAT)
        return;
    draft_fix(s->draft, c->slot, value_number(end));
    own->end_count--;
}

/* ---- Rows ---- */

static answer complete_row(row_maker *m, uint32_t row)
{
    cover_suite *s = m->suite;
    draft_row(s, row);
    if (row < s->given.count)
        return ANSWER_SAT;
    for (uint32_t i = 0; row < suite_engine_rows(s) && i < s->columns.count; i++)
        if (m->ends[i] && !s->draft->is_hasty)
            offer_end(m, &s->columns.items[i], &m->ends[i][suite_levels(s, row)[i]]);
    return draft_complete(s->draft);
}

static void give_row(query *q, row_maker *m, uint32_t row)
{
    cover_suite *s = m->suite;
    m->reasons.count = 0;
    for (uint32_t i = 0; i < s->problem->goals.count; i++)
        if (takes_goal(s, row, i))
            vec_push(s->pool, &m->reasons, s->problem->goals.items[i].name);
    query_give(q,
               (query_row){s->draft->values, m->reasons.items, .reason_count = m->reasons.count});
}

static void give_rows(query *q, cover_suite *s)
{
    row_maker m = {s, pool_array(s->pool, class_ends *, s->columns.count + 1),
                   .random = rng_seeded(s->request.seed, 1)};
    for (uint32_t i = 0; i < s->columns.count; i++)
        m.ends[i] = ends_of_column(s, i);
    work_quota grace = {0};
    for (uint32_t row = 0; row < s->row_count; row++) {
        if (grace.end == 0 && env_spend_unpaused(q->env, s->problem->slots.count))
            grace = quota_of(q->env, TICKS_PAST_LIMIT);
        s->draft->is_hasty = quota_is_spent(q->env, grace);
        if (complete_row(&m, row) != ANSWER_SAT)
            env_fail(q->env, FAILURE_LIMIT, "no values were found for row %u", row + 1);
        give_row(q, &m, row);
    }
    if (limits_reached(q->env))
        s->reason = limits_reason(q->env);
}

static void start_cover(query *q)
{
    cover_suite *s = q->request.suite;
    if (!s)
        s = cover_suite_new(query_pool(q), q->problem, &q->request);
    q->state = s;
    answer found = suite_build(s, true);
    if (found == ANSWER_SAT) {
        s->row_count = s->engine ? suite_engine_rows(s) : s->given.count;
        if (s->row_count == 0)
            s->row_count = 1;
        place_goals(s);
        give_rows(q, s);
    }
    q->outcome = (query_outcome){found, s->reason};
}

static void finish_cover(query *q)
{
    text lines = text_in(query_pool(q));
    suite_write_summary(q->state, &lines);
    query_note(q, "%s", text_string(&lines));
}

const question_methods cover_methods = {.start = start_cover, .finish = finish_cover};

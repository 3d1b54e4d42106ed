/* Sets the engine up, and hands it the user's rows. */
#include "query/cover/internal.h"

#include <inttypes.h>

/* For one row of the user's that leaves a column open. */
enum { MOST_COMPLETIONS = 32, TICKS_PER_KEPT_ROW = 1 << 19 };

/* ---- Setting up ---- */

static void pass_progress_on(void *user, const covering_tally *tally, uint32_t row_count)
{
    const cover_suite *s = user;
    if (s->report)
        s->report(s->watcher, tally, row_count);
}

void cover_suite_watch(cover_suite *s,
                       void (*report)(void *user, const covering_tally *tally, uint32_t row_count),
                       void *user)
{
    s->report = report;
    s->watcher = user;
}

static void refuse_too_many(const cover_suite *s, const covering_factor *factors)
{
    uint64_t size = covering_size(factors, s->columns.count, s->strength);
    if (size <= MAX_COMBINATIONS)
        return;
    uint32_t lower = s->strength - 1;
    while (lower > 0 && covering_size(factors, s->columns.count, lower) > MAX_COMBINATIONS)
        lower--;
    text advice = text_in(s->pool);
    if (lower > 0)
        text_format(&advice, "lower %s to %u, or ",
                    s->request.advises_flags ? "--strength" : "the strength", lower);
    env_fail(s->pool->env, FAILURE_INPUT,
             "%u columns have %s%" PRIu64 " %s, and the limit is %" PRIu64
             "; %spick fewer columns%s",
             s->columns.count, size == UINT64_MAX ? "more than " : "", size,
             combinations_noun(s->strength, size), (uint64_t)MAX_COMBINATIONS, text_string(&advice),
             s->request.advises_flags ? " with --vars" : "");
}

/* The engine is spared the rules that no column depends on. */
static void start_engine(cover_suite *s)
{
    const components *st = &s->groups->components;
    covering_factor *factors = pool_array(s->pool, covering_factor, s->columns.count);
    term_vec rules = {0};
    for (uint32_t i = 0; i < st->groups.count; i++) {
        const group *g = &st->groups.items[i];
        for (uint32_t k = 0; s->has_column[i] && k < g->formula_count; k++)
            vec_push(s->pool, &rules, st->formulas.items[g->formulas[k]]);
    }
    for (uint32_t i = 0; i < s->columns.count; i++)
        factors[i] = column_factor(s->groups, &s->columns.items[i], &rules);
    refuse_too_many(s, factors);
    covering_request *request = pool_make(s->pool, covering_request);
    *request = (covering_request){.rules = rules.items,
                                  .rule_count = rules.count,
                                  .factors = factors,
                                  .factor_count = s->columns.count,
                                  .strength = s->strength,
                                  .seed = s->request.seed,
                                  .progress = pass_progress_on,
                                  .user = s};
    s->engine = covering_new(s->pool, s->problem->terms, request);
}

static const bool *shown_slots(pool *p, const problem *of, const index_vec *chosen)
{
    bool *is_shown = pool_array(p, bool, of->slots.count + 1);
    vec_each (f, &of->fields)
        memset(is_shown + f->slot, !f->is_auxiliary, f->slot_count);
    vec_each (index, chosen)
        memset(is_shown + of->fields.items[*index].slot, true, of->fields.items[*index].slot_count);
    return is_shown;
}

cover_suite *cover_suite_new(pool *p, const problem *of, const query_request *request)
{
    cover_suite *s = pool_make(p, cover_suite);
    *s = (cover_suite){p, of, *request, rule_groups_new(p, of), .given_data = arena_in(p)};
    index_vec fields = fields_or_default(p, of, request->fields);
    s->draft = draft_new(s->groups, sample_request_of(request), shown_slots(p, of, &fields));
    s->has_column = pool_array(p, bool, s->groups->components.groups.count + 1);
    column_vec all = columns_of_fields(s->groups, &fields, request->aim.is_combined);
    vec_each (c, &all) {
        column_vec *kind = c->levels.count > 1 ? &s->columns : &s->passive;
        if (c->levels.count > 1 || !c->is_operand)
            vec_push(p, kind, *c);
        s->has_column[group_of_slot(s->groups, c->slot)] |= c->levels.count > 1;
    }
    s->strength =
        request->aim.strength < s->columns.count ? request->aim.strength : s->columns.count;
    s->levels = pool_array(p, uint32_t, s->columns.count + 1);
    if (s->columns.count > 0)
        start_engine(s);
    return s;
}

/* ---- The user's rows ---- */

static void draft_known(cover_suite *s, const value *values, const bool *known)
{
    draft_clear(s->draft);
    for (uint32_t i = 0; i < s->problem->slots.count; i++)
        if (known[i])
            draft_fix(s->draft, i, values[i]);
}

static void read_levels(cover_suite *s)
{
    model *row = draft_model(s->draft);
    for (uint32_t i = 0; i < s->columns.count; i++)
        s->levels[i] = column_level_in(&s->columns.items[i], row);
}

static bool is_drawn(const cover_suite *s, model *row, const bool *known, uint32_t index)
{
    return index != NO_SLOT && !known[index] &&
           model_holds(row, s->problem->slots.items[index].in_use);
}

static bool has_drawn_level(cover_suite *s, const bool *known)
{
    model *row = draft_model(s->draft);
    vec_each (c, &s->columns)
        if (is_drawn(s, row, known, c->flag) || is_drawn(s, row, known, c->slot) ||
            (c->subject != NO_TERM && memchr(known, false, s->problem->slots.count)))
            return true;
    return false;
}

static void copy_draft(cover_suite *s, value *row)
{
    for (uint32_t i = 0; i < s->problem->slots.count; i++)
        row[i] = value_copy(&s->given_data, s->draft->values[i]);
}

/* The draft is a completion of the row. Puts the one of several that covers the most in `best`. */
static void pick_completion(cover_suite *s, const value *values, const bool *known, value *best)
{
    work_quota quota = quota_of(s->pool->env, TICKS_PER_KEPT_ROW);
    arena_mark mark = arena_here(&s->given_data);
    uint64_t most = 0;
    for (uint32_t i = 0; i < MOST_COMPLETIONS; i++) {
        read_levels(s);
        uint64_t gain = covering_gain(s->engine, s->levels);
        if (i == 0 || gain > most) {
            most = gain;
            arena_rewind(&s->given_data, mark);
            copy_draft(s, best);
        }
        if (most == covering_count(s->engine).open || quota_is_spent(s->pool->env, quota))
            return;
        draft_known(s, values, known);
        if (draft_complete(s->draft) != ANSWER_SAT)
            return;
    }
}

answer cover_suite_keep(cover_suite *s, const value *values, const bool *known)
{
    draft_known(s, values, known);
    answer found = draft_complete(s->draft);
    if (found != ANSWER_SAT)
        return found;
    uint32_t count = s->problem->slots.count;
    value *row = arena_array(&s->given_data, value, count + 1);
    if (has_drawn_level(s, known)) {
        s->has_drawn_levels = true;
        pick_completion(s, values, known, row);
        memcpy(s->draft->values, row, count * sizeof *row);
    } else {
        copy_draft(s, row);
    }
    vec_push(s->pool, &s->given, row);
    read_levels(s);
    if (s->engine)
        covering_keep(s->engine, s->levels);
    return ANSWER_SAT;
}

/* Rows with the same levels are handed over once, so that a long file takes little memory. */
bool cover_suite_count(cover_suite *s, const value *values, const bool *known)
{
    draft_known(s, values, known);
    s->draft->is_hasty = true;
    if (memchr(known, false, s->problem->slots.count) && draft_complete(s->draft) != ANSWER_SAT)
        return false;
    if (!s->engine)
        return true;
    read_levels(s);
    size_t size = s->columns.count * sizeof *s->levels;
    map_cursor alike = map_find(&s->counted, hash_bytes(s->levels, size));
    for (uint32_t row; (row = map_next(&alike)) != MAP_NONE;)
        if (memcmp(covering_row(s->engine, row), s->levels, size) == 0)
            return true;
    map_add(s->pool, &s->counted, alike.key, covering_row_count(s->engine));
    covering_keep(s->engine, s->levels);
    return true;
}

/* ---- Building ---- */

/* Whether the groups that the engine lacks have a solution. This also prepares their samplers. */
static answer complete_other_groups(cover_suite *s)
{
    answer overall = ANSWER_SAT;
    draft_clear(s->draft);
    for (uint32_t i = 0; i < s->groups->components.groups.count && overall != ANSWER_UNSAT; i++) {
        answer found = s->has_column[i] ? ANSWER_SAT : draft_complete_group(s->draft, i);
        if (found != ANSWER_SAT)
            overall = found;
    }
    if (overall == ANSWER_UNKNOWN)
        s->reason = s->draft->reason;
    return overall;
}

static answer run_engine(cover_suite *s, bool shrinks)
{
    if (!covering_build(s->engine))
        s->reason = limits_reason(s->pool->env);
    else if (shrinks)
        s->is_cut_short = !covering_shrink(s->engine, s->request.aim.effort);
    if (s->is_cut_short)
        s->reason = limits_reason(s->pool->env);
    if (!s->reason && covering_count(s->engine).undecided > 0)
        s->reason = "the solver gave up on some combinations";
    uint32_t count = covering_row_count(s->engine);
    size_t width = s->columns.count;
    s->table = pool_array(s->pool, uint32_t, count * width + 1);
    for (uint32_t row = 0; row < count; row++)
        memcpy(s->table + row * width, covering_row(s->engine, row), width * sizeof *s->table);
    if (count > 0)
        return ANSWER_SAT;
    return s->reason ? ANSWER_UNKNOWN : ANSWER_UNSAT;
}

answer suite_build(cover_suite *s, bool shrinks)
{
    answer found = complete_other_groups(s);
    if (found == ANSWER_SAT && s->engine)
        found = run_engine(s, shrinks);
    limits_pause(s->pool->env, true);
    return found;
}

query_outcome cover_suite_measure(cover_suite *s, text *lines)
{
    s->draft->is_hasty = true;
    answer found = suite_build(s, false);
    if (found == ANSWER_SAT)
        suite_write_coverage(s, lines);
    return (query_outcome){found, s->reason};
}

covering_tally cover_suite_tally(const cover_suite *s)
{
    return s->engine ? covering_count(s->engine) : (covering_tally){0};
}

uint64_t cover_suite_given_count(const cover_suite *s)
{
    return s->engine ? covering_kept_count(s->engine) : 0;
}

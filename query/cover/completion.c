#include "query/cover/completion.h"

#include "sampler/completion/excerpt.h"

/* Of the samplers for drafts that fix or want something. */
enum { MAX_KEPT_BYTES = 32 << 20 };

enum { TICKS_PER_QUICK_DRAW = 1 << 14 };

row_draft *draft_new(rule_groups *r, sample_request request, const bool *is_shown)
{
    pool *p = r->pool;
    row_draft *d = pool_make(p, row_draft);
    *d = (row_draft){r,
                     request,
                     is_shown,
                     .values = pool_array(p, value, r->problem->slots.count + 1),
                     .is_fixed = pool_array(p, bool, r->problem->slots.count + 1),
                     .wanted = pool_array(p, term, r->components.groups.count + 1),
                     .drawn = arena_in(p),
                     .row = model_new(p, r->terms),
                     .fixing = substitution_in(p, r->terms)};
    draft_clear(d);
    return d;
}

void draft_clear(row_draft *d)
{
    memset(d->is_fixed, false, d->groups->problem->slots.count);
    for (uint32_t i = 0; i < d->groups->components.groups.count; i++)
        d->wanted[i] = TRUE_TERM;
    arena_clear(&d->drawn);
}

void draft_want(row_draft *d, uint32_t group_index, term formula)
{
    d->wanted[group_index] = term_and(d->groups->terms, d->wanted[group_index], formula);
}

static const group *group_at(const row_draft *d, uint32_t index)
{
    return &d->groups->components.groups.items[index];
}

/* A group's slots are its first members. */
static bool has_slot_at(const row_draft *d, const group *g, uint32_t position)
{
    return position < g->member_count && g->members[position] < d->groups->problem->slots.count;
}

static term variable_at(const row_draft *d, uint32_t index)
{
    return d->groups->problem->slots.items[index].variable;
}

static term constant_at(const row_draft *d, uint32_t index)
{
    term_store *ts = d->groups->terms;
    const slot *s = &d->groups->problem->slots.items[index];
    if (kind_of_sort(ts, sort_of(ts, s->variable)) == SORT_KIND_FUNCTION)
        env_fail(ts->env, FAILURE_UNSUPPORTED,
                 "a row that gives the function '%s' must give all that it is tied to", s->name);
    return value_to_term(ts, sort_of(ts, s->variable), d->values[index]);
}

model *draft_model(row_draft *d)
{
    model_clear(d->row);
    for (uint32_t i = 0; i < d->groups->problem->slots.count; i++)
        model_set(d->row, variable_at(d, i), d->values[i]);
    return d->row;
}

/* ---- By the evaluator ---- */

static bool is_confirmed(row_draft *d, uint32_t group_index)
{
    const group *g = group_at(d, group_index);
    model_clear(d->row);
    for (uint32_t i = 0; has_slot_at(d, g, i); i++)
        model_set(d->row, variable_at(d, g->members[i]), d->values[g->members[i]]);
    for (uint32_t i = 0; i < g->formula_count; i++)
        if (!model_holds(d->row, d->groups->components.formulas.items[g->formulas[i]]))
            return false;
    return model_holds(d->row, d->wanted[group_index]);
}

/* ---- By the solver ---- */

answer draft_allows(row_draft *d, uint32_t group_index, term formula, uint64_t ticks)
{
    pool *p = d->groups->pool;
    const group *g = group_at(d, group_index);
    d->formulas.count = 0;
    for (uint32_t i = 0; has_slot_at(d, g, i); i++) {
        uint32_t at = g->members[i];
        if (d->is_fixed[at])
            vec_push(p, &d->formulas,
                     term_eq(d->groups->terms, variable_at(d, at), constant_at(d, at)));
    }
    vec_push(p, &d->formulas, d->wanted[group_index]);
    vec_push(p, &d->formulas, formula);
    return solver_check(solver_of_group(d->groups, group_index, ticks), d->formulas.items,
                        d->formulas.count);
}

static answer solve_open_slots(row_draft *d, uint32_t group_index)
{
    answer found = draft_allows(d, group_index, TRUE_TERM, 0);
    solver *s = solver_of_group(d->groups, group_index, 0);
    if (found == ANSWER_UNKNOWN)
        d->reason = solver_reason(s);
    if (found == ANSWER_SAT)
        vec_each (at, &d->open)
            d->values[*at] =
                value_copy(&d->drawn, model_eval(solver_model(s), variable_at(d, *at)));
    return found;
}

/* ---- By a sampler ---- */

/* What the group's rules say of its open slots. */
static term fix_slots(row_draft *d, uint32_t group_index)
{
    pool *p = d->groups->pool;
    const group *g = group_at(d, group_index);
    substitution_clear(&d->fixing);
    for (uint32_t i = 0; has_slot_at(d, g, i); i++)
        if (d->is_fixed[g->members[i]])
            substitution_bind(&d->fixing, variable_at(d, g->members[i]),
                              constant_at(d, g->members[i]));
    d->formulas.count = 0;
    for (uint32_t i = 0; i < g->formula_count; i++)
        vec_push(p, &d->formulas,
                 substitute(&d->fixing, d->groups->components.formulas.items[g->formulas[i]]));
    vec_push(p, &d->formulas, substitute(&d->fixing, d->wanted[group_index]));
    return term_all(d->groups->terms, d->formulas.items, d->formulas.count);
}

static sampler *new_sampler(row_draft *d, pool *p, uint32_t group_index, term left)
{
    const problem *whole = d->groups->problem;
    const group *g = group_at(d, group_index);
    problem_selection chosen = {.slots = d->open, .values = d->values};
    vec_push(p, &chosen.formulas, left);
    for (uint32_t i = 0; has_slot_at(d, g, i); i++)
        if (d->is_fixed[g->members[i]])
            vec_push(p, &chosen.replaced, g->members[i]);
    for (uint32_t i = 0; i < whole->target_frequencies.count; i++) {
        const target_frequency *target = &whole->target_frequencies.items[i];
        if (target->is_declared &&
            components_group_of(&d->groups->components, target->formula) == group_index)
            vec_push(p, &chosen.targets, i);
    }
    sample_request request = d->request;
    request.seed = hash_mix(hash_mix(1, request.seed), ++d->sampler_count);
    return sampler_new(p, problem_excerpt(p, whole, &chosen), &request);
}

static open_slots *kept_sampler(const row_draft *d, uint64_t key)
{
    map_cursor cursor = map_find(&d->sampler_of, key);
    for (uint32_t at; (at = map_next(&cursor)) != MAP_NONE;) {
        open_slots *kept = &d->samplers.items[at];
        if (kept->slots.count == d->open.count &&
            memcmp(kept->slots.items, d->open.items, d->open.count * sizeof(uint32_t)) == 0)
            return kept;
    }
    return NULL;
}

static void keep_sampler(row_draft *d, uint64_t key, open_slots kept)
{
    pool *p = d->groups->pool;
    vec_append(p, &kept.slots, d->open.items, d->open.count);
    vec_push(p, &d->samplers, kept);
    map_add(p, &d->sampler_of, key, d->samplers.count - 1);
}

static answer draw_from(row_draft *d, open_slots *from)
{
    env *e = d->groups->pool->env;
    if (sampler_answer(from->sampler) != ANSWER_SAT)
        return sampler_answer(from->sampler);
    const value *drawn = from->slow_row;
    if (!d->is_hasty || !drawn) {
        work_quota quick = quota_of(e, TICKS_PER_QUICK_DRAW);
        drawn = sampler_draw(from->sampler);
        from->slow_row = quota_is_spent(e, quick) ? drawn : NULL;
    }
    for (uint32_t i = 0; i < d->open.count; i++)
        d->values[d->open.items[i]] = value_copy(&d->drawn, drawn[i]);
    return ANSWER_SAT;
}

/* After `fix_slots`. Drafts with the same rules left may still differ: in what a recursive function
 * reads, and in whether a value must be typical. */
static uint64_t sampler_key(row_draft *d, uint32_t group_index, term left)
{
    const group *g = group_at(d, group_index);
    uint64_t key = map_pair(group_index, left);
    for (uint32_t i = 0; has_slot_at(d, g, i); i++)
        if (d->is_fixed[g->members[i]] && d->groups->of[g->members[i]].is_in_body)
            key = hash_mix(hash_mix(0, key), constant_at(d, g->members[i]));
    vec_each (target, &d->groups->problem->target_frequencies)
        if (target->is_declared &&
            components_group_of(&d->groups->components, target->formula) == group_index)
            key = hash_mix(key, substitute(&d->fixing, target->formula));
    return key;
}

static answer draw_open_slots(row_draft *d, uint32_t group_index)
{
    term left = fix_slots(d, group_index);
    uint64_t key = sampler_key(d, group_index, left);
    open_slots *kept = kept_sampler(d, key);
    if (kept)
        return draw_from(d, kept);
    if (d->is_hasty)
        return ANSWER_UNKNOWN;
    const size_t *used = &d->groups->pool->env->memory.used, before = *used;
    pool *own = pool_new(d->groups->pool);
    open_slots made = {.sampler = new_sampler(d, own, group_index, left)};
    answer found = draw_from(d, &made);
    bool is_narrowed = d->wanted[group_index] != TRUE_TERM ||
                       has_slot_at(d, group_at(d, group_index), d->open.count);
    if (is_narrowed && d->kept_bytes > MAX_KEPT_BYTES) {
        pool_free(own);
        return found;
    }
    if (is_narrowed && *used > before)
        d->kept_bytes += *used - before;
    keep_sampler(d, key, made);
    return found;
}

/* ---- A row ---- */

answer draft_complete_group(row_draft *d, uint32_t group_index)
{
    const group *g = group_at(d, group_index);
    bool shows_open_slot = false;
    d->open.count = 0;
    for (uint32_t i = 0; has_slot_at(d, g, i); i++) {
        if (d->is_fixed[g->members[i]])
            continue;
        vec_push(d->groups->pool, &d->open, g->members[i]);
        shows_open_slot |= d->is_shown[g->members[i]];
    }
    if (d->open.count == 0 && is_confirmed(d, group_index))
        return ANSWER_SAT;
    /* A sampler may also fail for a --range that leaves a class empty. */
    if (shows_open_slot && draw_open_slots(d, group_index) == ANSWER_SAT)
        return ANSWER_SAT;
    return solve_open_slots(d, group_index);
}

answer draft_complete(row_draft *d)
{
    answer found = ANSWER_SAT;
    for (uint32_t i = 0; i < d->groups->components.groups.count && found == ANSWER_SAT; i++)
        found = draft_complete_group(d, i);
    return found;
}

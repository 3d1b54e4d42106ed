/* Asks the solver what the rules allow besides the watched rows. */
#include "query/watch/review.h"

#include "terms/strings.h"

/* For one group, so that a hard one leaves the others some of the review's quota. */
enum { ROOM_TICKS = 5000000 };

review_room room_open(review *r, uint32_t group_index)
{
    review_room m = {r, pool_new(r->pool), .group = group_index};
    m.quota = quota_tighter(r->quota, quota_of(r->env, ROOM_TICKS));
    const group *g = group_index == NO_GROUP ? NULL : &r->groups.groups.items[group_index];
    for (uint32_t i = 0; i < (g ? g->member_count : r->problem->slots.count); i++) {
        uint32_t index = g ? g->members[i] : i;
        if (index < r->problem->slots.count)
            vec_push(m.pool, &m.slots, index);
    }
    return m;
}

void room_close(review_room *m)
{
    pool_free(m->pool);
}

/* Keeps a number, or the length of a string, between `low` and `high` or the rows' own extremes. */
static void assert_within(review_room *m, uint32_t index, num low, num high)
{
    const review *r = m->review;
    term_store *ts = r->terms;
    for (uint32_t row = 0; row < r->row_count; row++) {
        value v = r->rows[row][index];
        num measure = v.kind == VALUE_STRING ? num_of(v.index) : v.number;
        low = num_min(low, measure);
        high = num_max(high, measure);
    }
    term t = column_variable(r, index);
    if (sort_of(ts, t) == SORT_STRING)
        t = term_length(ts, t);
    solver_assert(m->solver, term_le(ts, term_number(ts, sort_of(ts, t), low), t));
    solver_assert(m->solver, term_le(ts, t, term_number(ts, sort_of(ts, t), high)));
}

/* What the request rules out is no room. */
static void assert_request(review_room *m, uint32_t index)
{
    review *r = m->review;
    arena *a = &r->scratch;
    sort of = sort_of(r->terms, column_variable(r, index));
    if (r->columns[index].is_narrow)
        return;
    if (of == SORT_STRING && r->request->max_length > 0)
        assert_within(m, index, NUM_ZERO, num_of(r->request->max_length));
    if (sort_is_numeric(of) && r->request->has_range) {
        const slot *own = &r->problem->slots.items[index];
        num scale = num_power(a, num_of(10), own->kind == SLOT_DECIMAL ? own->places : 0);
        num low = num_ceil(a, num_mul(a, r->request->range_low, scale));
        assert_within(m, index, low, num_floor(a, num_mul(a, r->request->range_high, scale)));
    }
}

static solver *room_solver(review_room *m)
{
    if (m->solver)
        return m->solver;
    const components *groups = &m->review->groups;
    const group *g = m->group == NO_GROUP ? NULL : &groups->groups.items[m->group];
    m->solver = solver_new(m->pool, m->review->terms);
    for (uint32_t i = 0; i < (g ? g->formula_count : groups->formulas.count); i++)
        solver_assert(m->solver, groups->formulas.items[g ? g->formulas[i] : i]);
    vec_each (index, &m->slots)
        assert_request(m, *index);
    return m->solver;
}

solver *room_push(review_room *m)
{
    solver_push(room_solver(m));
    return m->solver;
}

void room_pop(review_room *m)
{
    solver_pop(m->solver);
}

answer room_check(review_room *m, const term *assumptions, uint32_t count)
{
    const env *e = m->review->env;
    solver *s = room_solver(m);
    if (quota_is_spent(e, m->quota))
        return ANSWER_UNKNOWN;
    solver_limit_work(s, m->quota.end - e->budget.work);
    return solver_check(s, assumptions, count);
}

term room_equals(const review_room *m, uint32_t index, value v)
{
    term_store *ts = m->review->terms;
    term variable = column_variable(m->review, index);
    return term_eq(ts, variable, value_to_term(ts, sort_of(ts, variable), v));
}

void room_hold_given(review_room *m, uint32_t row)
{
    const review *r = m->review;
    vec_each (index, &m->slots)
        if (r->given && r->given[row][*index])
            solver_assert(m->solver, room_equals(m, *index, r->rows[row][*index]));
}

/* Marks in `is_wide` each subterm that has a variable other than a narrow column. */
static void mark_wide(review_room *m, walker *walk, term_map *is_wide, term root)
{
    const review *r = m->review;
    walker_add(walk, root);
    for (term t; (t = walker_next(walk)) != NO_TERM;) {
        if (term_map_has(is_wide, t))
            continue;
        uint32_t found = kind_of(r->terms, t) == TERM_VAR;
        for (uint32_t i = 0; i < term_arity(r->terms, t); i++)
            found |= term_map_get(is_wide, term_arg(r->terms, t, i), 0);
        term_map_set(walk->pool, is_wide, t, found);
    }
}

void room_hold_branches(review_room *m, uint32_t witness)
{
    review *r = m->review;
    if (quota_is_spent(r->env, m->quota))
        return;
    room_hold_given(m, witness);
    const value *row = r->rows[witness];
    pool *p = pool_new(m->pool);
    walker walk = walker_in(p, r->terms);
    term_map is_wide = {0};
    term_vec held = {0};
    model_clear(r->model);
    vec_each (index, &m->slots) {
        model_set(r->model, column_variable(r, *index), row[*index]);
        term_map_set(p, &is_wide, column_variable(r, *index), !r->columns[*index].is_narrow);
        column_hold_branches(r, *index, row[*index], &held);
    }
    env_spend(r->env, r->conditions.count);
    vec_each (condition, &r->conditions) {
        if (m->group != NO_GROUP && components_group_of(&r->groups, *condition) != m->group)
            continue;
        mark_wide(m, &walk, &is_wide, *condition);
        if (term_map_get(&is_wide, *condition, 0))
            vec_push(r->pool, &held,
                     term_signed(r->terms, *condition, model_holds(r->model, *condition)));
    }
    vec_each (target, &r->problem->target_frequencies)
        if (m->group == NO_GROUP || components_group_of(&r->groups, target->formula) == m->group)
            vec_push(
                r->pool, &held,
                term_signed(r->terms, target->formula, model_holds(r->model, target->formula)));
    vec_each (formula, &held)
        solver_assert(m->solver, *formula);
    vec_free(r->pool, &held);
    pool_free(p);
}

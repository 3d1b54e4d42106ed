/* Random sessions over small domains, against brute force: integers, a function on them, `ite`,
 * division, definitions, scopes, assumptions and cores.
 */
#include "smt/solver.h"
#include "terms/build.h"
#include "tests/support.h"

enum { INTS = 3, BOOLS = 2, DOMAIN = 3, POOL = 8, SESSIONS = 50, STEPS = 14, MAX_SCOPES = 3 };

typedef struct {
    term_store *terms;
    solver *solver;
    model *model;
    rng random;
    term ints[INTS], bools[BOOLS], function;
    term numbers[POOL], formulas[POOL];
} session;

static uint32_t below(session *s, uint32_t bound)
{
    return (uint32_t)rng_below(&s->random, bound);
}

static term some_number(session *s)
{
    return s->numbers[below(s, POOL)];
}

static term some_formula(session *s)
{
    return s->formulas[below(s, POOL)];
}

static term new_number(session *s)
{
    term_store *ts = s->terms;
    term a = some_number(s);
    term b = some_number(s);
    term constant = term_int(ts, (int64_t)below(s, 7) - 2);
    switch (below(s, 8)) {
    case 0:
        return term_add(ts, a, term_mul(ts, constant, b));
    case 1:
        return term_ite(ts, some_formula(s), a, b);
    case 2:
        return term_ite(ts, some_formula(s), constant, term_int(ts, below(s, 4)));
    case 3:
        return term_divide(ts, below(s, 2) ? TERM_MOD : TERM_INT_DIV, a, constant);
    case 4:
        return s->function ? term_apply(ts, s->function, &s->ints[below(s, INTS)]) : a;
    case 5:
        return constant;
    default:
        return s->ints[below(s, INTS)];
    }
}

static term new_formula(session *s)
{
    term_store *ts = s->terms;
    term numbers[] = {some_number(s), some_number(s), some_number(s)};
    term p = some_formula(s);
    term q = some_formula(s);
    switch (below(s, 9)) {
    case 0:
        return term_and(ts, p, q);
    case 1:
        return term_implies(ts, p, q);
    case 2:
        return term_ite(ts, some_formula(s), p, q);
    case 3:
        return term_eq(ts, s->bools[below(s, BOOLS)], p);
    case 4:
        return term_distinct(ts, numbers, 3);
    case 5:
        return term_eq(ts, numbers[0], numbers[1]);
    case 6:
        return term_ne(ts, numbers[0], numbers[1]);
    default:
        return term_le(ts, numbers[0], numbers[1]);
    }
}

static void refill(session *s)
{
    for (int i = 0; i < POOL; i++) {
        s->numbers[i] = s->ints[i % INTS];
        s->formulas[i] = s->bools[i % BOOLS];
    }
    for (int i = 0; i < 3 * POOL; i++) {
        s->numbers[i % POOL] = new_number(s);
        s->formulas[i % POOL] = new_formula(s);
    }
}

static value take_digit(uint32_t *code, uint32_t base)
{
    uint32_t digit = *code % base;
    *code /= base;
    return value_number(num_of(digit));
}

/* Sets the world with this number; false if there are fewer worlds. The function maps the domain
 * to 0 and 1. */
static bool enter_world(session *s, uint32_t code)
{
    model_clear(s->model);
    for (int i = 0; i < INTS; i++)
        model_set(s->model, s->ints[i], take_digit(&code, DOMAIN));
    for (int i = 0; i < BOOLS; i++)
        model_set(s->model, s->bools[i], value_bool(take_digit(&code, 2).number.top));
    if (s->function) {
        value entries[DOMAIN][2];
        for (int i = 0; i < DOMAIN; i++) {
            entries[i][0] = value_number(num_of(i));
            entries[i][1] = take_digit(&code, 2);
        }
        value table = value_table(&s->model->owned, 1, entries[0][0], entries[0], DOMAIN);
        model_set(s->model, s->function, table);
    }
    return code == 0;
}

static bool all_hold(model *m, const term *formulas, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!model_holds(m, formulas[i]))
            return false;
    return true;
}

static bool some_world_fits(session *s, const term *assumptions, uint32_t count)
{
    const term_vec *assertions = solver_assertions(s->solver);
    for (uint32_t code = 0; enter_world(s, code); code++)
        if (all_hold(s->model, assumptions, count) &&
            all_hold(s->model, assertions->items, assertions->count))
            return true;
    return false;
}

static void confine(session *s, term t, int64_t size)
{
    solver_assert(s->solver, term_le(s->terms, term_int(s->terms, 0), t));
    solver_assert(s->solver, term_lt(s->terms, t, term_int(s->terms, size)));
}

static void check(session *s)
{
    term assumptions[] = {some_formula(s), some_formula(s), some_formula(s)};
    uint32_t count = below(s, 4);
    answer result = solver_check(s->solver, assumptions, count);
    assert_string_equal(solver_reason(s->solver), "");
    assert_int_equal(result, some_world_fits(s, assumptions, count) ? ANSWER_SAT : ANSWER_UNSAT);
    if (result == ANSWER_SAT)
        return;
    assert_true(solver_minimize_core(s->solver));
    const term_vec *core = solver_core(s->solver);
    assert_false(some_world_fits(s, core->items, core->count));
    if (core->count > 0)
        assert_true(some_world_fits(s, core->items + 1, core->count - 1));
}

static void open_session(session *s, pool *p, uint64_t seed)
{
    term_store *ts = terms_new(p);
    *s = (session){.terms = ts,
                   .solver = solver_new(p, ts),
                   .model = model_new(p, ts),
                   .random = rng_seeded(seed, 0)};
    solver_allow_pruning(s->solver);
    if (seed % 2)
        s->function = term_var(ts, sort_function(ts, (sort[]){SORT_INT}, 1, SORT_INT), "f");
    for (int i = 0; i < BOOLS; i++)
        s->bools[i] = term_var(ts, SORT_BOOL, "p");
    for (int i = 0; i < INTS; i++) {
        s->ints[i] = term_var(ts, SORT_INT, "x");
        confine(s, s->ints[i], DOMAIN);
        if (s->function)
            confine(s, term_apply(ts, s->function, &s->ints[i]), 2);
    }
}

static void run_session(session *s)
{
    terms_mark marks[MAX_SCOPES];
    for (int step = 0; step < STEPS; step++) {
        uint32_t depth = solver_scope_count(s->solver);
        uint32_t choice = below(s, 3);
        if (choice == 0 && depth < MAX_SCOPES) {
            solver_push(s->solver);
            marks[depth] = terms_here(s->terms);
        } else if (choice == 1 && depth > 0) {
            solver_pop(s->solver);
            terms_rewind(s->terms, marks[depth - 1]);
        }
        refill(s);
        if (solver_scope_count(s->solver) > 0 || below(s, 3) == 0)
            solver_assert(s->solver, some_formula(s));
        if (below(s, 4))
            check(s);
    }
}

static void run_sessions(pool *parent, uint64_t first_seed)
{
    for (uint64_t seed = first_seed; seed < first_seed + SESSIONS; seed++) {
        pool *p = pool_new(parent);
        session s;
        open_session(&s, p, seed);
        run_session(&s);
        pool_free(p);
    }
}

static void answers_and_cores_agree_with_brute_force(void **state)
{
    run_sessions(*state, 0);
}

static void answers_agree_with_techniques_switched_around(void **state)
{
    options *o = &((pool *)*state)->env->options;
    o->substitute = o->flatten = o->lift_ite = o->separate = o->tokens = 0;
    o->rewrite_ite = o->reverse_splits = 0;
    o->nest_ite = o->ackermann_uses = o->sat_roam_after = 1;
    o->pairwise_distinct = 2;
    run_sessions(*state, SESSIONS);
}

static void answers_agree_when_every_check_dives_first(void **state)
{
    env *e = ((pool *)*state)->env;
    e->options.dive_after = 0;
    run_sessions(*state, SESSIONS);
    assert_true(e->counters.opt_dives > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(answers_and_cores_agree_with_brute_force),
        pool_test(answers_agree_with_techniques_switched_around),
        pool_test(answers_agree_when_every_check_dives_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* What the solver promises beyond right answers: preprocessing, pruning, limits and flat memory. */
#include "smt/solver.h"
#include "terms/build.h"
#include "tests/support.h"

typedef struct {
    env *env;
    term_store *ts;
    solver *s;
} fixture;

static fixture open_solver(void **state)
{
    pool *p = *state;
    term_store *ts = terms_new(p);
    return (fixture){p->env, ts, solver_new(p, ts)};
}

static void cyclic_definitions_are_solved_not_substituted(void **state)
{
    fixture f = open_solver(state);
    term x = term_var(f.ts, SORT_INT, "x");
    term y = term_var(f.ts, SORT_INT, "y");
    solver_assert(f.s, term_eq(f.ts, x, term_add(f.ts, y, term_int(f.ts, 3))));
    solver_assert(f.s, term_eq(f.ts, y, term_scale(f.ts, num_of(2), x)));
    assert_int_equal(solver_check(f.s, NULL, 0), ANSWER_SAT);
    assert_int_equal(model_number(solver_model(f.s), x).top, -3);
    assert_int_equal(model_number(solver_model(f.s), y).top, -6);
}

static void a_chain_of_diamonds_needs_no_search(void **state)
{
    fixture f = open_solver(state);
    sort u = sort_declare(f.ts, SORT_KIND_DECLARED, "U");
    term first = term_var(f.ts, u, "x");
    term last = first;
    for (int i = 0; i < 60; i++) {
        term next = term_var(f.ts, u, "x");
        term paths[2];
        for (int k = 0; k < 2; k++) {
            term via = term_var(f.ts, u, "y");
            paths[k] = term_and(f.ts, term_eq(f.ts, last, via), term_eq(f.ts, via, next));
        }
        solver_assert(f.s, term_any(f.ts, paths, 2));
        last = next;
    }
    solver_assert(f.s, term_ne(f.ts, first, last));
    assert_int_equal(solver_check(f.s, NULL, 0), ANSWER_UNSAT);
    assert_int_equal(f.env->counters.decisions, 0);
}

static void broken_symmetries_come_back_for_later_checks(void **state)
{
    fixture f = open_solver(state);
    sort u = sort_declare(f.ts, SORT_KIND_DECLARED, "U");
    term t = term_var(f.ts, u, "t");
    term colours[3];
    term choices[3];
    for (int i = 0; i < 3; i++) {
        colours[i] = term_var(f.ts, u, "c");
        choices[i] = term_eq(f.ts, t, colours[i]);
    }
    solver_allow_pruning(f.s);
    solver_assert(f.s, term_distinct(f.ts, colours, 3));
    solver_assert(f.s, term_any(f.ts, choices, 3));
    assert_int_equal(solver_check(f.s, NULL, 0), ANSWER_SAT);
    assert_true(f.env->counters.symmetry_clauses > 0);
    for (int i = 0; i < 3; i++)
        assert_int_equal(solver_check(f.s, &choices[i], 1), ANSWER_SAT);
}

/* A counter in 0..3 goes through a switch with a repeated label, and keeps its value by default. */
static void a_switch_takes_its_first_matching_case(void **state)
{
    static const int cases[][2] = {{1, 9}, {2, 3}, {1, 2}};
    static const int outcome[] = {0, 2, 3, 3};
    fixture f = open_solver(state);
    term counter = term_int(f.ts, 0);
    for (int i = 1; i < 4; i++)
        counter = term_ite(f.ts, term_var(f.ts, SORT_BOOL, "p"), term_int(f.ts, i), counter);
    term next = counter;
    for (int i = 0; i < 3; i++)
        next = term_ite(f.ts, term_eq(f.ts, counter, term_int(f.ts, cases[i][0])),
                        term_int(f.ts, cases[i][1]), next);
    for (int from = 0; from < 4; from++) {
        for (int to = 0; to < 10; to++) {
            term step[] = {term_eq(f.ts, counter, term_int(f.ts, from)),
                           term_eq(f.ts, next, term_int(f.ts, to))};
            assert_int_equal(solver_check(f.s, step, 2),
                             to == outcome[from] ? ANSWER_SAT : ANSWER_UNSAT);
        }
    }
}

static void a_token_that_joins_a_sum_keeps_its_equalities(void **state)
{
    fixture f = open_solver(state);
    term g = term_var(f.ts, sort_function(f.ts, (sort[]){SORT_INT}, 1, SORT_INT), "g");
    term x = term_var(f.ts, SORT_INT, "x");
    term once = term_apply(f.ts, g, &x);
    term twice = term_apply(f.ts, g, &once);
    solver_assert(f.s, term_eq(f.ts, x, once));
    assert_int_equal(solver_check(f.s, NULL, 0), ANSWER_SAT);
    solver_assert(f.s, term_lt(f.ts, x, twice));
    assert_int_equal(solver_check(f.s, NULL, 0), ANSWER_UNSAT);
}

static void a_limit_in_preprocessing_leaves_the_solver_usable(void **state)
{
    fixture f = open_solver(state);
    term previous = term_int(f.ts, 0);
    for (int i = 0; i < 200; i++) {
        term x = term_var(f.ts, SORT_INT, "x");
        solver_assert(f.s, term_lt(f.ts, previous, x));
        previous = x;
    }
    budget_start(&f.env->budget, 0, 500);
    assert_int_equal(solver_check(f.s, NULL, 0), ANSWER_UNKNOWN);
    assert_string_equal(solver_reason(f.s), "work limit");
    budget_start(&f.env->budget, 0, 0);
    assert_int_equal(solver_check(f.s, NULL, 0), ANSWER_SAT);
}

static void rounds_of_push_and_pop_give_their_memory_back(void **state)
{
    enum { WARM = 1000, ROUNDS = 10000 };
    fixture f = open_solver(state);
    term x = term_var(f.ts, SORT_INT, "x");
    solver_assert(f.s, term_le(f.ts, term_int(f.ts, 0), x));
    size_t warm_peak = 0;
    for (int round = 0; round < ROUNDS; round++) {
        solver_push(f.s);
        terms_mark mark = terms_here(f.ts);
        term y = term_var(f.ts, SORT_INT, "y");
        solver_assert(f.s, term_lt(f.ts, term_add(f.ts, x, y), term_int(f.ts, round)));
        solver_assert(f.s, term_lt(f.ts, term_int(f.ts, round - round % 4), y));
        assert_int_equal(solver_check(f.s, NULL, 0), round % 4 < 2 ? ANSWER_UNSAT : ANSWER_SAT);
        solver_pop(f.s);
        terms_rewind(f.ts, mark);
        if (round == WARM)
            warm_peak = f.env->memory.peak;
    }
    assert_int_equal(f.env->memory.peak, warm_peak);
}

/* Every tenth step also bounds an old variable, which the last model's value of it breaks. */
static void each_model_of_a_growing_trace_satisfies_all_its_steps(void **state)
{
    enum { STEPS = 100 };
    fixture f = open_solver(state);
    term x[STEPS] = {term_int(f.ts, 0)};
    for (int i = 1; i < STEPS; i++) {
        x[i] = term_var(f.ts, SORT_INT, "x");
        solver_assert(f.s, term_lt(f.ts, x[i - 1], x[i]));
        if (i % 10 == 0) {
            num old = model_number(solver_model(f.s), x[i - 5]);
            solver_assert(f.s, term_gt(f.ts, x[i - 5], term_number(f.ts, SORT_INT, old)));
        }
        assert_int_equal(solver_check(f.s, NULL, 0), ANSWER_SAT);
        vec_each (assertion, solver_assertions(f.s))
            assert_true(model_holds(solver_model(f.s), *assertion));
    }
    solver_assert(f.s, term_lt(f.ts, x[STEPS - 1], x[1]));
    assert_int_equal(solver_check(f.s, NULL, 0), ANSWER_UNSAT);
}

/* Each of two counters may go up at a step, but no two steps in a row count. Without atoms for the
 * counters' values, a refutation lists the ways to reach the total. */
static void a_total_that_counters_cannot_reach_is_refuted_by_their_values(void **state)
{
    enum { STEPS = 24 };
    fixture f = open_solver(state);
    term_store *ts = f.ts;
    sort count = sort_function(ts, &(sort){SORT_INT}, 1, SORT_INT);
    term counters[] = {term_var(ts, count, "s"), term_var(ts, count, "x")};
    term last[] = {term_int(ts, 0), term_int(ts, 0)};
    term was_idle = TRUE_TERM;
    for (int step = 0; step < STEPS; step++) {
        term counts[] = {term_var(ts, SORT_BOOL, "p"), term_var(ts, SORT_BOOL, "q")};
        for (int i = 0; i < 2; i++) {
            term next = term_apply(ts, counters[i], &(term){term_int(ts, step)});
            term goes_up = term_eq(ts, next, term_add(ts, last[i], term_int(ts, 1)));
            solver_assert(f.s, term_ite(ts, counts[i], goes_up, term_eq(ts, next, last[i])));
            last[i] = next;
        }
        term is_idle = term_not(ts, term_any(ts, counts, 2));
        solver_assert(f.s, term_not(ts, term_all(ts, counts, 2)));
        solver_assert(f.s, term_or(ts, was_idle, is_idle));
        was_idle = is_idle;
    }
    term total = term_add(ts, last[0], last[1]);
    solver_limit_work(f.s, 20000000);
    term too_many = term_lt(ts, term_int(ts, STEPS / 2), total);
    assert_int_equal(solver_check(f.s, &too_many, 1), ANSWER_UNSAT);
    term most = term_eq(ts, total, term_int(ts, STEPS / 2));
    assert_int_equal(solver_check(f.s, &most, 1), ANSWER_SAT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(cyclic_definitions_are_solved_not_substituted),
        pool_test(a_chain_of_diamonds_needs_no_search),
        pool_test(broken_symmetries_come_back_for_later_checks),
        pool_test(a_total_that_counters_cannot_reach_is_refuted_by_their_values),
        pool_test(a_switch_takes_its_first_matching_case),
        pool_test(a_token_that_joins_a_sum_keeps_its_equalities),
        pool_test(a_limit_in_preprocessing_leaves_the_solver_usable),
        pool_test(each_model_of_a_growing_trace_satisfies_all_its_steps),
        pool_test(rounds_of_push_and_pop_give_their_memory_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

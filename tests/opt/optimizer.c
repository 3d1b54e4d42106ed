/* What listing points cannot check: strict and unbounded optima, limits, and lines over reals. */
#include "analysis/ranges/ranges.h"
#include "opt/extremes.h"
#include "terms/build.h"
#include "tests/support.h"

typedef struct {
    pool *pool;
    term_store *terms;
    solver *solver;
    optimizer *optimizer;
} bench;

static bench bench_in(pool *p)
{
    term_store *ts = terms_new(p);
    return (bench){p, ts, solver_new(p, ts), optimizer_new(p, ts)};
}

static optimum optimize(bench *b, objective_kind kind, term t)
{
    assert_int_equal(optimizer_start(b->optimizer, b->solver, NULL, 0), ANSWER_SAT);
    return *optimizer_meet(b->optimizer, &(objective){kind, .term = t}, 1, PRIORITY_LEX);
}

static void strict_optimum_is_approached_within_epsilon(void **state)
{
    bench b = bench_in(*state);
    term x = term_var(b.terms, SORT_REAL, "x");
    solver_assert(b.solver, term_gt(b.terms, x, term_int(b.terms, 2)));
    optimum found = optimize(&b, OBJECTIVE_MINIMIZE, x);
    assert_int_equal(found.kind, OPTIMUM_STRICT);
    assert_true(num_equal(found.value, num_of(2)));
    num near = num_fraction(&b.pool->env->scratch, 2000001, 1000000);
    assert_true(num_equal(model_number(optimizer_model(b.optimizer), x), near));
    assert_int_equal(optimize(&b, OBJECTIVE_MAXIMIZE, x).kind, OPTIMUM_UNBOUNDED);
}

static void attained_optimum_beats_a_strict_one_of_the_same_value(void **state)
{
    bench b = bench_in(*state);
    term_store *ts = b.terms;
    term x = term_var(ts, SORT_REAL, "x");
    term flag = term_var(ts, SORT_BOOL, "flag");
    term two = term_int(ts, 2);
    solver_assert(b.solver, term_ite(ts, flag, term_ge(ts, x, two), term_gt(ts, x, two)));
    assert_int_equal(optimize(&b, OBJECTIVE_MINIMIZE, x).kind, OPTIMUM_ATTAINED);
}

static void session_leaves_the_solver_as_it_was(void **state)
{
    bench b = bench_in(*state);
    term x = term_var(b.terms, SORT_INT, "x");
    solver_assert(b.solver, term_le(b.terms, term_abs(b.terms, x), term_int(b.terms, 7)));
    assert_int_equal(optimize(&b, OBJECTIVE_MINIMIZE, x).value.top, -7);
    assert_int_equal(optimize(&b, OBJECTIVE_MAXIMIZE, x).value.top, 7);
}

/* Eight pigeons in holes from 0 to the objective. */
static void limit_leaves_a_valid_model_and_a_true_bound(void **state)
{
    enum { PIGEONS = 8 };
    uint32_t cut_short = 0;
    for (uint64_t ticks = 10; ticks < 100000; ticks += ticks / 2) {
        bench b = bench_in(pool_new(*state));
        term_store *ts = b.terms;
        term top = term_var(ts, SORT_INT, "top");
        term holes[PIGEONS];
        term all = TRUE_TERM;
        for (int i = 0; i < PIGEONS; i++) {
            holes[i] = term_var(ts, SORT_INT, "hole");
            all = term_and(ts, all, term_le(ts, term_int(ts, 0), holes[i]));
            all = term_and(ts, all, term_le(ts, holes[i], top));
        }
        all = term_and(ts, all, term_distinct(ts, holes, PIGEONS));
        solver_assert(b.solver, all);
        assert_int_equal(optimizer_start(b.optimizer, b.solver, NULL, 0), ANSWER_SAT);
        budget_start(&ts->env->budget, 0, ticks);
        objective goal = {OBJECTIVE_MINIMIZE, .term = top};
        optimum found = *optimizer_meet(b.optimizer, &goal, 1, PRIORITY_LEX);
        budget_start(&ts->env->budget, 0, 0);
        assert_true(model_holds(optimizer_model(b.optimizer), all));
        assert_true(num_equal(model_number(optimizer_model(b.optimizer), top), found.value));
        assert_int_equal(found.kind == OPTIMUM_UNPROVED, optimizer_reason(b.optimizer) != NULL);
        assert_true(found.kind == OPTIMUM_UNPROVED || found.value.top == PIGEONS - 1);
        assert_true(!found.has_bound || found.bound.top <= PIGEONS - 1);
        cut_short += found.kind == OPTIMUM_UNPROVED;
        pool_free(b.pool);
    }
    assert_true(cut_short > 0);
}

static term some_comparison(term_store *ts, rng *random, const term *variables)
{
    static term (*const builders[])(term_store *, term, term) = {term_le, term_lt, term_ge,
                                                                 term_gt, term_eq, term_ne};
    term x = variables[rng_below(random, 2)];
    term left = term_scale(ts, num_of((int64_t)rng_below(random, 7) - 3), x);
    term right = term_int(ts, (int64_t)rng_below(random, 21) - 10);
    return builders[rng_below(random, 6)](ts, left, right);
}

static problem some_line(pool *p, term_store *ts, rng *random)
{
    problem line = problem_in(p, ts);
    term variables[2];
    for (int i = 0; i < 2; i++) {
        variables[i] = term_var(ts, rng_flip(random) ? SORT_INT : SORT_REAL, "v");
        problem_add_variable(&line, variables[i]);
    }
    term scaled = term_scale(ts, num_of((int64_t)rng_below(random, 5) - 2), variables[1]);
    term tie = term_eq(ts, term_add(ts, variables[0], scaled), term_int(ts, 3));
    vec_push(p, &line.constraints, (constraint){.formula = tie});
    for (int i = 0; i < 2; i++) {
        term a = some_comparison(ts, random, variables);
        term b = some_comparison(ts, random, variables);
        term c = some_comparison(ts, random, variables);
        term formula =
            rng_flip(random) ? term_or(ts, term_and(ts, a, b), c) : term_ite(ts, a, b, c);
        vec_push(p, &line.constraints, (constraint){.formula = formula});
    }
    return line;
}

static void lines_agree_with_the_solver(void **state)
{
    env *e = ((pool *)*state)->env;
    for (uint64_t seed = 0; seed < 1000; seed++) {
        pool *p = pool_new(*state);
        term_store *ts = terms_new(p);
        rng random = rng_seeded(seed, 0);
        problem line = some_line(p, ts, &random);
        extremes_request request = {.order = value_order_default(seed % 2)};
        const extreme_row *found[2];
        for (int32_t i = 0; i < 2; i++) {
            e->options.opt_lines = i;
            found[i] = extremes_find(extremes_new(p, ts), &line, &request);
            assert_null(found[i]->reason);
        }
        assert_int_equal(found[0]->answer, found[1]->answer);
        for (int i = 0; i < 2 && found[0]->answer == ANSWER_SAT; i++) {
            assert_true(num_equal(found[0]->row[i].number, found[1]->row[i].number));
            assert_int_equal(found[0]->ends[i], found[1]->ends[i]);
        }
        pool_free(p);
    }
    assert_true(e->counters.opt_lines_solved > 500);
}

static void cycles_of_differences_are_found_only_where_there_is_no_model(void **state)
{
    enum { VARIABLES = 5, DIFFERENCES = 6, ROUNDS = 500 };
    uint32_t found = 0;
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        bench b = bench_in(pool_new(*state));
        rng random = rng_seeded(seed, 0);
        ranges r = ranges_in(b.pool, b.terms);
        term x[VARIABLES];
        for (int i = 0; i < VARIABLES; i++)
            x[i] = term_var(b.terms, seed % 2 ? SORT_INT : SORT_REAL, "x");
        for (int i = 0; i < DIFFERENCES; i++) {
            term low = x[rng_below(&random, VARIABLES)];
            term gap = term_int(b.terms, (int64_t)rng_below(&random, 3) - 1);
            term high = term_add(b.terms, x[(i + 1) % VARIABLES], gap);
            term order = (rng_flip(&random) ? term_lt : term_le)(b.terms, low, high);
            solver_assert(b.solver, order);
            ranges_assume(&r, order);
        }
        if (ranges_have_cycle(&r)) {
            assert_int_equal(solver_check(b.solver, NULL, 0), ANSWER_UNSAT);
            found++;
        }
        pool_free(b.pool);
    }
    assert_true(found > ROUNDS / 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(strict_optimum_is_approached_within_epsilon),
        pool_test(attained_optimum_beats_a_strict_one_of_the_same_value),
        pool_test(session_leaves_the_solver_as_it_was),
        pool_test(limit_leaves_a_valid_model_and_a_true_bound),
        pool_test(lines_agree_with_the_solver),
        pool_test(cycles_of_differences_are_found_only_where_there_is_no_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* One behaviour of the theory at a time, on problems small enough to work by hand. */
#include "theories/arith/arith.h"
#include "tests/support.h"

enum { VARS = 4 };

typedef struct {
    env *env;
    sat *core;
    arith *theory;
    monomial monomials[VARS];
} bench;

/* The coefficients of the first variables. */
typedef struct {
    int64_t of[VARS];
} row;

#define ROW(...) ((row){{__VA_ARGS__}})

static bench open_bench(void **state, bool integers)
{
    pool *p = *state;
    bench b = {.env = p->env, .core = sat_new(p)};
    b.theory = arith_new(p, b.core);
    for (int i = 0; i < VARS; i++)
        arith_new_var(b.theory, integers);
    budget_start(&p->env->budget, 0, 200000000);
    return b;
}

static arith_sum sum_less(bench *b, row r, int64_t constant)
{
    arith_sum sum = {.monomials = b->monomials, .constant = num_of(-constant)};
    for (arith_var v = 0; v < VARS; v++)
        if (r.of[v])
            b->monomials[sum.count++] = (monomial){num_of(r.of[v]), v};
    return sum;
}

static literal at_most(bench *b, row r, int64_t limit)
{
    return arith_at_most_zero(b->theory, sum_less(b, r, limit));
}

static literal at_least(bench *b, row r, int64_t limit)
{
    return arith_at_least_zero(b->theory, sum_less(b, r, limit));
}

static void require(bench *b, literal l)
{
    sat_add_clause(b->core, &l, 1);
}

static void require_range(bench *b, row r, int64_t least, int64_t greatest)
{
    require(b, at_least(b, r, least));
    require(b, at_most(b, r, greatest));
}

static answer solve(bench *b)
{
    answer result = sat_solve(b->core, NULL, 0);
    if (result == ANSWER_SAT)
        arith_fix_values(b->theory, NULL, 0);
    return result;
}

static void a_bound_has_one_literal_at_any_scale(void **state)
{
    bench b = open_bench(state, true);
    literal l = at_most(&b, ROW(1, -2), 3);
    assert_true(same_literal(at_most(&b, ROW(3, -6), 11), l));
    assert_true(same_literal(at_least(&b, ROW(-2, 4), -6), l));
    assert_true(same_literal(at_least(&b, ROW(1, -2), 4), negate(l)));
    assert_true(same_literal(at_most(&b, ROW(0), 0), LITERAL_TRUE));
    assert_true(same_literal(at_least(&b, ROW(0), 1), LITERAL_FALSE));
    assert_int_equal(b.env->counters.arith_atoms, 1);
}

static void strict_bounds_leave_a_value_between(void **state)
{
    bench b = open_bench(state, false);
    require(&b, negate(at_most(&b, ROW(1000), 1)));
    require(&b, negate(at_least(&b, ROW(999), 1)));
    assert_int_equal(solve(&b), ANSWER_SAT);
    double x = num_to_double(arith_value(b.theory, 0));
    assert_true(x > 1.0 / 1000 && x < 1.0 / 999);
    assert_int_equal(b.env->counters.arith_repairs, 0);
}

static void a_cycle_of_strict_inequalities_has_no_solution(void **state)
{
    bench b = open_bench(state, false);
    require(&b, at_most(&b, ROW(1, -1, 0), 0));
    require(&b, at_most(&b, ROW(0, 1, -1), 0));
    require(&b, negate(at_most(&b, ROW(1, 0, -1), 0)));
    assert_int_equal(solve(&b), ANSWER_UNSAT);
}

static void bounds_propagate_through_sums_without_a_conflict(void **state)
{
    bench b = open_bench(state, true);
    literal start = at_least(&b, ROW(1), 5);
    require_range(&b, ROW(-1, 1), 1, 1);
    require_range(&b, ROW(0, -1, 1), 1, 1);
    literal end = at_least(&b, ROW(0, 0, 1), 7);
    assert_int_equal(sat_solve(b.core, &start, 1), ANSWER_SAT);
    assert_int_equal(sat_truth(b.core, end), TRUTH_TRUE);
    assert_int_equal(sat_level_of(b.core, var_of(end)), sat_level_of(b.core, var_of(start)));
}

static void equalities_of_different_parity_conflict(void **state)
{
    bench b = open_bench(state, true);
    require_range(&b, ROW(1, -2, 0), 0, 0);
    require_range(&b, ROW(1, 0, -2), 1, 1);
    assert_int_equal(solve(&b), ANSWER_UNSAT);
}

static void an_endless_tube_without_integers_is_refuted(void **state)
{
    bench b = open_bench(state, true);
    require(&b, at_most(&b, ROW(-3, 3, 1), -1));
    require(&b, at_most(&b, ROW(3, -3, 1), 2));
    require_range(&b, ROW(0, 0, 1), 0, 0);
    assert_int_equal(solve(&b), ANSWER_UNSAT);
}

static void an_equality_with_large_coefficients_is_solved(void **state)
{
    bench b = open_bench(state, true);
    require_range(&b, ROW(1000003, -999983), 1, 1);
    assert_int_equal(solve(&b), ANSWER_SAT);
    int128 x = arith_value(b.theory, 0).top;
    int128 y = arith_value(b.theory, 1).top;
    assert_true(1000003 * x - 999983 * y == 1);
}

static void minimize_tells_reached_from_approached_and_unbounded(void **state)
{
    bench b = open_bench(state, false);
    require(&b, at_least(&b, ROW(1, 2), 4));
    require(&b, at_least(&b, ROW(2, 1), 5));
    require(&b, negate(at_most(&b, ROW(0, 0, 1), 1)));
    assert_int_equal(solve(&b), ANSWER_SAT);
    arith_optimum best = arith_minimize(b.theory, sum_less(&b, ROW(1, 1), 0));
    assert_true(!best.unbounded && !best.strict && num_equal(best.reached, num_of(3)));
    best = arith_minimize(b.theory, sum_less(&b, ROW(1, 1, 1), 0));
    assert_true(!best.unbounded && best.strict && num_equal(best.reached, num_of(4)));
    assert_true(arith_minimize(b.theory, sum_less(&b, ROW(1), 0)).unbounded);
}

static void separate_parts_values_that_have_room(void **state)
{
    bench b = open_bench(state, true);
    require_range(&b, ROW(1, 1, 1, 1), 0, 100);
    assert_int_equal(solve(&b), ANSWER_SAT);
    monomial alone[VARS];
    arith_sum sums[VARS];
    for (arith_var v = 0; v < VARS; v++) {
        alone[v] = (monomial){NUM_ONE, v};
        sums[v] = (arith_sum){.monomials = &alone[v], .count = 1};
    }
    arith_separate(b.theory, sums, VARS);
    arith_fix_values(b.theory, sums, VARS);
    for (arith_var v = 0; v < VARS; v++)
        for (arith_var w = 0; w < v; w++)
            assert_false(num_equal(arith_value(b.theory, v), arith_value(b.theory, w)));
}

static void shuffle_reaches_every_point_of_a_line(void **state)
{
    bench b = open_bench(state, true);
    require_range(&b, ROW(2, 3), 60, 60);
    require_range(&b, ROW(1), 0, 30);
    assert_int_equal(solve(&b), ANSWER_SAT);
    rng random = rng_seeded(1, 0);
    uint32_t seen = 0;
    for (int i = 0; i < 300; i++) {
        arith_shuffle(b.theory, &random);
        arith_fix_values(b.theory, NULL, 0);
        int64_t y = arith_value(b.theory, 1).top;
        assert_int_equal(2 * arith_value(b.theory, 0).top + 3 * y, 60);
        seen |= 1U << (y / 2);
    }
    assert_int_equal(seen, (1U << 11) - 1);
}

static void a_long_chain_in_any_order_needs_no_pivots(void **state)
{
    enum { LINKS = 2000 };
    bench b = open_bench(state, true);
    rng random = rng_seeded(2, 0);
    arith_var order[LINKS] = {0};
    for (uint32_t i = 0; i <= LINKS; i++) {
        monomial alone = {NUM_ONE, arith_new_var(b.theory, true)};
        require(&b, arith_at_least_zero(b.theory, (arith_sum){&alone, 1, NUM_ZERO}));
    }
    for (uint32_t i = 0; i < LINKS; i++) {
        uint64_t slot = rng_below(&random, i + 1);
        order[i] = order[slot];
        order[slot] = VARS + i;
    }
    for (uint32_t i = 0; i < LINKS; i++) {
        monomial link[] = {{NUM_ONE, order[i]}, {NUM_MINUS_ONE, order[i] + 1}};
        require(&b, arith_at_most_zero(b.theory, (arith_sum){link, 2, NUM_ONE}));
    }
    assert_int_equal(solve(&b), ANSWER_SAT);
    assert_in_range(arith_value(b.theory, VARS + LINKS).top, LINKS, INT64_MAX);
    assert_int_equal(b.env->counters.arith_pivots, 0);
}

static void a_long_sum_takes_few_steps(void **state)
{
    enum { TERMS = 1000 };
    bench b = open_bench(state, true);
    monomial terms[TERMS];
    for (int i = 0; i < TERMS; i++) {
        terms[i] = (monomial){NUM_ONE, arith_new_var(b.theory, true)};
        require(&b, arith_at_most_zero(b.theory, (arith_sum){&terms[i], 1, num_of(-10)}));
    }
    require(&b, arith_at_least_zero(b.theory, (arith_sum){terms, TERMS, num_of(-7005)}));
    assert_int_equal(solve(&b), ANSWER_SAT);
    int64_t total = 0;
    for (int i = 0; i < TERMS; i++)
        total += arith_value(b.theory, terms[i].var).top;
    assert_int_equal(total, 7005);
    assert_in_range(b.env->counters.arith_repairs, 0, 2);
}

/* Whether tasks of length 3 fit one after another, starting from 0 to `last`. */
static answer schedule(void **state, bool integers, bool strictly, int64_t last)
{
    enum { TASKS = 6 };
    bench b = open_bench(state, integers);
    b.env->options.arith_closure_density = 0;
    arith_var first = VARS;
    for (int i = 0; i < TASKS; i++)
        arith_new_var(b.theory, integers);
    for (arith_var v = first; v < first + TASKS; v++) {
        monomial start = {NUM_ONE, v};
        require(&b, arith_at_least_zero(b.theory, (arith_sum){&start, 1, NUM_ZERO}));
        require(&b, arith_at_most_zero(b.theory, (arith_sum){&start, 1, num_of(-last)}));
        for (arith_var w = first; w < v; w++) {
            monomial gap[] = {{NUM_ONE, v}, {NUM_MINUS_ONE, w}};
            arith_sum before = {gap, 2, num_of(3)};
            arith_sum after = {gap, 2, num_of(-3)};
            literal apart[] = {strictly ? negate(arith_at_least_zero(b.theory, before))
                                        : arith_at_most_zero(b.theory, before),
                               strictly ? negate(arith_at_most_zero(b.theory, after))
                                        : arith_at_least_zero(b.theory, after)};
            sat_add_clause(b.core, apart, 2);
        }
    }
    /* The closure is only made once there have been conflicts. */
    monomial span = {NUM_ONE, first};
    literal impossible[TASKS];
    for (uint32_t i = 0; i < TASKS; i++, span.var++)
        impossible[i] = arith_at_most_zero(b.theory, (arith_sum){&span, 1, num_of(-14)});
    uint64_t closures = b.env->counters.arith_closures;
    assert_int_equal(sat_solve(b.core, impossible, TASKS), ANSWER_UNSAT);
    assert_int_equal(b.env->counters.arith_closures, closures + 1);
    return solve(&b);
}

static void dense_differences_are_exact_to_the_last_unit(void **state)
{
    assert_int_equal(schedule(state, true, false, 15), ANSWER_SAT);
    assert_int_equal(schedule(state, true, true, 19), ANSWER_UNSAT);
    assert_int_equal(schedule(state, true, true, 20), ANSWER_SAT);
    assert_int_equal(schedule(state, false, false, 15), ANSWER_SAT);
    assert_int_equal(schedule(state, false, true, 15), ANSWER_UNSAT);
    assert_int_equal(schedule(state, false, true, 16), ANSWER_SAT);
}

static void scopes_with_big_numbers_run_in_flat_memory(void **state)
{
    enum { ROUNDS = 20000 };
    bench b = open_bench(state, false);
    size_t early_peak = 0;
    for (int64_t i = 0; i < ROUNDS; i++) {
        sat_push(b.core);
        literal both[] = {at_least(&b, ROW(INT64_MAX - i, 3, -7), INT64_MAX),
                          at_most(&b, ROW(5, INT64_MAX - 2 * i, 1), -i)};
        assert_int_equal(sat_solve(b.core, both, 2), ANSWER_SAT);
        sat_backtrack_to_root(b.core);
        sat_pop(b.core);
        if (i == ROUNDS / 4)
            early_peak = b.env->memory.peak;
    }
    assert_in_range(b.env->memory.peak, 0, early_peak + early_peak / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(a_bound_has_one_literal_at_any_scale),
        pool_test(strict_bounds_leave_a_value_between),
        pool_test(a_cycle_of_strict_inequalities_has_no_solution),
        pool_test(bounds_propagate_through_sums_without_a_conflict),
        pool_test(equalities_of_different_parity_conflict),
        pool_test(an_endless_tube_without_integers_is_refuted),
        pool_test(an_equality_with_large_coefficients_is_solved),
        pool_test(minimize_tells_reached_from_approached_and_unbounded),
        pool_test(separate_parts_values_that_have_room),
        pool_test(shuffle_reaches_every_point_of_a_line),
        pool_test(a_long_sum_takes_few_steps),
        pool_test(a_long_chain_in_any_order_needs_no_pivots),
        pool_test(dense_differences_are_exact_to_the_last_unit),
        pool_test(scopes_with_big_numbers_run_in_flat_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

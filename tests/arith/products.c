/* Products and quotients of variables, through the whole solver. */
#include "smt/solver.h"
#include "terms/build.h"
#include "tests/support.h"

enum { VARS = 3, BOX = 4, PROBLEMS = 300 };

typedef struct {
    term_store *ts;
    solver *solver;
    term x, y, z;
} bench;

static bench open_bench(pool *p, sort s)
{
    term_store *ts = terms_new(p);
    bench b = {.ts = ts, .solver = solver_new(p, ts)};
    b.x = term_var(ts, s, "x");
    b.y = term_var(ts, s, "y");
    b.z = term_var(ts, s, "z");
    return b;
}

static void require_range(bench *b, term t, int64_t least, int64_t greatest)
{
    solver_assert(b->solver, term_ge(b->ts, t, term_int(b->ts, least)));
    solver_assert(b->solver, term_le(b->ts, t, term_int(b->ts, greatest)));
}

static answer check(bench *b, term formula)
{
    return solver_check(b->solver, &formula, 1);
}

static void a_small_factor_is_split_into_its_cases(void **state)
{
    bench b = open_bench(*state, SORT_INT);
    term product = term_mul(b.ts, b.x, b.y);
    require_range(&b, b.x, 2, 20);
    require_range(&b, b.y, 1, 50000);
    assert_int_equal(check(&b, term_eq(b.ts, product, term_int(b.ts, 17L * 10007))), ANSWER_SAT);
    assert_int_equal(model_number(solver_model(b.solver), b.x).top, 17);
    assert_int_equal(check(&b, term_eq(b.ts, product, term_int(b.ts, 10007))), ANSWER_UNSAT);
}

static void a_square_is_never_negative(void **state)
{
    bench b = open_bench(*state, SORT_REAL);
    term square = term_mul(b.ts, b.x, b.x);
    assert_int_equal(check(&b, term_lt(b.ts, square, term_int(b.ts, 0))), ANSWER_UNSAT);
}

static void products_distribute_and_commute(void **state)
{
    bench b = open_bench(*state, SORT_INT);
    term left = term_mul(b.ts, term_add(b.ts, b.x, b.y), b.z);
    term right = term_add(b.ts, term_mul(b.ts, b.z, b.x), term_mul(b.ts, b.y, b.z));
    assert_int_equal(check(&b, term_ne(b.ts, left, right)), ANSWER_UNSAT);
}

static void tangents_bound_a_real_product(void **state)
{
    bench b = open_bench(*state, SORT_REAL);
    require_range(&b, b.x, 0, 10);
    require_range(&b, term_add(b.ts, b.x, b.y), 10, 10);
    term area = term_mul(b.ts, b.x, b.y);
    assert_int_equal(check(&b, term_ge(b.ts, area, term_int(b.ts, 24))), ANSWER_SAT);
    assert_int_equal(check(&b, term_ge(b.ts, area, term_int(b.ts, 26))), ANSWER_UNSAT);
}

static void an_irrational_solution_is_unknown_with_a_reason(void **state)
{
    bench b = open_bench(*state, SORT_REAL);
    term square = term_mul(b.ts, b.x, b.x);
    assert_int_equal(check(&b, term_eq(b.ts, square, term_int(b.ts, 2))), ANSWER_UNKNOWN);
    assert_non_null(strstr(solver_reason(b.solver), "nonlinear"));
}

static term draw_term(bench *b, rng *random, int depth)
{
    term leaves[] = {b->x, b->y, b->z, term_int(b->ts, (int64_t)rng_below(random, 9) - 4)};
    if (depth == 0)
        return leaves[rng_below(random, VARS + 1)];
    term left = draw_term(b, random, depth - 1);
    term right = draw_term(b, random, (int)rng_below(random, (uint64_t)depth));
    switch (rng_below(random, 5)) {
    case 0:
        return term_add(b->ts, left, right);
    case 1:
        return term_divide(b->ts, TERM_INT_DIV, left, right);
    case 2:
        return term_divide(b->ts, TERM_MOD, left, right);
    default:
        return term_mul(b->ts, left, right);
    }
}

static bool holds_somewhere(bench *b, model *m, term formula)
{
    enum { SIDE = 2 * BOX + 1 };
    for (int point = 0; point < SIDE * SIDE * SIDE; point++) {
        model_set(m, b->x, value_number(num_of(point % SIDE - BOX)));
        model_set(m, b->y, value_number(num_of(point / SIDE % SIDE - BOX)));
        model_set(m, b->z, value_number(num_of(point / SIDE / SIDE - BOX)));
        if (model_holds(m, formula))
            return true;
    }
    return false;
}

static void small_problems_agree_with_enumeration(void **state)
{
    bench b = open_bench(*state, SORT_INT);
    model *m = model_new(*state, b.ts);
    rng random = rng_seeded(3, 0);
    require_range(&b, b.x, -BOX, BOX);
    require_range(&b, b.y, -BOX, BOX);
    require_range(&b, b.z, -BOX, BOX);
    int satisfiable = 0;
    for (int i = 0; i < PROBLEMS; i++) {
        term formula = term_eq(b.ts, draw_term(&b, &random, 2), term_int(b.ts, i % 23 - 11));
        term low = draw_term(&b, &random, 1);
        formula = term_and(b.ts, formula, term_lt(b.ts, low, draw_term(&b, &random, 2)));
        bool expected = holds_somewhere(&b, m, formula);
        solver_push(b.solver);
        assert_int_equal(check(&b, formula), expected ? ANSWER_SAT : ANSWER_UNSAT);
        solver_pop(b.solver);
        satisfiable += expected;
    }
    assert_in_range(satisfiable, PROBLEMS / 10, PROBLEMS * 9 / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(a_small_factor_is_split_into_its_cases),
        pool_test(a_square_is_never_negative),
        pool_test(products_distribute_and_commute),
        pool_test(tangents_bound_a_real_product),
        pool_test(an_irrational_solution_is_unknown_with_a_reason),
        pool_test(small_problems_agree_with_enumeration),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

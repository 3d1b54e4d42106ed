/* Interval propagation: it loses no model, and is exact for single operators. */
#include "analysis/ranges/ranges.h"
#include "base/random.h"
#include "terms/build.h"
#include "tests/support.h"

enum { VARIABLES = 4, OPERATORS = 6, FACTS = 14, ROUNDS = 4000 };

static term random_operator(term_store *ts, rng *random, term a, term b)
{
    bool are_whole = sort_of(ts, a) == SORT_INT && sort_of(ts, b) == SORT_INT;
    switch (rng_below(random, 10)) {
    case 0:
        return term_sub(ts, a, b);
    case 1:
        return term_mul(ts, a, a);
    case 2:
        return term_divide(ts, TERM_DIV, a, b);
    case 3:
    case 4:
        return are_whole ? term_divide(ts, rng_flip(random) ? TERM_MOD : TERM_INT_DIV, a, b)
                         : term_to_int(ts, a);
    case 5:
        return term_abs(ts, a);
    case 6:
        return term_ite(ts, term_signed(ts, term_le(ts, a, b), rng_flip(random)), a, b);
    case 7:
        return term_ite(ts, term_lt(ts, a, term_int(ts, 1)), term_scale(ts, num_of(-2), a), b);
    default:
        return term_mul(ts, a, b);
    }
}

/* A bound on the term that holds in the model. */
static term true_bound(term_store *ts, arena *a, rng *random, model *m, term t)
{
    num gap = num_fraction(a, (int64_t)rng_below(random, 9) - 4, 1 + (int64_t)rng_flip(random));
    term limit = term_number(ts, SORT_REAL, num_add(a, model_number(m, t), gap));
    term bound = rng_flip(random) ? term_le(ts, t, limit) : term_le(ts, limit, t);
    return term_signed(ts, bound, model_holds(m, bound));
}

/* That the term is among some values and intervals, or is not, as holds in the model. */
static term true_membership(term_store *ts, rng *random, model *m, term t)
{
    term runs[4];
    for (uint32_t i = 0; i < 4; i++) {
        int64_t first = (int64_t)rng_below(random, 13) - 6, length = (int64_t)rng_below(random, 4);
        term low = term_int(ts, first), high = term_int(ts, first + length);
        term above = length == 0 ? term_eq(ts, t, low) : term_le(ts, low, t);
        runs[i] = length % 3 == 0 ? above : term_and(ts, above, term_le(ts, t, high));
    }
    term among = term_any(ts, runs, 4);
    return term_signed(ts, among, model_holds(m, among));
}

static void try_around_a_point(pool *p, rng *random)
{
    term_store *ts = terms_new(p);
    arena a = arena_in(p);
    model *m = model_new(p, ts);
    term all[VARIABLES + OPERATORS];
    for (uint32_t i = 0; i < VARIABLES; i++) {
        bool whole = i > 0;
        all[i] = term_var(ts, whole ? SORT_INT : SORT_REAL, NULL);
        num at = num_fraction(&a, (int64_t)rng_below(random, 9) - 4, whole ? 1 : 2);
        model_set(m, all[i], value_number(at));
    }
    for (uint32_t i = VARIABLES; i < VARIABLES + OPERATORS; i++) {
        term first = all[rng_below(random, i)];
        term second = all[rng_below(random, VARIABLES)];
        all[i] = random_operator(ts, random, first, second);
    }
    ranges r = ranges_in(p, ts);
    for (uint32_t i = 0; i < FACTS; i++) {
        term t = all[rng_below(random, VARIABLES + OPERATORS)];
        ranges_assume(&r,
                      i % 4 ? true_bound(ts, &a, random, m, t) : true_membership(ts, random, m, t));
    }
    assert_true(ranges_sweep(&r));
    for (uint32_t node = 0; node < r.nodes.count; node++) {
        term t = range_node_at(&r, node)->term;
        if (t != NO_TERM && sort_is_numeric(sort_of(ts, t)))
            assert_true(ranges_allow(&r, node, model_number(m, t)));
    }
}

static void ranges_keep_every_model(void **state)
{
    if (!num_can_be_big())
        skip();
    rng random = rng_seeded(1, 0);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        pool *p = pool_new(*state);
        try_around_a_point(p, &random);
        pool_free(p);
    }
}

static term variable_in(ranges *r, int64_t low, int64_t high)
{
    term x = term_var(r->terms, SORT_INT, NULL);
    ranges_assume(r, term_le(r->terms, term_int(r->terms, low), x));
    ranges_assume(r, term_le(r->terms, x, term_int(r->terms, high)));
    return x;
}

static void expect_range(ranges *r, term t, int64_t low, int64_t high)
{
    uint32_t node = ranges_node(r, t);
    assert_true(ranges_sweep(r));
    const range_end *ends = range_node_at(r, node)->ends;
    assert_true(ends[LOW].kind == RANGE_CLOSED && ends[HIGH].kind == RANGE_CLOSED);
    assert_int_equal(ends[LOW].at.top, low);
    assert_int_equal(ends[HIGH].at.top, high);
}

static void an_operator_gets_its_exact_range(void **state)
{
    term_store *ts = terms_new(*state);
    ranges r = ranges_in(*state, ts);
    term x = variable_in(&r, -7, 5), y = variable_in(&r, 2, 3);
    expect_range(&r, term_mul(ts, x, y), -21, 15);
    expect_range(&r, term_mul(ts, x, x), 0, 49);
    expect_range(&r, term_divide(ts, TERM_INT_DIV, x, y), -4, 2);
    expect_range(&r, term_divide(ts, TERM_MOD, x, y), 0, 2);
    expect_range(&r, term_to_int(ts, term_divide(ts, TERM_DIV, x, y)), -4, 2);
    expect_range(&r, term_abs(ts, x), 0, 7);
    expect_range(&r, term_ite(ts, term_le(ts, x, y), x, y), -7, 3);
}

static void a_product_narrows_its_factors(void **state)
{
    term_store *ts = terms_new(*state);
    ranges r = ranges_in(*state, ts);
    term x = variable_in(&r, 1, 1000), y = variable_in(&r, 7, 1000), z = variable_in(&r, -3, 1000);
    ranges_assume(&r, term_le(ts, term_mul(ts, x, y), term_int(ts, 100)));
    expect_range(&r, x, 1, 14);
    ranges_assume(&r, term_le(ts, term_mul(ts, z, z), term_int(ts, 99)));
    ranges_assume(&r, term_le(ts, term_int(ts, 10), term_mul(ts, z, z)));
    expect_range(&r, z, 4, 9);
}

static void ends_leap_over_the_gaps_of_a_set(void **state)
{
    term_store *ts = terms_new(*state);
    ranges r = ranges_in(*state, ts);
    term x = variable_in(&r, 2, 90), squares[10];
    for (int64_t i = 0; i < 10; i++)
        squares[i] = term_eq(ts, x, term_int(ts, i * i));
    ranges_assume(&r, term_any(ts, squares, 10));
    expect_range(&r, x, 4, 81);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(ranges_keep_every_model),
        pool_test(an_operator_gets_its_exact_range),
        pool_test(a_product_narrows_its_factors),
        pool_test(ends_leap_over_the_gaps_of_a_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

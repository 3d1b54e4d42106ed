/* Small polytopes, against a list of all their points. */
#include "analysis/polytope.h"

#include "base/random.h"
#include "terms/model.h"
#include "tests/support.h"

enum { NUMBERS = 3, VARIABLES = NUMBERS + 1, REACH = 3, SIDE = 2 * REACH + 1 };

typedef struct {
    term_store *terms;
    rng random;
    term variables[VARIABLES]; /* the last is a Boolean */
    int64_t scale;             /* of the coefficients */
} maker;

static int64_t small(maker *m, int64_t reach)
{
    return (int64_t)rng_below(&m->random, (uint64_t)(2 * reach + 1)) - reach;
}

static term some_formula(maker *m, int depth);

static term some_sum(maker *m, int depth)
{
    term_store *ts = m->terms;
    if (depth > 0 && rng_below(&m->random, 12) == 0) {
        term condition = some_formula(m, 0), then = some_sum(m, 0);
        return term_ite(ts, condition, then, some_sum(m, 0));
    }
    term sum = term_int(ts, small(m, 4));
    for (int i = 0; i < NUMBERS; i++)
        if (rng_flip(&m->random))
            sum =
                term_add(ts, sum, term_scale(ts, num_of(small(m, 3) * m->scale), m->variables[i]));
    return sum;
}

static term some_formula(maker *m, int depth)
{
    static term (*const comparisons[])(term_store *, term, term) = {term_le, term_lt, term_ge,
                                                                    term_eq, term_ne};
    static term (*const connectives[])(term_store *, term, term) = {term_and, term_or, term_xor};
    uint64_t roll = rng_below(&m->random, depth > 0 ? 10 : 6);
    if (roll < 5) {
        term left = some_sum(m, depth);
        return comparisons[roll](m->terms, left, some_sum(m, depth));
    }
    if (roll == 5)
        return m->variables[NUMBERS];
    term a = some_formula(m, depth - 1), b = some_formula(m, depth - 1);
    if (roll == 9)
        return term_ite(m->terms, some_formula(m, 0), a, b);
    return term_signed(m->terms, connectives[roll - 6](m->terms, a, b), rng_flip(&m->random));
}

static bool first_listed(const maker *m, model *values, term formula, bool greatest, int64_t *point)
{
    enum { POINTS = 2 * SIDE * SIDE * SIDE };
    for (int64_t i = 0; i < POINTS; i++) {
        int64_t rank = greatest ? POINTS - 1 - i : i;
        point[NUMBERS] = rank % 2;
        model_set(values, m->variables[NUMBERS], value_bool(rank % 2));
        rank /= 2;
        for (int k = NUMBERS; k-- > 0; rank /= SIDE) {
            point[k] = rank % SIDE - REACH;
            model_set(values, m->variables[k], value_number(num_of(point[k])));
        }
        if (model_holds(values, formula))
            return true;
    }
    return false;
}

/* Returns whether the problem suited. */
static bool compare_with_list(pool *p, uint64_t seed, int64_t scale)
{
    term_store *ts = terms_new(p);
    maker m = {ts, rng_seeded(seed, 0), .scale = scale};
    components st = components_in(p, ts);
    term all = TRUE_TERM;
    for (int i = 0; i < VARIABLES; i++) {
        term x = m.variables[i] = term_var(ts, i < NUMBERS ? SORT_INT : SORT_BOOL, "x");
        components_add_variable(&st, x);
        components_link(&st, x, m.variables[0]);
        if (i < NUMBERS)
            all = term_and(ts, all,
                           term_and(ts, term_le(ts, term_int(ts, -REACH), x),
                                    term_le(ts, x, term_int(ts, REACH))));
    }
    for (int i = 0; i < 3; i++)
        all = term_and(ts, all, some_formula(&m, 1));
    components_add_conjuncts(&st, all);
    components_split(&st);
    polytope shape;
    int64_t found[VARIABLES], listed[VARIABLES];
    assert_true(polytope_start(&shape, &st, st.groups.items, st.groups.items[0].members));
    bool is_found = polytope_find_extreme(&shape, seed % 2, found);
    if (all == FALSE_TERM || !polytope_suits(&shape))
        return false;
    assert_int_equal(is_found, first_listed(&m, model_new(p, ts), all, seed % 2, listed));
    if (is_found)
        assert_memory_equal(found, listed, sizeof found);
    return true;
}

static uint32_t count_suited(pool *parent, uint64_t seeds, int64_t scale)
{
    uint32_t suited = 0;
    for (uint64_t seed = 0; seed < seeds; seed++) {
        pool *p = pool_new(parent);
        suited += compare_with_list(p, seed, scale);
        pool_free(p);
    }
    return suited;
}

static void extremes_are_the_first_and_last_points(void **state)
{
    assert_true(count_suited(*state, 1500, 1) > 1000);
}

static void an_overflow_gives_no_wrong_point(void **state)
{
    uint32_t suited = count_suited(*state, 300, (int64_t)1 << 40);
    assert_true(suited > 30 && suited < 300);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(extremes_are_the_first_and_last_points),
        pool_test(an_overflow_gives_no_wrong_point),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

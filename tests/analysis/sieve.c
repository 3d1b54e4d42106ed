/* The sieve misses no formula that holds, and finds few others. */
#include "analysis/sieve.h"
#include "base/random.h"
#include "terms/build.h"
#include "tests/support.h"

enum { FORMULAS = 60, VARIABLES = 3, ROUNDS = 100, MODELS = 40 };

static term random_literal(term_store *ts, arena *a, rng *random, sort of)
{
    int64_t n = (int64_t)rng_below(random, 13) - 6;
    if (of == SORT_STRING)
        return value_to_term(ts, of, value_string((uint32_t[]){(uint32_t)('m' + n)}, 1));
    return term_number(ts, of, num_fraction(a, n, of == SORT_REAL ? 3 : 1));
}

static term random_atom(term_store *ts, arena *a, rng *random, const term *variables)
{
    term x = variables[rng_below(random, VARIABLES)];
    term literal = random_literal(ts, a, random, sort_of(ts, x));
    uint64_t kind = sort_of(ts, x) == SORT_STRING ? 0 : rng_below(random, 3);
    term atom = kind == 0   ? term_eq(ts, x, literal)
                : kind == 1 ? term_le(ts, x, literal)
                            : term_le(ts, literal, x);
    return term_signed(ts, atom, rng_flip(random));
}

static term random_formula(term_store *ts, arena *a, rng *random, const term *variables)
{
    term formula = random_atom(ts, a, random, variables);
    for (uint64_t left = rng_below(random, 4); left > 0; left--) {
        term both = term_and(ts, formula, random_atom(ts, a, random, variables));
        formula = term_signed(ts, both, rng_below(random, 4) > 0);
    }
    return formula;
}

static void expect_all_that_hold(const index_vec *found, model *m, const term *formulas)
{
    uint32_t at = 0;
    for (uint32_t i = 0; i < FORMULAS; i++) {
        bool is_found = at < found->count && found->items[at] == i;
        assert_true(is_found || !model_holds(m, formulas[i]));
        at += is_found;
    }
    assert_int_equal(at, found->count);
}

static void every_formula_that_holds_is_found_in_order(void **state)
{
    term_store *ts = terms_new(*state);
    arena a = arena_in(*state);
    model *m = model_new(*state, ts);
    rng random = rng_seeded(1, 0);
    term variables[] = {term_var(ts, SORT_INT, "n"), term_var(ts, SORT_REAL, "r"),
                        term_var(ts, SORT_STRING, "s")};
    for (uint32_t round = 0; round < ROUNDS; round++) {
        term formulas[FORMULAS];
        for (uint32_t i = 0; i < FORMULAS; i++)
            formulas[i] = random_formula(ts, &a, &random, variables);
        sieve *s = sieve_new(*state, ts, formulas, FORMULAS);
        for (uint32_t i = 0; i < MODELS; i++) {
            for (const term *x = variables; x < variables + VARIABLES; x++)
                model_set(m, *x,
                          value_of_constant(ts, random_literal(ts, &a, &random, sort_of(ts, *x))));
            expect_all_that_hold(sieve_in_model(s, m), m, formulas);
            term other = random_formula(ts, &a, &random, variables);
            if (model_holds(m, other))
                expect_all_that_hold(sieve_beside(s, other), m, formulas);
        }
    }
}

static void a_table_of_bands_gives_only_the_band_of_the_value(void **state)
{
    term_store *ts = terms_new(*state);
    model *m = model_new(*state, ts);
    term x = term_var(ts, SORT_INT, "x"), bands[FORMULAS];
    for (int64_t i = 0; i < FORMULAS; i++)
        bands[i] = term_and(ts, term_le(ts, term_int(ts, 10 * i), x),
                            term_le(ts, x, term_int(ts, 10 * i + 5)));
    sieve *s = sieve_new(*state, ts, bands, FORMULAS);
    model_set(m, x, value_number(num_of(73)));
    const index_vec *found = sieve_in_model(s, m);
    assert_int_equal(found->count, 1);
    assert_int_equal(found->items[0], 7);
    assert_int_equal(sieve_beside(s, term_eq(ts, x, term_int(ts, 77)))->count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(every_formula_that_holds_is_found_in_order),
        pool_test(a_table_of_bands_gives_only_the_band_of_the_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

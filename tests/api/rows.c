/* Prepared rows: random, boundary, invalid and all. */
#include "tests/api/support.h"

static void random_rows_differ_across_resets_and_repeat_by_seed(void **state)
{
    sonde *s = *state;
    int64_t first[2][20];
    for (int run = 0; run < 2; run++) {
        assert_ok(sonde_set_option(s, "seed", "42"));
        for (int i = 0; i < 20; i++) {
            sonde_term x, y;
            sonde_reset(s);
            state_sum(s, 1000, &x, &y);
            assert_sat(sonde_solve(s, SONDE_RANDOM));
            first[run][i] = int_value(s, x);
        }
    }
    assert_memory_equal(first[0], first[1], sizeof first[0]);
    assert_memory_not_equal(first[0], first[0] + 10, sizeof first[0] / 2);
}

static void a_prepared_sampler_follows_the_scope(void **state)
{
    sonde *s = *state;
    sonde_term x, y;
    state_sum(s, 10, &x, &y);
    assert_ok(sonde_push(s));
    sonde_assert(s, sonde_lt(s, x, sonde_int(s, 5)));
    sonde_assume(s, sonde_ne(s, x, sonde_int(s, 2)));
    assert_sat(sonde_prepare(s, SONDE_RANDOM));
    unsigned seen = 0;
    for (int i = 0; i < 200; i++) {
        assert_sat(sonde_next(s));
        seen |= 1U << int_value(s, x);
    }
    assert_int_equal(seen, 0x1b);
    assert_ok(sonde_pop(s));
    assert_int_equal(sonde_next(s), SONDE_ERROR);
}

static void even_rows_give_each_case_the_same_share(void **state)
{
    sonde *s = *state;
    assert_ok(sonde_parse(s, "rare: int in 0..1 x: int in 0..9999 require rare == 0 or x < 5"));
    sonde_term rare = sonde_find(s, "rare");
    assert_sat(sonde_solve(s, SONDE_EVEN));
    assert_sat(sonde_prepare(s, SONDE_EVEN));
    int64_t count = 0;
    for (int i = 0; i < 1000; i++) {
        assert_sat(sonde_next(s));
        count += int_value(s, rare);
    }
    assert_in_range(count, 420, 580);
}

static void rows_that_fall_short_have_warnings(void **state)
{
    sonde *s = *state;
    assert_ok(sonde_parse(s, "x, y: real in 0..1"));
    assert_sat(sonde_solve(s, SONDE_RANDOM));
    assert_string_equal(sonde_get_warnings(s), "");
    sonde_term x = sonde_find(s, "x");
    sonde_assert(s, sonde_eq(s, sonde_find(s, "y"), sonde_mul(s, x, x)));
    assert_sat(sonde_prepare(s, SONDE_RANDOM));
    assert_non_null(strstr(sonde_get_warnings(s), "x, y may be far from uniform"));
    assert_sat(sonde_prepare(s, SONDE_SPREAD));
    assert_string_equal(sonde_get_warnings(s), "");
    sonde_reset(s);
    assert_ok(sonde_parse(s, "letter: string(1..1)"));
    assert_sat(sonde_prepare(s, SONDE_EVERY));
    assert_non_null(strstr(sonde_get_warnings(s), "letter has other characters"));
    sonde_assert(s, sonde_matches(s, sonde_find(s, "letter"), "[a-z]"));
    assert_sat(sonde_prepare(s, SONDE_EVERY));
    assert_string_equal(sonde_get_warnings(s), "");
}

static void boundary_and_invalid_rows_have_reasons(void **state)
{
    sonde *s = *state;
    assert_ok(sonde_parse(s, "age: int in 18..65"));
    sonde_term age = sonde_find(s, "age");
    int64_t total = 0;
    assert_sat(sonde_prepare(s, SONDE_BOUNDARY));
    while (sonde_next(s) == SONDE_SAT) {
        total += int_value(s, age);
        assert_non_null(strstr(sonde_get_reasons(s), "age"));
    }
    assert_int_equal(total, 18 + 19 + 64 + 65);
    assert_sat(sonde_prepare(s, SONDE_INVALID));
    for (total = 1; sonde_next(s) == SONDE_SAT; total *= int_value(s, age))
        assert_memory_equal(sonde_get_reasons(s), "age\n", 4);
    assert_int_equal(total, 17 * 66);

    sonde_assert(s, sonde_le(s, age, sonde_int(s, 90)));
    sonde_assert(s, sonde_le(s, age, sonde_int(s, 3)));
    assert_int_equal(sonde_prepare(s, SONDE_BOUNDARY), SONDE_UNSAT);
    assert_string_equal(sonde_get_conflict(s), "age\n(<= age 3)");
}

static void a_named_constraint_is_reported_by_its_name(void **state)
{
    sonde *s = *state;
    sonde_term x = sonde_int_var(s, "x");
    assert_ok(sonde_assert_named(s, sonde_gt(s, x, sonde_int(s, 3)), "large"));
    assert_sat(sonde_prepare(s, SONDE_INVALID));
    assert_sat(sonde_next(s));
    assert_memory_equal(sonde_get_reasons(s), "large\n", 6);
    assert_ok(sonde_assert_named(s, sonde_lt(s, x, sonde_int(s, 2)), "small"));
    assert_int_equal(sonde_solve(s, SONDE_ANY), SONDE_UNSAT);
    assert_string_equal(sonde_get_conflict(s), "large\nsmall");
}

static void a_spare_element_lets_a_list_be_too_long(void **state)
{
    sonde *s = *state;
    assert_ok(sonde_parse(s, "xs: list(0..2) of bool"));
    assert_sat(sonde_prepare(s, SONDE_INVALID));
    assert_sat(sonde_next(s));
    assert_int_equal(int_value(s, sonde_find(s, "length(xs)")), 3);
}

static void bit_operators_are_exact_outside_their_ranges_without_spare_elements(void **state)
{
    sonde *s = *state;
    assert_ok(sonde_set_option(s, "spare-elements", "0"));
    assert_ok(sonde_parse(s, "a, b: u4  c: int  require same: c == a ^ b"));
    assert_sat(sonde_prepare(s, SONDE_INVALID));
    int outside = 0;
    while (sonde_next(s) == SONDE_SAT) {
        int64_t a = int_value(s, sonde_find(s, "a")), b = int_value(s, sonde_find(s, "b"));
        if (((a | b) & ~15) == 0)
            continue;
        assert_int_equal(int_value(s, sonde_find(s, "c")), a ^ b);
        outside++;
    }
    assert_int_equal(outside, 4);
}

/* Terms are made between the rows, while the enumerator makes and drops its own. */
static void every_solution_comes_once(void **state)
{
    sonde *s = *state;
    assert_ok(sonde_parse(s, "(declare-const x Int)(declare-const y Int)(declare-fun f (Int) Int)"
                             "(assert (and (<= 0 x 5) (<= 0 y x) (> (f x) y)))"));
    assert_int_equal(sonde_prepare(s, SONDE_EVERY), SONDE_ERROR);
    assert_ok(sonde_select(s, "x"));
    assert_ok(sonde_select(s, "y"));
    assert_sat(sonde_prepare(s, SONDE_EVERY));
    uint64_t seen = 0;
    int count = 0;
    for (; sonde_next(s) == SONDE_SAT; count++) {
        sonde_term scaled = sonde_mul(s, sonde_find(s, "x"), sonde_int(s, 6));
        sonde_term code =
            sonde_add(s, sonde_add(s, scaled, sonde_int(s, count)), sonde_find(s, "y"));
        seen |= UINT64_C(1) << (int_value(s, code) - count);
    }
    assert_int_equal(count, 21);
    assert_int_equal(__builtin_popcountll(seen), 21);
    assert_int_equal(sonde_next(s), SONDE_END);
}

static void skipping_reaches_the_row_that_reading_would(void **state)
{
    static const struct {
        sonde_choice choice;
        uint64_t count;
    } cases[] = {{SONDE_RANDOM, 1500},
                 {SONDE_SPREAD, 7},
                 {SONDE_EVEN, 1100},
                 {SONDE_BOUNDARY, 1},
                 {SONDE_EVERY, 90}};
    sonde *s = *state;
    sonde_term x, y;
    state_sum(s, 1000, &x, &y);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        int64_t found[2];
        for (int skips = 0; skips < 2; skips++) {
            assert_ok(sonde_set_option(s, "seed", "5"));
            assert_sat(sonde_prepare(s, cases[i].choice));
            assert_sat(sonde_next(s));
            if (skips)
                assert_ok(sonde_skip(s, cases[i].count));
            for (uint64_t left = skips ? 1 : cases[i].count + 1; left > 0; left--)
                assert_sat(sonde_next(s));
            found[skips] = int_value(s, x);
        }
        assert_int_equal(found[0], found[1]);
    }
    assert_ok(sonde_skip(s, 5000));
    assert_int_equal(sonde_next(s), SONDE_END);
}

static void reasons_use_the_words_of_the_living_texts(void **state)
{
    sonde *s = *state;
    assert_ok(sonde_push(s));
    assert_ok(sonde_parse(s, "old: int in 0..9  require old >= 2 + 3 or old == 0"));
    assert_ok(sonde_pop(s));
    assert_ok(sonde_parse(s, "age: int in 0..9  require age >= 4 + 1 or age == 0"));
    assert_sat(sonde_prepare(s, SONDE_BOUNDARY));
    int quoting = 0;
    while (sonde_next(s) == SONDE_SAT) {
        assert_null(strstr(sonde_get_reasons(s), "old"));
        if (strstr(sonde_get_reasons(s), "age >= 4 + 1 is barely true"))
            quoting++;
    }
    assert_int_equal(quoting, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(random_rows_differ_across_resets_and_repeat_by_seed),
        context_test(a_prepared_sampler_follows_the_scope),
        context_test(even_rows_give_each_case_the_same_share),
        context_test(rows_that_fall_short_have_warnings),
        context_test(boundary_and_invalid_rows_have_reasons),
        context_test(reasons_use_the_words_of_the_living_texts),
        context_test(a_named_constraint_is_reported_by_its_name),
        context_test(a_spare_element_lets_a_list_be_too_long),
        context_test(bit_operators_are_exact_outside_their_ranges_without_spare_elements),
        context_test(every_solution_comes_once),
        context_test(skipping_reaches_the_row_that_reading_would),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

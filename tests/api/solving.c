/* Terms, statements and single solutions. */
#include "tests/api/support.h"

static void each_choice_gives_its_values(void **state)
{
    sonde *s = *state;
    sonde_term x, y;
    state_sum(s, 10, &x, &y);
    assert_sat(sonde_solve(s, SONDE_MIN));
    assert_string_equal(sonde_get_json(s, NULL), "{\"x\":0,\"y\":10}");
    assert_sat(sonde_solve(s, SONDE_MAX));
    assert_int_equal(int_value(s, sonde_sub(s, x, y)), 10);
    for (sonde_choice choice = SONDE_ANY; choice <= SONDE_SPREAD; choice++) {
        assert_sat(sonde_solve(s, choice));
        assert_int_equal(int_value(s, x) + int_value(s, y), 10);
        assert_null(sonde_error(s));
    }
}

static void builders_mean_what_they_say(void **state)
{
    sonde *s = *state;
    sonde_term n = int_between(s, "n", -7, -7);
    sonde_term w = sonde_string_var(s, "w");
    sonde_term two = sonde_int(s, 2);
    sonde_term yes = sonde_bool(s, 5);
    sonde_term no = sonde_not(s, yes);
    sonde_assert(s, sonde_matches(s, w, "\xc3\xa9/[a-c]{2}"));
    assert_sat(sonde_solve(s, SONDE_MAX));
    const struct {
        sonde_term term;
        const char *value;
    } cases[] = {
        {sonde_int_div(s, n, two), "-4"},
        {sonde_mod(s, n, two), "1"},
        {sonde_div(s, n, two), "-3.5"},
        {sonde_mul(s, sonde_abs(s, n), sonde_real(s, 2, -6)), "-7/3"},
        {sonde_neg(s, sonde_int(s, INT64_MIN)), "9223372036854775808"},
        {sonde_sum(s, (sonde_term[]){n, two, sonde_number(s, "0.25")}, 3), "-4.75"},
        {sonde_sum(s, NULL, 0), "0"},
        {sonde_ite(s, sonde_lt(s, n, two), n, sonde_number(s, "1/2")), "-7"},
        {sonde_distinct(s, (sonde_term[]){n, two, sonde_number(s, "2.0")}, 3), "false"},
        {sonde_all(s, (sonde_term[]){sonde_ne(s, n, two), sonde_ge(s, n, n), sonde_gt(s, two, n)},
                   3),
         "true"},
        {sonde_or(s, no, sonde_implies(s, yes, no)), "false"},
        {sonde_concat(s, w, sonde_string(s, "!")), "\xc3\xa9/cc!"},
        {sonde_length(s, w), "4"},
        {sonde_length(s, sonde_sized_string(s, "a\0b", 3)), "3"},
        {sonde_contains(s, w, sonde_string(s, "/c")), "true"},
        {sonde_starts_with(s, w, sonde_string(s, "cc")), "false"},
        {sonde_starts_with(s, w, sonde_string(s, "\xc3\xa9")), "true"},
        {sonde_ends_with(s, w, sonde_string(s, "cc")), "true"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(sonde_get_text(s, cases[i].term, NULL), cases[i].value);
    double half = 0;
    int truth = 0;
    assert_ok(sonde_get_double(s, cases[2].term, &half));
    assert_ok(sonde_get_bool(s, cases[9].term, &truth));
    assert_true(half == -3.5 && truth == 1);
    int64_t whole;
    assert_int_equal(sonde_get_int64(s, cases[2].term, &whole), SONDE_ERROR);
    assert_int_equal(sonde_get_int64(s, cases[4].term, &whole), SONDE_ERROR);
}

static void assumptions_last_for_one_search_and_give_a_core(void **state)
{
    sonde *s = *state;
    sonde_term x, y;
    state_sum(s, 10, &x, &y);
    sonde_term six = sonde_int(s, 6);
    sonde_term assumptions[] = {sonde_gt(s, x, six), sonde_ne(s, x, six), sonde_gt(s, y, six)};
    for (sonde_choice choice = SONDE_ANY; choice <= SONDE_RANDOM; choice++) {
        for (int i = 0; i < 3; i++)
            assert_ok(sonde_assume(s, assumptions[i]));
        assert_int_equal(sonde_solve(s, choice), SONDE_UNSAT);
        const sonde_term *core;
        size_t count;
        assert_ok(sonde_get_core(s, &core, &count));
        assert_true(count == 2 && core[0] == assumptions[0] && core[1] == assumptions[2]);
        assert_sat(sonde_solve(s, choice));
    }
}

static void a_pop_forgets_what_its_scope_stated(void **state)
{
    sonde *s = *state;
    sonde_term x = int_between(s, "x", 0, 9);
    sonde_prefer(s, sonde_gt(s, x, sonde_int(s, 2)), 1, NULL);
    for (int round = 0; round < 3; round++) {
        assert_ok(sonde_push(s));
        assert_ok(sonde_parse(
            s, "(declare-const y Int)(assert (= y (* 2 x)))(assert-soft (< y 3) :weight 5)"));
        assert_sat(sonde_solve(s, SONDE_MAX));
        assert_string_equal(sonde_get_json(s, NULL), "{\"x\":1,\"y\":2}");
        assert_ok(sonde_pop(s));
        assert_sat(sonde_solve(s, SONDE_MIN));
        assert_string_equal(sonde_get_json(s, NULL), "{\"x\":3}");
    }
}

static void assert_optimum(sonde *s, size_t index, sonde_extent extent, const char *value)
{
    sonde_extent found;
    const char *digits = "";
    assert_ok(sonde_get_optimum(s, index, &found, &digits));
    assert_int_equal(found, extent);
    assert_string_equal(digits ? digits : "null", value);
}

static void optima_are_attained_strict_or_unbounded(void **state)
{
    sonde *s = *state;
    sonde_term r = sonde_real_var(s, "r");
    sonde_term n = int_between(s, "n", 1, 4);
    sonde_assert(s, sonde_gt(s, r, sonde_real(s, 1, 3)));
    assert_sat(sonde_bound(s, sonde_add(s, r, n), SONDE_MIN));
    assert_optimum(s, 0, SONDE_STRICT, "4/3");
    sonde_maximize(s, n);
    sonde_minimize(s, r);
    sonde_maximize(s, r);
    assert_ok(sonde_set_option(s, "priority", "box"));
    assert_sat(sonde_solve(s, SONDE_ANY));
    assert_optimum(s, 0, SONDE_ATTAINED, "4");
    assert_optimum(s, 1, SONDE_STRICT, "1/3");
    assert_optimum(s, 2, SONDE_UNBOUNDED, "null");
    assert_int_equal(sonde_get_optimum(s, 3, NULL, NULL), SONDE_ERROR);
}

static void a_pareto_front_is_walked_to_its_end(void **state)
{
    sonde *s = *state;
    sonde_term x, y;
    state_sum(s, 2, &x, &y);
    sonde_maximize(s, x);
    sonde_maximize(s, y);
    sonde_set_option(s, "priority", "pareto");
    unsigned seen = 0;
    for (int i = 0; i < 3; i++) {
        assert_sat(sonde_solve(s, SONDE_ANY));
        seen |= 1U << int_value(s, x);
    }
    assert_int_equal(seen, 7);
    assert_int_equal(sonde_solve(s, SONDE_ANY), SONDE_END);
}

static void parsed_values_come_in_their_own_form(void **state)
{
    sonde *s = *state;
    sonde_bool_var(s, "first");
    assert_ok(sonde_parse(s,
                          "enum Plan { free, team }\nplan: Plan\nprice: decimal(2) in 0..12.5\n"
                          "start: date in 2024-01-01..2024-02-29\nxs: list(2..2) of int in 1..3"));
    sonde_term price = sonde_find(s, "price");
    sonde_assert(s, sonde_lt(s, price, sonde_number(s, "12.41")));
    assert_sat(sonde_solve(s, SONDE_MAX));
    assert_string_equal(sonde_get_text(s, price, NULL), "12.40");
    assert_string_equal(sonde_get_text(s, sonde_find(s, "plan"), NULL), "team");
    assert_string_equal(sonde_get_text(s, sonde_find(s, "start"), NULL), "2024-02-29");
    assert_int_equal(int_value(s, sonde_find(s, "xs[1]")), 3);
    assert_string_equal(sonde_get_json(s, "xs"), "[3,3]");
}

static void selected_variables_go_first_for_one_search(void **state)
{
    sonde *s = *state;
    sonde_term x, y;
    state_sum(s, 10, &x, &y);
    assert_ok(sonde_select(s, "y"));
    assert_sat(sonde_solve(s, SONDE_MIN));
    assert_int_equal(int_value(s, y), 0);
    assert_sat(sonde_solve(s, SONDE_MIN));
    assert_int_equal(int_value(s, x), 0);
}

static void a_name_finds_the_newest_living_variable(void **state)
{
    sonde *s = *state;
    sonde_term older = sonde_int_var(s, "x");
    assert_ok(sonde_push(s));
    sonde_term newer = sonde_bool_var(s, "x");
    assert_int_equal(sonde_find(s, "x"), newer);
    assert_sat(sonde_solve(s, SONDE_MIN));
    assert_string_equal(sonde_get_json(s, NULL), "{\"x\":false}");
    assert_string_equal(sonde_describe(s, NULL), "{\"x\":{\"type\":\"bool\"}}");
    assert_ok(sonde_pop(s));
    sonde_real_var(s, "y");
    assert_int_equal(sonde_find(s, "x"), older);
    assert_string_equal(sonde_describe(s, NULL),
                        "{\"x\":{\"type\":\"int\"},\"y\":{\"type\":\"real\"}}");
}

static void types_are_described_whole_and_in_parts(void **state)
{
    sonde *s = *state;
    assert_ok(sonde_parse(s, "record R { due: optional date }\n"
                             "m: map(0..1) of enum { a, b } to list(1) of decimal(2)\nr: R"));
    assert_string_equal(sonde_describe(s, "m"),
                        "{\"type\":\"map\",\"keys\":{\"type\":\"enum\",\"labels\":[\"a\",\"b\"]},"
                        "\"of\":{\"type\":\"list\",\"of\":{\"type\":\"decimal\",\"places\":2}}}");
    assert_string_equal(sonde_describe(s, "r"),
                        "{\"type\":\"record\",\"members\":{\"due\":"
                        "{\"type\":\"optional\",\"of\":{\"type\":\"date\"}}}}");
    assert_string_equal(sonde_describe(s, "r.due"), "{\"type\":\"date\"}");
    assert_string_equal(sonde_describe(s, "length(m)"), "{\"type\":\"int\"}");
}

static int count_rows(sonde *s, sonde_term formula)
{
    int count = 0;
    assert_ok(sonde_assume(s, formula));
    if (sonde_prepare(s, SONDE_EVERY) == SONDE_SAT)
        while (sonde_next(s) == SONDE_SAT)
            count++;
    assert_null(sonde_error(s));
    return count;
}

static void a_test_of_a_division_by_zero_is_false(void **state)
{
    sonde *s = *state;
    sonde_term n = int_between(s, "n", 0, 2);
    sonde_term zero = sonde_int(s, 0);
    sonde_term six = sonde_int(s, 6);
    sonde_term share = sonde_int_div(s, six, n);
    assert_int_equal(count_rows(s, sonde_eq(s, share, six)), 1);
    assert_int_equal(count_rows(s, sonde_ne(s, share, six)), 1);
    assert_int_equal(count_rows(s, sonde_not(s, sonde_eq(s, share, six))), 2);
    assert_int_equal(count_rows(s, sonde_eq(s, share, share)), 2);
    assert_int_equal(count_rows(s, sonde_eq(s, sonde_mul(s, zero, share), zero)), 2);
    assert_int_equal(count_rows(s, sonde_ge(s, sonde_mod(s, n, zero), zero)), 0);
    assert_int_equal(count_rows(s, sonde_ge(s, sonde_div(s, six, n), zero)), 2);
    sonde_term guarded = sonde_ite(s, sonde_eq(s, n, zero), six, share);
    assert_int_equal(count_rows(s, sonde_eq(s, guarded, six)), 2);
}

static void a_test_of_an_absent_value_is_false(void **state)
{
    sonde *s = *state;
    assert_ok(sonde_parse(s, "x: optional int in 1..2  words: list(0..1) of string in {'a'}"));
    sonde_term x = sonde_find(s, "x");
    assert_int_equal(count_rows(s, sonde_lt(s, x, sonde_int(s, 2))), 2);
    assert_int_equal(count_rows(s, sonde_not(s, sonde_lt(s, x, sonde_int(s, 2)))), 4);
    assert_int_equal(count_rows(s, sonde_eq(s, sonde_find(s, "present(x)"), sonde_bool(s, 0))), 2);
    assert_int_equal(count_rows(s, sonde_matches(s, sonde_find(s, "words[0]"), "a*")), 3);
}

static void an_objective_is_met_where_it_has_a_value(void **state)
{
    sonde *s = *state;
    const char *value;
    assert_ok(sonde_parse(s, "x: optional int in 3..9"));
    assert_sat(sonde_bound(s, sonde_find(s, "x"), SONDE_MIN));
    assert_ok(sonde_get_optimum(s, 0, NULL, &value));
    assert_string_equal(value, "3");
    assert_ok(sonde_minimize(s, sonde_find(s, "x")));
    assert_ok(sonde_parse(s, "y: optional int in 5..9  minimize y"));
    assert_sat(sonde_solve(s, SONDE_ANY));
    assert_string_equal(sonde_get_json(s, NULL), "{\"x\":3,\"y\":5}");
    assert_ok(sonde_get_optimum(s, 1, NULL, &value));
    assert_string_equal(value, "5");
    assert_int_equal(sonde_get_optimum(s, 2, NULL, NULL), SONDE_ERROR);
}

static void a_missing_value_is_no_optimum_of_a_box(void **state)
{
    sonde *s = *state;
    assert_ok(sonde_parse(s, "x, y: optional int in 3..5  require x == none or y == none "
                             "minimize x  minimize y + 1  maximize -x"));
    assert_ok(sonde_set_option(s, "priority", "box"));
    assert_sat(sonde_solve(s, SONDE_ANY));
    assert_string_equal(sonde_get_json(s, NULL), "{\"x\":3,\"y\":null}");
    assert_optimum(s, 0, SONDE_ATTAINED, "3");
    assert_optimum(s, 1, SONDE_ATTAINED, "4");
    assert_optimum(s, 2, SONDE_ATTAINED, "-3");
}

static void a_missing_value_is_the_worst_on_a_front(void **state)
{
    static const char *const front[] = {"{\"n\":2,\"gain\":1}", "{\"n\":0,\"gain\":2}"};
    sonde *s = *state;
    assert_ok(sonde_parse(s, "n, gain: int in 0..2  require gain == 2 implies n == 0"));
    assert_ok(sonde_minimize(s, sonde_int_div(s, sonde_int(s, 6), sonde_find(s, "n"))));
    assert_ok(sonde_maximize(s, sonde_find(s, "gain")));
    assert_ok(sonde_set_option(s, "priority", "pareto"));
    for (size_t i = 0; i < 2; i++) {
        assert_sat(sonde_solve(s, SONDE_ANY));
        assert_string_equal(sonde_get_json(s, NULL), front[i]);
    }
    assert_int_equal(sonde_solve(s, SONDE_ANY), SONDE_END);

    assert_ok(sonde_assert(s, sonde_lt(s, sonde_find(s, "gain"), sonde_int(s, 2))));
    assert_sat(sonde_solve(s, SONDE_ANY));
    assert_int_equal(sonde_solve(s, SONDE_ANY), SONDE_END);
}

static void an_objective_without_a_value_has_no_optimum(void **state)
{
    sonde *s = *state;
    const char *value = "";
    assert_ok(sonde_parse(s, "x: optional int in 3..9  require x == none  minimize x"));
    assert_sat(sonde_solve(s, SONDE_ANY));
    assert_ok(sonde_get_optimum(s, 0, NULL, &value));
    assert_null(value);
    assert_int_equal(sonde_bound(s, sonde_find(s, "x"), SONDE_MIN), SONDE_UNSAT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(each_choice_gives_its_values),
        context_test(builders_mean_what_they_say),
        context_test(assumptions_last_for_one_search_and_give_a_core),
        context_test(a_pop_forgets_what_its_scope_stated),
        context_test(optima_are_attained_strict_or_unbounded),
        context_test(a_pareto_front_is_walked_to_its_end),
        context_test(parsed_values_come_in_their_own_form),
        context_test(selected_variables_go_first_for_one_search),
        context_test(a_name_finds_the_newest_living_variable),
        context_test(types_are_described_whole_and_in_parts),
        context_test(a_test_of_a_division_by_zero_is_false),
        context_test(an_objective_without_a_value_has_no_optimum),
        context_test(a_test_of_an_absent_value_is_false),
        context_test(an_objective_is_met_where_it_has_a_value),
        context_test(a_missing_value_is_no_optimum_of_a_box),
        context_test(a_missing_value_is_the_worst_on_a_front),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

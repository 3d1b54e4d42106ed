/* The C API, as a caller sees it. */
#include "sonde.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static int open_context(void **state)
{
    *state = sonde_new(NULL);
    return *state ? 0 : -1;
}

static int close_context(void **state)
{
    sonde_free(*state);
    return 0;
}

#define context_test(function)                                                                     \
    cmocka_unit_test_setup_teardown(function, open_context, close_context)
#define assert_ok(call) assert_int_equal(call, SONDE_OK)
#define assert_sat(call) assert_int_equal(call, SONDE_SAT)

static int64_t int_value(sonde *s, sonde_term t)
{
    int64_t value = 0;
    assert_ok(sonde_get_int64(s, t, &value));
    return value;
}

static void assert_error(sonde *s, const char *part)
{
    const char *message = sonde_error(s);
    if (!message || !strstr(message, part))
        fail_msg("expected an error with '%s', found '%s'", part, message ? message : "none");
}

static sonde_term int_between(sonde *s, const char *name, int64_t low, int64_t high)
{
    sonde_term x = sonde_int_var(s, name);
    assert_ok(sonde_assert(
        s, sonde_and(s, sonde_le(s, sonde_int(s, low), x), sonde_le(s, x, sonde_int(s, high)))));
    return x;
}

static void state_sum(sonde *s, int64_t total, sonde_term *x, sonde_term *y)
{
    *x = int_between(s, "x", 0, 1000);
    *y = int_between(s, "y", 0, 1000);
    assert_ok(sonde_assert(s, sonde_eq(s, sonde_add(s, *x, *y), sonde_int(s, total))));
}

/* No solution, and no quick way to see it. */
static void state_pigeons(sonde *s)
{
    enum { HOLES = 14 };
    sonde_term sits[HOLES + 1][HOLES];
    for (int i = 0; i <= HOLES; i++) {
        for (int j = 0; j < HOLES; j++) {
            sits[i][j] = sonde_bool_var(s, "sits");
            for (int k = 0; k < i; k++)
                sonde_assert(s, sonde_not(s, sonde_and(s, sits[i][j], sits[k][j])));
        }
        sonde_assert(s, sonde_any(s, sits[i], HOLES));
    }
}

/* ---- Solving ---- */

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

/* ---- Machines ---- */

static const char echo[] = "machine Echo {\n"
                           "  var last: int = 0\n"
                           "  input say(n: int in 0..9)\n"
                           "  output reply(m: int)\n"
                           "  initial idle\n"
                           "  hear: idle -> busy on say(n) when n > 2 do last = n\n"
                           "  answer: busy -> idle on reply(m) when m == 2 * last\n"
                           "}\n";

static void a_machine_is_stepped_beside_a_system(void **state)
{
    sonde *s = *state;
    assert_int_equal(sonde_machine_silence(s), SONDE_ERROR);
    assert_ok(sonde_machine_load(s, echo, NULL));
    assert_string_equal(
        sonde_machine_fireable(s),
        "[{\"transition\":\"Echo.hear\",\"gate\":\"say\",\"direction\":\"input\"}]");
    const char *parameters = NULL;
    assert_int_equal(sonde_machine_choose(s, "answer", SONDE_ANY, &parameters), SONDE_UNSAT);
    assert_sat(sonde_machine_choose(s, "hear", SONDE_MIN, &parameters));
    assert_string_equal(parameters, "{\"n\":3}");
    assert_ok(sonde_machine_step(s, "say", parameters));
    assert_string_equal(sonde_machine_states(s), "[{\"Echo\":\"busy\",\"Echo.last\":3}]");
    assert_int_equal(sonde_machine_silence(s), SONDE_REJECTED);
    assert_int_equal(sonde_machine_step(s, "reply", "{\"m\": 7}"), SONDE_REJECTED);
    assert_int_equal(sonde_machine_step(s, "reply", "{\"m\": \"six\"}"), SONDE_ERROR);
    assert_int_equal(sonde_machine_step(s, "shout", NULL), SONDE_ERROR);
    assert_int_equal(sonde_machine_load(s, "machine", NULL), SONDE_ERROR);
    assert_ok(sonde_machine_step(s, "reply", "{\"m\": 6}"));
    assert_ok(sonde_machine_back(s));
    assert_ok(sonde_machine_back(s));
    assert_int_equal(sonde_machine_back(s), SONDE_END);
    assert_ok(sonde_machine_silence(s));
}

/* ---- Misuse and limits ---- */

static void bad_handles_are_refused(void **state)
{
    sonde *s = *state;
    sonde *other = sonde_new(NULL);
    sonde_term foreign = sonde_bool_var(other, "b");
    sonde_term before_reset = sonde_bool_var(s, "b");
    sonde_reset(s);
    sonde_term outer = sonde_bool_var(s, "b");
    sonde_push(s);
    sonde_term popped = sonde_bool_var(s, "c");
    sonde_pop(s);
    sonde_push(s);
    sonde_term inner = sonde_bool_var(s, "d");
    sonde_push(s);
    const sonde_term bad[] = {foreign, before_reset, popped, inner + 1000, UINT64_MAX, 2};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        assert_int_equal(sonde_assert(s, bad[i]), SONDE_ERROR);
        assert_error(s, "died at a pop or a reset, or belongs to another context");
    }
    assert_ok(sonde_assert(s, sonde_and(s, outer, inner)));
    assert_sat(sonde_solve(s, SONDE_ANY));
    sonde_free(other);
}

static void an_error_travels_to_the_search(void **state)
{
    sonde *s = *state;
    sonde_term x = sonde_int_var(s, "x");
    sonde_assert(s, sonde_not(s, sonde_eq(s, sonde_add(s, x, sonde_string(s, "a")), x)));
    assert_int_equal(sonde_solve(s, SONDE_MIN), SONDE_ERROR);
    assert_error(s, "expected a term of sort Int or Real, found \"a\" of sort String");
    assert_sat(sonde_solve(s, SONDE_ANY));
    assert_null(sonde_error(s));
}

static void calls_in_the_wrong_state_change_nothing(void **state)
{
    sonde *s = *state;
    sonde_term x = int_between(s, "x", 1, 5);
    int64_t value;
    const sonde_term *core;
    size_t count;
    assert_int_equal(sonde_get_int64(s, x, &value), SONDE_ERROR);
    assert_int_equal(sonde_pop(s), SONDE_ERROR);
    assert_int_equal(sonde_solve(s, (sonde_choice)99), SONDE_ERROR);
    assert_int_equal(sonde_set_option(s, "timeout", "-1"), SONDE_ERROR);
    assert_int_equal(sonde_set_option(s, "colour", "1"), SONDE_ERROR);
    assert_int_equal(sonde_int_var(s, NULL), SONDE_NO_TERM);
    assert_int_equal(sonde_real(s, 1, 0), SONDE_NO_TERM);
    assert_int_equal(sonde_string(s, "\xff"), SONDE_NO_TERM);
    assert_int_equal(sonde_matches(s, sonde_string(s, ""), "a("), SONDE_NO_TERM);
    assert_int_equal(sonde_parse(s, "y: int\nrequire y > z"), SONDE_ERROR);
    assert_error(s, "line 2 column 13");
    assert_sat(sonde_solve(s, SONDE_MIN));
    assert_int_equal(sonde_get_core(s, &core, &count), SONDE_ERROR);
    assert_int_equal(sonde_get_int64(s, x, NULL), SONDE_ERROR);
    assert_string_equal(sonde_get_json(s, NULL), "{\"x\":1}");
    sonde_assert(s, sonde_bool(s, 1));
    assert_int_equal(sonde_get_int64(s, x, &value), SONDE_ERROR);
}

static void a_null_context_fails_every_call(void **state)
{
    (void)state;
    assert_int_equal(sonde_assert(NULL, sonde_not(NULL, sonde_bool(NULL, 1))), SONDE_ERROR);
    assert_int_equal(sonde_solve(NULL, SONDE_ANY), SONDE_ERROR);
    assert_null(sonde_get_json(NULL, NULL));
    assert_non_null(sonde_error(NULL));
    sonde_interrupt(NULL);
    sonde_reset(NULL);
    sonde_free(NULL);
}

static void limits_give_unknown_and_leave_the_context_usable(void **state)
{
    sonde *s = *state;
    sonde_push(s);
    state_pigeons(s);
    sonde_interrupt(s);
    assert_int_equal(sonde_solve(s, SONDE_ANY), SONDE_UNKNOWN);
    assert_error(s, "interrupted");
    sonde_set_option(s, "timeout", "0.01");
    assert_int_equal(sonde_solve(s, SONDE_ANY), SONDE_UNKNOWN);
    assert_error(s, "timeout");
    sonde_set_option(s, "timeout", "0");
    sonde_set_option(s, "work", "100000");
    for (sonde_choice choice = SONDE_ANY; choice <= SONDE_INVALID; choice++) {
        assert_int_equal(choice < SONDE_SPREAD ? sonde_solve(s, choice) : sonde_prepare(s, choice),
                         SONDE_UNKNOWN);
        assert_error(s, "work limit");
    }
    sonde_pop(s);
    assert_sat(sonde_solve(s, SONDE_MIN));
}

/* ---- Memory ---- */

typedef struct {
    size_t held, calls, failing_call;
} ledger;

static void *allocate(void *user, void *block, size_t old_size, size_t new_size)
{
    ledger *l = user;
    if (new_size > 0 && ++l->calls == l->failing_call)
        return NULL;
    l->held += new_size - old_size;
    if (new_size > 0)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

static void resets_take_flat_memory(void **state)
{
    (void)state;
    ledger l = {0};
    sonde *s = sonde_new(&(sonde_config){.allocate = allocate, .user = &l});
    size_t held = 0;
    for (int round = 0; round < 2000; round++) {
        sonde_term x, y;
        sonde_reset(s);
        state_sum(s, round % 1000, &x, &y);
        assert_sat(sonde_solve(s, (sonde_choice)(round % 4)));
        assert_ok(sonde_parse(s, "z: int in 1..3 prefer z > 1"));
        if (round == 999)
            held = l.held;
    }
    assert_true(l.held <= held);
    sonde_free(s);
    assert_int_equal(l.held, 0);
}

/* False if a call failed. */
static int use_every_part(sonde *s)
{
    sonde_term x = sonde_int_var(s, "x");
    sonde_assert(s, sonde_gt(s, sonde_mul(s, x, sonde_number(s, "100000000000000000000")), x));
    sonde_push(s);
    sonde_parse(s, "(declare-fun f (Int) Int)(assert (< (f x) x 9))(maximize x)");
    if (sonde_solve(s, SONDE_ANY) != SONDE_SAT || sonde_pop(s) != SONDE_OK)
        return 0;
    sonde_parse(s, "w: string matches /a+b/");
    return sonde_solve(s, SONDE_MIN) == SONDE_SAT && sonde_get_json(s, NULL) &&
           sonde_solve(s, SONDE_RANDOM) == SONDE_SAT &&
           sonde_machine_load(s, echo, NULL) == SONDE_OK &&
           sonde_machine_step(s, "say", "{\"n\":4}") == SONDE_OK;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    for (size_t failing = 1;; failing += 1 + failing / 200) {
        ledger l = {.failing_call = failing};
        sonde *s = sonde_new(&(sonde_config){.allocate = allocate, .user = &l});
        if (!use_every_part(s) && s) {
            assert_error(s, "memory");
            sonde_reset(s);
            assert_true(use_every_part(s));
        }
        sonde_free(s);
        assert_int_equal(l.held, 0);
        if (l.calls < failing)
            break;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(each_choice_gives_its_values),
        context_test(builders_mean_what_they_say),
        context_test(random_rows_differ_across_resets_and_repeat_by_seed),
        context_test(a_prepared_sampler_follows_the_scope),
        context_test(assumptions_last_for_one_search_and_give_a_core),
        context_test(a_pop_forgets_what_its_scope_stated),
        context_test(optima_are_attained_strict_or_unbounded),
        context_test(a_pareto_front_is_walked_to_its_end),
        context_test(parsed_values_come_in_their_own_form),
        context_test(boundary_and_invalid_rows_have_reasons),
        context_test(a_machine_is_stepped_beside_a_system),
        context_test(bad_handles_are_refused),
        context_test(an_error_travels_to_the_search),
        context_test(calls_in_the_wrong_state_change_nothing),
        context_test(a_null_context_fails_every_call),
        context_test(limits_give_unknown_and_leave_the_context_usable),
        context_test(resets_take_flat_memory),
        context_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

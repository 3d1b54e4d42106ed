/* Stepping a machine. */
#include "tests/api/support.h"

static void a_machine_is_stepped_beside_a_system(void **state)
{
    sonde *s = *state;
    assert_int_equal(sonde_machine_silence(s), SONDE_ERROR);
    load_echo(s);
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
    assert_string_equal(sonde_machine_expected(s), "reply(6)");
    assert_int_equal(sonde_machine_step(s, "reply", "{\"m\": \"six\"}"), SONDE_ERROR);
    assert_int_equal(sonde_machine_step(s, "shout", NULL), SONDE_ERROR);
    assert_int_equal(sonde_machine_load(s, "machine", NULL), SONDE_ERROR);
    assert_ok(sonde_machine_step(s, "reply", "{\"m\": 6}"));
    assert_ok(sonde_machine_back(s));
    assert_ok(sonde_machine_back(s));
    assert_int_equal(sonde_machine_back(s), SONDE_END);
    assert_ok(sonde_machine_silence(s));
}

static void a_machine_describes_its_types(void **state)
{
    sonde *s = *state;
    load_echo(s);
    assert_string_equal(
        sonde_machine_describe(s),
        "{\"state\":{\"Echo\":{\"type\":\"enum\",\"labels\":[\"idle\",\"busy\"]},"
        "\"Echo.last\":{\"type\":\"int\"}},\"gates\":{"
        "\"say\":{\"direction\":\"input\",\"parameters\":{\"n\":{\"type\":\"int\"}}},"
        "\"reply\":{\"direction\":\"output\",\"parameters\":{\"m\":{\"type\":\"int\"}}}},"
        "\"transitions\":{\"Echo.hear\":\"say\",\"Echo.answer\":\"reply\"}}");
}

static void a_step_past_a_bound_is_unknown_and_changes_nothing(void **state)
{
    sonde *s = *state;
    assert_ok(sonde_machine_load(s,
                                 "machine M { var xs: list(0..1) of int = []"
                                 "  input add(ys: list(0..1) of int)  output done  initial s"
                                 "  put: s -> s on add(ys) do xs = xs + ys }",
                                 NULL));
    assert_int_equal(sonde_machine_step(s, "add", "{\"ys\": [1, 2]}"), SONDE_UNKNOWN);
    assert_ok(sonde_machine_step(s, "add", "{\"ys\": [1]}"));
    assert_int_equal(sonde_machine_step(s, "add", "{\"ys\": [2]}"), SONDE_UNKNOWN);
    assert_non_null(strstr(sonde_error(s), "M.xs"));
    assert_string_equal(sonde_machine_states(s), "[{\"M\":\"s\",\"M.xs\":[1]}]");
    assert_int_equal(sonde_machine_step(s, "done", NULL), SONDE_REJECTED);
}

static void a_model_with_no_run_is_not_loaded(void **state)
{
    const char *stuck = "machine M { input go(n: int in 0..5)  initial s"
                        "  t: s -> s on go(n) when n > 5 }";
    assert_int_equal(sonde_machine_load(*state, stuck, NULL), SONDE_ERROR);
    assert_non_null(strstr(sonde_error(*state), "no run"));
}

static void choices_reach_the_edges_of_a_hole_in_the_reals(void **state)
{
    static const char *const edges[] = {"{\"t\":0}", "{\"t\":1.75}", "{\"t\":5.25}", "{\"t\":9}"};
    sonde *s = *state;
    assert_ok(sonde_set_option(s, "epsilon", "0.25"));
    assert_ok(sonde_machine_load(s,
                                 "machine M { input heat(t: real in 0..9)  initial s"
                                 "  warm: s -> s on heat(t) when t < 2 or t > 5 }",
                                 NULL));
    unsigned seen = 0;
    for (int draw = 0; draw < 100; draw++) {
        const char *parameters = NULL;
        assert_sat(sonde_machine_choose(s, "warm", SONDE_BOUNDARY, &parameters));
        unsigned i = 0;
        while (i < 4 && strcmp(parameters, edges[i]) != 0)
            i++;
        seen |= 1U << i;
    }
    assert_int_equal(seen, 0xf);
}

static void choices_take_missing_ends_from_the_range(void **state)
{
    sonde *s = *state;
    assert_ok(sonde_set_option(s, "range", "-5..70"));
    assert_ok(
        sonde_machine_load(s, "machine M { input go(n: int) initial s t: s -> s on go }", NULL));
    const char *parameters = NULL;
    assert_sat(sonde_machine_choose(s, "t", SONDE_MAX, &parameters));
    assert_string_equal(parameters, "{\"n\":70}");
}

static void loading_warns_of_a_misspelt_location(void **state)
{
    sonde *s = *state;
    assert_ok(sonde_machine_load(s, "machine M { initial idle a: idle -> idle\n b: idle -> idel }",
                                 NULL));
    assert_string_equal(sonde_get_warnings(s),
                        "line 2: the location 'idel' is never left; did you mean 'idle'?");
    load_echo(s);
    assert_string_equal(sonde_get_warnings(s), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(a_machine_is_stepped_beside_a_system),
        context_test(a_machine_describes_its_types),
        context_test(a_step_past_a_bound_is_unknown_and_changes_nothing),
        context_test(a_model_with_no_run_is_not_loaded),
        context_test(loading_warns_of_a_misspelt_location),
        context_test(choices_reach_the_edges_of_a_hole_in_the_reals),
        context_test(choices_take_missing_ends_from_the_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(a_machine_is_stepped_beside_a_system),
        context_test(a_machine_describes_its_types),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

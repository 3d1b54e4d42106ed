/* How errors and limits are reported. */
#include "tests/api/support.h"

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

static void an_error_has_a_cause_and_a_place(void **state)
{
    static const struct {
        const char *source;
        sonde_cause cause;
        size_t line, column;
    } cases[] = {
        {"y: int\nrequire y > z", SONDE_BAD_INPUT, 2, 13},
        {"y: int\n# \xc3\xa9\xe9", SONDE_BAD_INPUT, 2, 4},
        {"(declare-const b\n(_ FloatingPoint 8 24))", SONDE_UNSUPPORTED, 2, 4},
    };
    sonde *s = *state;
    assert_cause(s, SONDE_NO_CAUSE);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        size_t line, column;
        assert_int_equal(sonde_parse(s, cases[i].source), SONDE_ERROR);
        assert_int_equal(sonde_error_cause(s, &line, &column), cases[i].cause);
        assert_int_equal(line, cases[i].line);
        assert_int_equal(column, cases[i].column);
    }
}

static void a_statement_that_met_a_limit_makes_the_search_unknown(void **state)
{
    sonde *s = *state;
    assert_ok(sonde_set_option(s, "work", "1"));
    assert_int_equal(sonde_parse(s, "xs: list(100) of int  require distinct(xs)"), SONDE_ERROR);
    assert_int_equal(sonde_solve(s, SONDE_ANY), SONDE_UNKNOWN);
    assert_error(s, "work limit");
}

static void limits_give_unknown_and_leave_the_context_usable(void **state)
{
    sonde *s = *state;
    sonde_push(s);
    state_pigeons(s);
    sonde_interrupt(s);
    assert_int_equal(sonde_solve(s, SONDE_ANY), SONDE_UNKNOWN);
    assert_error(s, "interrupted");
    assert_cause(s, SONDE_INTERRUPTED);
    sonde_set_option(s, "timeout", "0.01");
    assert_int_equal(sonde_solve(s, SONDE_ANY), SONDE_UNKNOWN);
    assert_error(s, "timeout");
    sonde_set_option(s, "timeout", "0");
    sonde_set_option(s, "work", "100000");
    for (sonde_choice choice = SONDE_ANY; choice <= SONDE_EVERY; choice++) {
        assert_int_equal(choice < SONDE_SPREAD ? sonde_solve(s, choice) : sonde_prepare(s, choice),
                         SONDE_UNKNOWN);
        assert_error(s, "work limit");
        assert_cause(s, SONDE_LIMIT);
    }
    sonde_pop(s);
    assert_sat(sonde_solve(s, SONDE_MIN));
}

static int go_on_once(void *questions)
{
    return ++*(int *)questions < 2;
}

static void a_watcher_interrupts_one_search(void **state)
{
    sonde *s = *state;
    int questions = 0;
    assert_ok(sonde_set_watcher(s, go_on_once, &questions));
    assert_ok(sonde_push(s));
    state_pigeons(s);
    assert_int_equal(sonde_solve(s, SONDE_ANY), SONDE_UNKNOWN);
    assert_cause(s, SONDE_INTERRUPTED);
    assert_int_equal(questions, 2);
    assert_true(sonde_work_done(s) > 0);
    assert_ok(sonde_set_watcher(s, NULL, NULL));
    assert_ok(sonde_pop(s));
    assert_sat(sonde_solve(s, SONDE_ANY));
}

static void *allocate(void *user, void *block, size_t old_size, size_t new_size)
{
    *(size_t *)user += new_size - old_size;
    if (new_size > 0)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

static void resets_take_flat_memory(void **state)
{
    (void)state;
    size_t held = 0;
    sonde *s = sonde_new(&(sonde_config){.allocate = allocate, .user = &held});
    size_t halfway = 0;
    for (int round = 0; round < 2000; round++) {
        sonde_term x, y;
        sonde_reset(s);
        state_sum(s, round % 1000, &x, &y);
        assert_sat(sonde_solve(s, (sonde_choice)(round % 4)));
        assert_ok(sonde_parse(s, "z: int in 1..3 prefer z > 1"));
        if (round == 999)
            halfway = held;
    }
    assert_true(held <= halfway);
    assert_int_equal(sonde_memory_used(s), held);
    sonde_free(s);
    assert_int_equal(held, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(an_error_travels_to_the_search),
        context_test(an_error_has_a_cause_and_a_place),
        context_test(a_statement_that_met_a_limit_makes_the_search_unknown),
        context_test(limits_give_unknown_and_leave_the_context_usable),
        context_test(a_watcher_interrupts_one_search),
        context_test(resets_take_flat_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tests/api/support.h"

static const char rules[] = "x, y: int in 0..100000  require y == x + 5";
static const char start[] = "{\"x\":70000,\"y\":70005}";

/* The user is the number of calls that are left. */
static int fails_from_1234(void *user, const char *row)
{
    int *left = user;
    if ((*left)-- == 0)
        return -1;
    return strtol(strchr(row, ':') + 1, NULL, 10) >= 1234;
}

static void a_row_shrinks_to_the_threshold_in_few_calls(void **state)
{
    const char *least;
    int left = 50;
    assert_ok(sonde_shrink(*state, rules, start, NULL, fails_from_1234, &left, &least));
    assert_string_equal(least, "{\"x\":1234,\"y\":1239}");
    assert_true(left >= 0);
}

static void the_contexts_own_problem_serves_too(void **state)
{
    const char *least;
    int left = 50;
    assert_ok(sonde_parse(*state, rules));
    assert_ok(sonde_shrink(*state, NULL, start, NULL, fails_from_1234, &left, &least));
    assert_string_equal(least, "{\"x\":1234,\"y\":1239}");
}

static void a_predicate_that_stops_gets_the_best_row_so_far(void **state)
{
    const char *least;
    int left = 1;
    assert_ok(sonde_shrink(*state, rules, start, NULL, fails_from_1234, &left, &least));
    assert_string_equal(least, start);
    assert_int_equal(left, -1);
}

static void a_row_that_passes_is_an_error(void **state)
{
    const char *least, *passing = "{\"x\":1,\"y\":6}";
    int left = 50;
    assert_int_equal(sonde_shrink(*state, rules, passing, NULL, fails_from_1234, &left, &least),
                     SONDE_ERROR);
    assert_error(*state, "does not fail");
    assert_null(least);
}

/* Fails the allocation of the number in `user`, and each later one. */
static void *allocate_so_often(void *user, void *block, size_t old_size, size_t new_size)
{
    int *left = user;
    (void)old_size;
    if (new_size > 0)
        return (*left)-- > 0 ? realloc(block, new_size) : NULL;
    free(block);
    return NULL;
}

static void a_lack_of_memory_anywhere_is_an_error(void **state)
{
    (void)state;
    sonde_status status = SONDE_ERROR;
    for (int allowed = 0; status != SONDE_OK; allowed += 1 + allowed / 4) {
        int blocks = allowed, calls = 50;
        const char *least;
        sonde *s = sonde_new(&(sonde_config){.allocate = allocate_so_often, .user = &blocks});
        status = sonde_shrink(s, rules, start, NULL, fails_from_1234, &calls, &least);
        assert_true(status == SONDE_OK || (status == SONDE_ERROR && blocks < 0));
        sonde_free(s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(a_row_shrinks_to_the_threshold_in_few_calls),
        context_test(the_contexts_own_problem_serves_too),
        context_test(a_predicate_that_stops_gets_the_best_row_so_far),
        context_test(a_row_that_passes_is_an_error),
        cmocka_unit_test(a_lack_of_memory_anywhere_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

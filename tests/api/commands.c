/* Commands that run in the library, and copies of a context. */
#include "tests/api/support.h"

static const char FORM[] = "age: int in 18..65\n"
                           "tags: list(1..2) of int in 0..9\n";

static const char TILL[] = "machine Till {\n"
                           "  var credit: int = 0\n"
                           "  input coin(value: int in 1..20)\n"
                           "  output sold(change: int)\n"
                           "  initial idle\n"
                           "  pay: idle -> paid on coin(v) when v >= 5 do credit = v\n"
                           "  sell: paid -> idle on sold(c) when c == credit - 5 do credit = 0\n"
                           "}\n";

enum { OUTPUT_SIZE = 32768 };

#define FLAGS(...) ((const char *[]){__VA_ARGS__, NULL})

/* Returns how the command has ended. */
static sonde_status read_lines(sonde *s, char *output)
{
    size_t length = 0;
    const char *line;
    sonde_status status;
    *output = 0;
    while ((status = sonde_next_line(s, &line, NULL)) == SONDE_OK) {
        length += (size_t)snprintf(output + length, OUTPUT_SIZE - length, "%s\n", line);
        assert_true(length < OUTPUT_SIZE);
    }
    assert_null(line);
    return status;
}

static void assert_has(const char *whole, const char *part)
{
    if (!whole || !strstr(whole, part))
        fail_msg("expected '%s' in '%s'", part, whole ? whole : "nothing");
}

static void check_judges_rows_by_parsed_and_built_constraints(void **state)
{
    sonde *s = *state;
    char output[OUTPUT_SIZE];
    sonde_parse(s, FORM);
    sonde_assert_named(s, sonde_ne(s, sonde_find(s, "age"), sonde_find(s, "tags[0]")), "apart");
    sonde_assert_named(s, sonde_ne(s, sonde_find(s, "age"), sonde_int(s, 40)), "not forty");
    assert_ok(sonde_run(s, "check", NULL, "age,tags\n30,[1]\n40,\"[1,2,3,4]\"\n", NULL));
    assert_int_equal(read_lines(s, output), SONDE_REJECTED);
    assert_string_equal(output, "{\"age\":40,\"tags\":[1,2,3,4],"
                                "\"sonde\":{\"row\":2,\"breaks\":[\"tags\",\"not forty\"]}}\n");
    assert_string_equal(sonde_get_notes(s), "2 rows checked, 1 bad");
    assert_string_equal(sonde_get_totals(s), "{\"rows\":2,\"bad\":1,\"undecided\":0}");
}

static const char *next_piece(void *user)
{
    const char ***pieces = user;
    return *(*pieces)++;
}

static void fill_reads_streamed_rows_only_as_it_needs_them(void **state)
{
    sonde *s = *state;
    char output[OUTPUT_SIZE];
    const char *pieces[] = {"{\"x\":", "", "1}\n", "{\"x\":-1}\n{\"y\":6}\n", NULL};
    const char **next = pieces, *line;
    assert_ok(sonde_run(s, "fill", "x, y: int in 0..9 require y == 2 * x", NULL, NULL));
    assert_ok(sonde_stream_data(s, next_piece, &next));
    assert_int_equal(sonde_stream_data(s, next_piece, &next), SONDE_ERROR);
    assert_ok(sonde_next_line(s, &line, NULL));
    assert_string_equal(line, "{\"x\":1,\"y\":2}");
    assert_ptr_equal(next, pieces + 3);
    assert_int_equal(read_lines(s, output), SONDE_REJECTED);
    assert_string_equal(output, "{\"x\":3,\"y\":6}\n");
    assert_has(sonde_get_notes(s), "<data>:2: row 2 cannot be completed: x = -1");
    assert_string_equal(sonde_get_totals(s),
                        "{\"rows\":3,\"written\":2,\"bad\":1,\"undecided\":0}");
}

static void a_suite_is_generated_replayed_and_scored(void **state)
{
    sonde *s = *state;
    char suite[OUTPUT_SIZE], output[OUTPUT_SIZE];
    assert_ok(sonde_run(s, "tests", TILL, NULL, FLAGS("cover=boundary", "format=csv")));
    assert_int_equal(read_lines(s, suite), SONDE_END);
    assert_ok(sonde_run(s, "simulate", TILL, suite, NULL));
    assert_int_equal(read_lines(s, output), SONDE_END);
    assert_has(output, "\"verdict\":\"allowed\"");
    assert_ok(sonde_run(s, "mutate", TILL, suite, NULL));
    assert_int_equal(read_lines(s, output), SONDE_END);
    assert_has(sonde_get_notes(s), "the suite exposes");
}

static void a_script_replies_and_leaves_the_context_as_it_was(void **state)
{
    sonde *s = *state;
    char output[OUTPUT_SIZE];
    assert_ok(sonde_run(s, "solve",
                        "(set-option :memory_max_size 1) (declare-const x Int) (assert (< 2 x 4))"
                        "(check-sat) (get-value (x))",
                        NULL, NULL));
    assert_int_equal(read_lines(s, output), SONDE_END);
    assert_string_equal(output, "sat\n((x 3))\n");
    for (int i = 0; i < 50000; i++)
        assert_int_not_equal(sonde_int_var(s, "past a megabyte"), SONDE_NO_TERM);
}

static void a_script_that_meets_a_limit_says_which(void **state)
{
    sonde *s = *state;
    char output[OUTPUT_SIZE];
    assert_ok(sonde_set_option(s, "work", "20000"));
    assert_ok(sonde_run(s, "solve",
                        "(declare-const x Int) (declare-const y Int) (declare-const z Int)"
                        "(assert (= (+ (* x x x) (* y y y) (* z z z)) 33)) (check-sat)",
                        NULL, NULL));
    assert_int_equal(read_lines(s, output), SONDE_UNKNOWN);
    assert_cause(s, SONDE_LIMIT);
    assert_error(s, "work limit");
}

static void a_hard_bound_does_not_starve_the_easy_ones(void **state)
{
    sonde *s = *state;
    char output[OUTPUT_SIZE];
    assert_ok(sonde_set_option(s, "work", "22000000"));
    assert_ok(sonde_run(s, "bounds",
                        "gain: int  a: int in -100000000..100000000  r, s: decimal(4) in 0.7..1.5 "
                        "require abs(s - r) <= r / 10 and gain == round(a * s) - round(a * r)",
                        NULL, NULL));
    read_lines(s, output);
    assert_has(sonde_get_notes(s), "the min of gain is only the best so far");
    assert_has(output, "\"s\",\"min\":0.7000,\"max\":1.5000,");
    assert_null(strstr(sonde_get_notes(s), " of s "));
}

static void endless_rows_are_made_only_as_they_are_read(void **state)
{
    sonde *s = *state;
    const char *line;
    assert_ok(sonde_set_option(s, "work", "1000000"));
    assert_ok(sonde_run(s, "sample", FORM, NULL, FLAGS("n=1e15")));
    for (int i = 0; i < 3000; i++)
        assert_ok(sonde_next_line(s, &line, NULL));
}

static void options_are_the_defaults_of_flags(void **state)
{
    sonde *s = *state;
    char output[OUTPUT_SIZE];
    assert_ok(sonde_set_option(s, "range", "-7..7"));
    assert_ok(sonde_run(s, "max", "x: int", NULL, NULL));
    read_lines(s, output);
    assert_string_equal(output, "{\"x\":7}\n");
    assert_ok(sonde_run(s, "max", "x: int", NULL, FLAGS("range=0..3")));
    read_lines(s, output);
    assert_string_equal(output, "{\"x\":3}\n");
}

static void no_solution_comes_with_its_conflict(void **state)
{
    sonde *s = *state;
    char output[OUTPUT_SIZE];
    sonde_term x = sonde_int_var(s, "x");
    sonde_assert_named(s, sonde_gt(s, x, sonde_int(s, 5)), "large");
    sonde_assume(s, sonde_lt(s, x, sonde_int(s, 5)));
    assert_ok(sonde_run(s, "min", NULL, NULL, NULL));
    assert_int_equal(read_lines(s, output), SONDE_UNSAT);
    assert_has(sonde_get_notes(s), "cannot hold together:\n  large\n  (");
    assert_has(sonde_get_conflict(s), "large\n(");
    assert_ok(sonde_run(s, "sample", "p cnf 1 2\n1 0\n-1 0\n", NULL, NULL));
    assert_int_equal(read_lines(s, output), SONDE_UNSAT);
    assert_string_equal(sonde_get_conflict(s), "line 2\nline 3");
}

static void bad_data_fails_with_its_place_after_the_rows_before_it(void **state)
{
    sonde *s = *state;
    char output[OUTPUT_SIZE];
    size_t line;
    assert_ok(sonde_run(s, "check", "n: int in 0..9", "{\"n\": 12}\n{\"n\": }\n", NULL));
    assert_int_equal(read_lines(s, output), SONDE_ERROR);
    assert_has(output, "{\"n\":12,");
    assert_int_equal(sonde_error_cause(s, &line, NULL), SONDE_BAD_INPUT);
    assert_int_equal(line, 2);
    assert_error(s, "in the data");
}

static void wrong_commands_flags_and_texts_are_named(void **state)
{
    sonde *s = *state;
    char output[OUTPUT_SIZE];
    assert_int_equal(sonde_run(s, "smaple", FORM, NULL, NULL), SONDE_ERROR);
    assert_error(s, "no command 'smaple'");
    assert_int_equal(sonde_run(s, "min", FORM, NULL, FLAGS("unique")), SONDE_ERROR);
    assert_error(s, "no flag 'unique'");
    assert_int_equal(sonde_run(s, "min", FORM, NULL, FLAGS("timeout=1")), SONDE_ERROR);
    assert_error(s, "options of the context");
    assert_int_equal(sonde_run(s, "sample", FORM, NULL, FLAGS("n")), SONDE_ERROR);
    assert_error(s, "needs a value");
    assert_ok(sonde_run(s, "tests", NULL, NULL, NULL));
    assert_int_equal(read_lines(s, output), SONDE_ERROR);
    assert_error(s, "needs a text");
    assert_ok(sonde_run(s, "check", FORM, NULL, NULL));
    assert_int_equal(read_lines(s, output), SONDE_ERROR);
    assert_error(s, "too few operands");
}

static void a_refused_command_does_not_pass_as_the_one_before(void **state)
{
    sonde *s = *state;
    char output[OUTPUT_SIZE];
    assert_ok(sonde_run(s, "check", "n: int", "n\n1\n", NULL));
    assert_int_equal(read_lines(s, output), SONDE_END);
    sonde_run(s, "check", "n: int", "n\n\xeb\n", NULL);
    assert_int_equal(read_lines(s, output), SONDE_ERROR);
    assert_error(s, "the data in UTF-8");
    assert_ok(sonde_run(s, "solve", "(assert y) (check-sat)", NULL, NULL));
    assert_int_equal(read_lines(s, output), SONDE_ERROR);
    assert_error(s, "line 1 column 9");
}

static void rows_of_a_copy_outlast_the_original(void **state)
{
    (void)state;
    sonde *s = sonde_new(NULL);
    sonde_term x, y;
    sonde_push(s);
    state_sum(s, 2, &x, &y);
    sonde *copy = sonde_copy(s);
    assert_sat(sonde_prepare(copy, SONDE_EVERY));
    assert_sat(sonde_next(copy));
    sonde_free(s);
    int64_t total = int_value(copy, sonde_find(copy, "x"));
    while (sonde_next(copy) == SONDE_SAT)
        total += int_value(copy, sonde_find(copy, "x"));
    assert_int_equal(total, 0 + 1 + 2);
    assert_int_equal(sonde_pop(copy), SONDE_ERROR);
    sonde_free(copy);
}

static void a_copy_has_every_kind_of_statement_and_the_options(void **state)
{
    sonde *s = *state;
    sonde_term n = int_between(s, "n", 0, 9);
    sonde_parse(s, "(declare-sort U 0) (declare-const u U) (declare-const v U)"
                   "(declare-const m Int) (assert (> m n))");
    sonde_parse(s, "price: decimal(1) in 0..5  code: string  prefer price == 2");
    sonde_term u = sonde_find(s, "u"), v = sonde_find(s, "v");
    sonde_assert(s, sonde_ne(s, u, sonde_ite(s, sonde_gt(s, n, sonde_int(s, 3)), u, v)));
    sonde_assert(s, sonde_matches(s, sonde_find(s, "code"), "a|b{2}"));
    sonde_minimize(s, sonde_int_div(s, sonde_int(s, 6), n));
    sonde_prefer(s, sonde_eq(s, sonde_find(s, "code"), sonde_string(s, "a")), 1, "short");
    assert_ok(sonde_set_option(s, "range", "0..100000000000000000000000"));
    sonde *first = sonde_copy(s), *second = sonde_copy(first);
    sonde_free(first);
    assert_sat(sonde_solve(s, SONDE_MAX));
    assert_sat(sonde_solve(second, SONDE_MAX));
    assert_has(sonde_get_json(s, NULL),
               "\"m\":100000000000000000000000,\"price\":2.0,\"code\":\"a\"");
    assert_string_equal(sonde_get_json(second, NULL), sonde_get_json(s, NULL));
    assert_int_equal(int_value(s, n), 3);
    sonde_free(second);
}

static void a_copy_is_refused_after_a_statement_was_lost(void **state)
{
    sonde *s = *state;
    sonde_assert(s, sonde_int(s, 1));
    assert_null(sonde_copy(s));
    assert_error(s, "sort Bool");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(check_judges_rows_by_parsed_and_built_constraints),
        context_test(fill_reads_streamed_rows_only_as_it_needs_them),
        context_test(a_suite_is_generated_replayed_and_scored),
        context_test(a_script_replies_and_leaves_the_context_as_it_was),
        context_test(a_script_that_meets_a_limit_says_which),
        context_test(a_hard_bound_does_not_starve_the_easy_ones),
        context_test(endless_rows_are_made_only_as_they_are_read),
        context_test(options_are_the_defaults_of_flags),
        context_test(no_solution_comes_with_its_conflict),
        context_test(bad_data_fails_with_its_place_after_the_rows_before_it),
        context_test(wrong_commands_flags_and_texts_are_named),
        context_test(a_refused_command_does_not_pass_as_the_one_before),
        context_test(rows_of_a_copy_outlast_the_original),
        context_test(a_copy_has_every_kind_of_statement_and_the_options),
        context_test(a_copy_is_refused_after_a_statement_was_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

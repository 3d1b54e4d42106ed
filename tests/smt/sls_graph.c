/* The graph of the local search: which variables are defined, and what the inputs may be. */
#include "tests/smt/sls_support.h"

enum { DRAWS = 200, PATIENCE = 20000 };

/* With so many inputs, every draw is a solution as it stands. */
static void expect_defined(pool *p, const char *source, uint32_t inputs)
{
    sls_fixture *f = fixture_of(p, source, 1);
    if (!f->graph || f->graph->inputs.count != inputs)
        fail_msg("%s: not %u inputs", source, inputs);
    for (int i = 0; i < DRAWS; i++) {
        sls_draw_inputs(f->search, false);
        if (f->search->broken.count > 0 || !is_confirmed(f))
            fail_msg("%s: a draw is no solution", source);
    }
}

static void an_equation_defines_a_number(void **state)
{
    expect_defined(*state, "a, b: int in 0..999 total: int require total == a + b", 2);
    expect_defined(*state, "total: int a, b: int in 0..999 require a * b - total == 7", 2);
    expect_defined(*state, "a: real in 0..1 third: real require 3 * third == a", 1);
    expect_defined(*state, "a: int in 0..99 b, c: int require c == b * b and b == a + 1", 1);
}

static void an_equation_defines_a_string_or_a_truth(void **state)
{
    expect_defined(*state, "a: string matches /[a-z]{3}/ b: string require b == a + \"@\"", 1);
    expect_defined(*state, "x: int in 0..9 big: bool require big == (x > 4)", 1);
    expect_defined(*state, "x: int in 0..9 small: bool require small != (x > 4)", 1);
}

static void a_narrow_window_becomes_an_offset(void **state)
{
    const char *stay = "arrive: int in 0..99999 leave: int require 1 <= leave - arrive <= 28";
    expect_defined(*state, stay, 2);
    sls_fixture *f = fixture_of(*state, stay, 1);
    interval offsets = intervals_hull(sls_node_at(f->graph, 1)->reach);
    assert_true(interval_width(offsets) == 27);
}

static void a_guard_defines_a_variable_only_where_it_holds(void **state)
{
    const char *source = "on: bool x: int in 0..999999 require on or x == 0";
    expect_defined(*state, source, 2);
    sls_fixture *f = fixture_of(*state, source, 1);
    int free_rows = 0;
    for (int i = 0; i < DRAWS; i++) {
        sls_draw_inputs(f->search, false);
        free_rows += !num_is_zero(sls_number(f->search, f->graph->variables.items[1].node));
    }
    assert_in_range(free_rows, DRAWS / 3, 2 * DRAWS / 3);
}

static void the_idle_parts_of_lists_and_optional_values_are_defined(void **state)
{
    expect_defined(*state, "x: optional int in 5..999", 2);
    expect_defined(*state, "xs: list(0..4) of int in 5..999", 5);
}

static void a_fixed_variable_is_no_obstacle(void **state)
{
    expect_defined(*state, "k: int in 7..7 x: int in 0..99 y: int require y == k * x", 2);
    expect_defined(*state, "k: int in 0..0 x: int in 0..99 require k == 0 or x mod k == 1", 2);
    expect_defined(*state, "k: int in -2..-2 x: int in 0..99 require x div k <= 0", 2);
}

static void a_cycle_of_equations_leaves_one_as_a_constraint(void **state)
{
    static const char *const cycles[] = {
        "x, y, z: int in -999..999 require x == y + 1 and y == 2 * z and z == x - 6",
        "x, y: int in 0..999 require x == y * y and y == x mod 10 and x > 1",
        "x: int in -999..999 require x == x * x - 6",
        "p, q: bool x: int in 0..9 require p == (q and x > 3) and q == (p or x == 0)",
        "s, t: string matches /[ab]{0,4}/ require s == t + \"a\" and t + \"a\" == \"b\" + s[1..3]",
    };
    for (size_t i = 0; i < sizeof cycles / sizeof *cycles; i++) {
        sls_fixture *f = fixture_of(*state, cycles[i], 1);
        if (!f->graph || f->graph->needs.count == 0 || !is_solved(f, PATIENCE))
            fail_msg("%s", cycles[i]);
    }
}

static void a_definition_that_rounds_keeps_its_equation(void **state)
{
    sls_fixture *f = fixture_of(*state, "a: int in 0..999 b: int require 7 * b == 3 * a + 1", 1);
    for (int i = 0; i < DRAWS; i++) {
        sls_draw_inputs(f->search, false);
        assert_int_equal(f->search->broken.count == 0, is_confirmed(f));
    }
    assert_true(is_solved(f, PATIENCE));
}

static void rules_on_one_variable_become_its_domain(void **state)
{
    expect_defined(*state, "x: int require (3 < x < 9 or x == 1000) and x != 5", 1);
    expect_defined(*state, "x: real require 0 < 1000000000 * x < 1", 1);
    expect_defined(*state, "s: string(4..6) matches /[a-c]+/ require starts_with(s, \"ab\")", 1);
}

static void big_ends_outlive_the_terms(void **state)
{
    if (!num_can_be_big())
        skip();
    ((pool *)*state)->env->memory.separate_blocks = true; /* so that freed memory is spoilt */
    expect_defined(*state, "x: int in 1e30..1e40 y: int in -1e40..1e29 require y < x", 2);
}

static void expect_stride(pool *p, const char *source, int64_t step, int64_t residue)
{
    sls_fixture *f = fixture_of(p, source, 1);
    number_stride found = f->graph->inputs.items[0].stride;
    if (found.step != step || found.residue != residue)
        fail_msg("%s: the stride is %d, from %d", source, (int)found.step, (int)found.residue);
}

static void remainders_give_an_input_its_stride(void **state)
{
    expect_stride(*state, "x: int in 0..99999 require x mod 15 == 4", 15, 4);
    expect_stride(*state, "x: int in -99999..0 require (3 * x + 1) mod 7 == 0", 7, 2);
    expect_stride(*state, "x: int in 0..99999 require x mod 4 == 1 and x mod 6 == 3", 12, 9);
    expect_stride(*state, "x: int in 0..99999 require x mod 10 == 2 or x mod 10 == 7", 5, 2);
    expect_stride(*state, "t: int in 0..86399 require t div 60 mod 15 == 0 and t mod 60 == 0", 900,
                  0);
    expect_defined(*state, "x: int in 0..99999 require x mod 15 == 4", 1);
}

static void a_stride_loses_no_solution(void **state)
{
    expect_stride(*state, "x: int in 0..99999 require x mod 10 == 0 or x == 7", 1, 0);
    expect_stride(*state, "x: int in 0..99999 require x mod 10 != 0", 1, 0);
    expect_stride(*state, "x: int in 0..99999 require x * x mod 10 == 1 or x > 500", 1, 0);
}

static void a_bound_that_holds_for_each_length_gives_a_hull(void **state)
{
    const char *source = "xs: list(2..4) of int in 1..  require last(xs) <= 50 "
                         "require all(xs[i] < xs[i + 1] for i in 0..length(xs) - 2)";
    interval first = fixture_of(*state, source, 1)->graph->variables.items[1].hull;
    assert_true(interval_is_finite(first));
    assert_int_equal(first.high.top, 49);
}

static void what_plainly_cannot_hold_is_refused(void **state)
{
    assert_null(fixture_of(*state, "x: int in 0..9 require x > 9", 1)->graph);
    assert_null(fixture_of(*state, "x, y: int in 0..9 require x * y > 81", 1)->graph);
}

static void functions_are_refused(void **state)
{
    sls_fixture *f = empty_fixture(*state, 1);
    term x = term_var(f->terms, SORT_INT, "x");
    term g = term_var(f->terms, sort_function(f->terms, (sort[]){SORT_INT}, 1, SORT_INT), "g");
    vec_push(f->pool, &f->variables, x);
    vec_push(f->pool, &f->variables, g);
    vec_push(f->pool, &f->formulas, term_eq(f->terms, term_apply(f->terms, g, &x), x));
    compile_fixture(f);
    assert_null(f->graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(an_equation_defines_a_number),
        pool_test(an_equation_defines_a_string_or_a_truth),
        pool_test(a_narrow_window_becomes_an_offset),
        pool_test(a_guard_defines_a_variable_only_where_it_holds),
        pool_test(the_idle_parts_of_lists_and_optional_values_are_defined),
        pool_test(a_fixed_variable_is_no_obstacle),
        pool_test(a_cycle_of_equations_leaves_one_as_a_constraint),
        pool_test(a_definition_that_rounds_keeps_its_equation),
        pool_test(rules_on_one_variable_become_its_domain),
        pool_test(big_ends_outlive_the_terms),
        pool_test(remainders_give_an_input_its_stride),
        pool_test(a_stride_loses_no_solution),
        pool_test(a_bound_that_holds_for_each_length_gives_a_hull),
        pool_test(what_plainly_cannot_hold_is_refused),
        pool_test(functions_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

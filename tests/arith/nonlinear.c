/* Products that tangents alone cannot decide, through small scripts. */
#include "tests/script.h"

/* The commands may use x, y and z. */
static void expect(void **state, const char *sort_name, const char *commands, const char *replies)
{
    pool *p = pool_new(*state);
    text source = text_in(p);
    text_add(&source, "(set-option :produce-unsat-cores true)(set-option :rlimit 200000000)");
    for (const char *name = "xyz"; *name; name++)
        text_format(&source, "(declare-const %c %s)", *name, sort_name);
    text_add(&source, commands);
    text out = script_replies(p, text_string(&source));
    assert_string_equal(text_string(&out), replies);
    pool_free(p);
}

static void refuted(void **state, const char *sort_name, const char *formulas)
{
    text commands = text_in(*state);
    text_format(&commands, "(assert (and %s))(check-sat)", formulas);
    expect(state, sort_name, text_string(&commands), "unsat\n");
}

static void identities_hold_in_normal_form(void **state)
{
    refuted(
        state, "Int",
        "(distinct (* (+ x y) (+ x y) (+ x y)) (+ (* x x x) (* 3 x x y) (* 3 x y y) (* y y y)))");
    refuted(state, "Real", "(distinct (abs (* x y)) (* (abs x) (abs y)))");
}

static void equations_are_multiplied(void **state)
{
    refuted(state, "Int",
            "(= (* 2 y) (* x (+ x 1))) (= (- z x) 1) (distinct (* 2 (+ y z)) (* z (+ z 1)))");
    refuted(
        state, "Real",
        "(distinct y 0) (distinct z 0) (distinct (+ (/ x y) (/ x z)) (/ (* x (+ y z)) (* y z)))");
}

static void hidden_squares_are_not_negative(void **state)
{
    refuted(state, "Real", "(< (+ (* x x) (* y y)) (* 2 x y))");
    refuted(state, "Real", "(< (+ (* 4 x x) (* 9 y y)) (* 12 x y))");
    refuted(state, "Real", "(< (+ (* x x) (* y y) (* z z)) (+ (* x y) (* y z) (* x z)))");
    refuted(state, "Real", "(> x 0) (< (+ x (/ 1 x)) 2)");
}

static void products_keep_an_order(void **state)
{
    refuted(state, "Real", "(< x y) (>= (* x x x) (* y y y))");
    refuted(state, "Real", "(> y 0) (>= x (* 3 y)) (< (* x x) (* 8 y y))");
    refuted(state, "Int", "(< 0 x y) (= (* x x x x) (* y y y y))");
}

static void division_by_a_variable_has_its_laws(void **state)
{
    refuted(state, "Int", "(> y 0) (distinct (div (* x y) y) x)");
    refuted(state, "Int", "(> z 0) (<= x y) (> (div x z) (div y z))");
    refuted(state, "Int", "(> z 0) (= (mod x z) (mod y z) 0) (distinct (mod (+ x y) z) 0)");
    refuted(state, "Int", "(> z 0) (distinct (mod (* x y) z) (mod (* (mod x z) y) z))");
}

static void remainders_pass_through_products(void **state)
{
    refuted(state, "Int", "(= (mod (* x (+ x 1)) 2) 1)");
    refuted(state, "Int", "(= (+ (* x x) (* y y)) (+ (* 4 z) 3))");
}

static void a_small_box_is_searched_through(void **state)
{
    refuted(state, "Int", "(< 0 x 30) (< 0 y 30) (< 0 z 30) (= (+ (* x x x) (* y y y)) (* z z z))");
}

static void a_refutation_has_a_core_and_ends_with_its_scope(void **state)
{
    expect(
        state, "Real",
        "(assert (! (> z 1) :named idle))(push)"
        "(assert (! (< (+ (* x x) (* y y)) (* 2 x y)) :named gap))(check-sat)(get-unsat-core)(pop)"
        "(assert (<= (+ (* x x) (* y y)) (* 2 x y)))(check-sat)(eval (= x y))",
        "unsat\n(gap)\nsat\ntrue\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(identities_hold_in_normal_form),
        pool_test(equations_are_multiplied),
        pool_test(hidden_squares_are_not_negative),
        pool_test(products_keep_an_order),
        pool_test(division_by_a_variable_has_its_laws),
        pool_test(remainders_pass_through_products),
        pool_test(a_small_box_is_searched_through),
        pool_test(a_refutation_has_a_core_and_ends_with_its_scope),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

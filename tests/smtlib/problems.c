/* Scripts read as problems, and terms written back. */
#include "formats/dimacs/dimacs.h"
#include "formats/smtlib/problem.h"
#include "terms/print.h"
#include "tests/support.h"

static problem read_script(void **state, const char *script)
{
    problem p = problem_in(*state, terms_new(*state));
    smtlib_read_problem(&p, script, strlen(script));
    return p;
}

static void a_problem_is_what_holds_at_the_last_check(void **state)
{
    problem p = read_script(state, "(declare-const x Int)(define-fun d () Int 1)\n"
                                   "(push)(declare-const gone Int)(assert false)(check-sat)(pop)\n"
                                   "(push)(declare-const y Real)\n"
                                   "  (assert (! (< x\n y) :named order))(assert (> x d))\n"
                                   "(check-sat)(get-value (x))(pop)(assert false)");
    assert_int_equal(p.slots.count, 2);
    assert_string_equal(p.slots.items[1].name, "y");
    assert_int_equal(p.constraints.count, 2);
    assert_string_equal(p.constraints.items[0].name, "order");
    assert_int_equal(p.constraints.items[0].where.line, 4);
    assert_int_equal(p.constraints.items[0].where.column, 3);
    assert_null(p.constraints.items[1].name);
    assert_string_equal(p.constraints.items[1].text, "(> x d)");
}

static void the_last_checks_assumptions_are_constraints(void **state)
{
    problem p = read_script(state, "(declare-const p Bool)(declare-const q Bool)(check-sat q)\n"
                                   "(check-sat-assuming (p\n(not q)))");
    assert_int_equal(p.constraints.count, 2);
    assert_int_equal(p.constraints.items[0].formula, p.slots.items[0].variable);
    assert_string_equal(p.constraints.items[1].text, "(not q)");
    assert_int_equal(p.constraints.items[1].where.line, 3);
    assert_int_equal(read_script(state, "(check-sat false)").constraints.count, 1);
    assert_int_equal(read_script(state, "(check-sat false)(check-sat-using smt)").constraints.count,
                     0);
}

static void a_rule_below_the_last_check_counts(void **state)
{
    problem p = read_script(state, "(declare-const x Int)(check-sat)(get-model)(assert (> x 0))\n"
                                   "(declare-const y Int)(push)(assert false)");
    assert_int_equal(p.slots.count, 2);
    assert_int_equal(p.constraints.count, 1);
}

static void without_a_check_it_is_what_holds_at_the_end(void **state)
{
    problem p =
        read_script(state, "(declare-const x Int)(assert (> x 0))(exit)(assert false)(check-sat)");
    assert_int_equal(p.constraints.count, 1);
}

static void soft_constraints_are_grouped_in_order(void **state)
{
    problem p =
        read_script(state, "(declare-const x Int)(assert-soft (> x 0) :id a)(maximize (* 2 x))"
                           "(assert-soft (> x 1))(assert-soft (> x 2) :weight 3 :id a)");
    assert_int_equal(p.objectives.count, 3);
    assert_int_equal(p.objectives.items[0].preferences.count, 2);
    assert_int_equal(p.objectives.items[0].preferences.items[1].weight.top, 3);
    assert_int_equal(p.objectives.items[1].kind, OBJECTIVE_MAXIMIZE);
    assert_string_equal(p.objectives.items[1].name, "(* 2 x)");
    assert_null(p.objectives.items[2].name);
}

static void a_written_term_reads_back_as_itself(void **state)
{
    problem p = read_script(
        state,
        "(declare-const |let it| Int)(declare-const r Real)(declare-const s String)"
        "(declare-const a (Array Int Real))(declare-fun f (Int) Int)"
        "(declare-const m (Array Int Real Bool))(assert (select (store m 1 r true) 2 r))"
        "(assert (or (< (* 3 (f |let it|)) (- 2.5)) (= (select (store a 1 r) (to_int r)) r)))"
        "(assert (str.in_re (str.++ s \"\"\"\\u{0}\") (re.* ((_ re.loop 2 5) (re.range \"a\" s)))))"
        "(assert (distinct r 1.0 (ite (= 1 (mod |let it| 3)) r 123456789012345678901234.5)))");
    for (uint32_t i = 0; i < 4; i++) {
        text script = text_in(*state);
        text_add(&script, "(assert ");
        smtlib_write_term(&script, p.terms, p.constraints.items[i].formula, SIZE_MAX);
        text_add(&script, ")");
        smtlib_read_problem(&p, script.bytes, script.length);
        assert_int_equal(vec_last(&p.constraints).formula, p.constraints.items[i].formula);
    }
}

static void a_long_term_is_cut_short(void **state)
{
    problem p = read_script(state, "(declare-const x Int)(assert (= x (+ x (+ x (+ x (+ x x))))))");
    text out = text_in(*state);
    smtlib_write_term(&out, p.terms, p.constraints.items[0].formula, 8);
    assert_in_range(out.length, 8, 16);
    assert_string_equal(text_string(&out) + out.length - 3, "...");
}

static void expect_refusal(void (*read)(void *), void **state, uint32_t line, uint32_t column)
{
    env *e = ((pool *)*state)->env;
    assert_false(env_protect(e, read, state));
    assert_int_equal(e->failure.kind, FAILURE_INPUT);
    assert_int_equal(e->failure.where.line, line);
    assert_int_equal(e->failure.where.column, column);
}

static void read_latin_1(void *state)
{
    read_script(state, "; \xe9\n(declare-const |\xe9| Int)");
}

static void a_name_that_rows_cannot_hold_is_refused(void **state)
{
    expect_refusal(read_latin_1, state, 2, 16);
}

static void read_overloads(void *state)
{
    read_script(state,
                "(declare-const x Int)(define-fun x ((y Int)) Int y)\n(declare-const x Bool)");
}

static void two_columns_of_one_name_are_refused(void **state)
{
    expect_refusal(read_overloads, state, 2, 16);
}

static void read_bad_dimacs(void *state)
{
    static const char formula[] = "p cnf 1 3\r1 0\r\n1 0\n 2 0";
    problem p = problem_in(*(pool **)state, terms_new(*(pool **)state));
    dimacs_read_problem(&p, formula, strlen(formula));
}

static void dimacs_lines_may_end_in_any_way(void **state)
{
    expect_refusal(read_bad_dimacs, state, 4, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(a_problem_is_what_holds_at_the_last_check),
        pool_test(the_last_checks_assumptions_are_constraints),
        pool_test(a_rule_below_the_last_check_counts),
        pool_test(without_a_check_it_is_what_holds_at_the_end),
        pool_test(soft_constraints_are_grouped_in_order),
        pool_test(a_written_term_reads_back_as_itself),
        pool_test(a_long_term_is_cut_short),
        pool_test(a_name_that_rows_cannot_hold_is_refused),
        pool_test(two_columns_of_one_name_are_refused),
        pool_test(dimacs_lines_may_end_in_any_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

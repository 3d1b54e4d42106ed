/* The commands of a script and their replies. */
#include "tests/smtlib/running.h"

static void models_define_every_symbol(void **state)
{
    expect(state,
           "(declare-sort U 0)(declare-const u U)(declare-const |a b| Real)(declare-const s String)"
           "(assert (= |a b| (/ (- 1) 3)))(assert (= s \"\"\"\\u{a}\\\"))(check-sat)(get-model)",
           "sat\n(\n(define-fun u () U (as @U_0 U))\n(define-fun |a b| () Real (- (/ 1.0 3.0)))\n"
           "(define-fun s () String \"\"\"\\u{a}\\u{5c}\")\n)\n");
}

static void a_model_reads_back_as_definitions(void **state)
{
    static const char claims[] =
        "(and (= (f 1 true) 2.5) (= (f 2 false) 7.0) (= (f 1 false) (- 1.0)) (= (select a 3) 4)"
        " (= (select a 5) 6) (distinct (g 1) (g 2)))";
    text script = text_in(*state);
    text_format(&script,
                "(declare-sort U 0)(declare-fun f (Int Bool) Real)(declare-fun g (Int) U)"
                "(declare-const a (Array Int Int))(assert %s)(check-sat)(get-model)",
                claims);
    const char *definitions = replies_to(state, text_string(&script)) + strlen("sat\n(");
    script.length = 0;
    text_format(&script, "(declare-sort U 0)%.*s(assert (not %s))(check-sat)",
                (int)strlen(definitions) - 2, definitions, claims);
    expect(state, text_string(&script), "unsat\n");
}

static void old_strings_are_answered_in_kind(void **state)
{
    expect(state, "(set-info :smt-lib-version 2.5)(check-sat)(eval \"\\n\\\\\\x41\")",
           "sat\n\"\\x0a\\x5cA\"\n");
}

static void values_echo_their_terms_on_one_line(void **state)
{
    expect(state,
           "(declare-const x Int)(assert (= x 2))(check-sat)(get-value (|x| (+ x ; c\n 1.50)))",
           "sat\n((|x| 2) ((+ x 1.50) (/ 7.0 2.0)))\n");
}

static void cores_are_minimal_on_request(void **state)
{
    expect(state,
           "(set-option :produce-unsat-cores true)(set-option :smt.core.minimize true)"
           "(declare-const x Int)(declare-const p Bool)(declare-const q Bool)"
           "(assert (! (> x 0) :named idle))(assert (! (=> q (> x 9)) :named |the rule|))"
           "(assert (or p (< x 5)))(check-sat q (not p))(get-unsat-core)(get-unsat-assumptions)"
           "(check-sat)\n(get-unsat-core)",
           "unsat\n(|the rule| q (not p))\n(q (not p))\nsat\n"
           "(error \"line 2 column 1: unsat core is not available\")\n");
}

static void names_and_assertions_can_be_asked_for(void **state)
{
    expect(state,
           "(set-option :produce-assertions true)(declare-const p Bool)"
           "(assert (not (! p :named n)))(check-sat)(get-assignment)(get-assertions)",
           "sat\n((n false))\n((not (! p :named n)))\n");
}

static void a_stale_model_is_refused_but_is_no_fault(void **state)
{
    text replies = text_in(*state);
    assert_int_equal(run(*state, "(check-sat)(assert true)(get-model)", false, &replies),
                     SCRIPT_DONE);
    assert_string_equal(text_string(&replies),
                        "sat\n(error \"line 1 column 25: model is not available\")\n");
}

static void options_are_set_and_read(void **state)
{
    expect(state,
           "(set-option :smt.substitute false)(get-option :smt.substitute)"
           "(set-option :sonde.smt.substitute 1)(get-option :sonde.smt.substitute)"
           "(set-option :smt.arith.solver (a b))(set-option :colour red)(get-info :name)",
           "0\n1\nunsupported\n(:name \"sonde\")\n");
    expect_part(state, "(set-option :sonde.nothing 1)", "unknown option :sonde.nothing");
    expect_part(state, "(set-option :smt.substitute 2)", "from 0 to 1");
    expect_part(state, "(set-option :print-success 1)", "expected true or false");
}

static void only_tuning_is_ignored(void **state)
{
    static const char *const refused[] = {
        ":pp.decimal true", ":smt.restart.max 5",   ":sat.max_memory 10",
        ":opt.priorty box", ":nosuch.thing 1",      ":smt.arith.ignore_int true",
        ":encoding ascii",  ":sat.drat.file proof", ":regular-output-channel \"log\"",
    };
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        text script = text_in(*state);
        text_format(&script, "(set-option %s)", refused[i]);
        expect(state, text_string(&script), "unsupported\n");
    }
    expect(state,
           "(set-option :pp.decimal false)(set-option :smt.restart.max 4294967295)"
           "(set-option :opt.maxsat_engine wmax)(set-option :AUTO-CONFIG false)"
           "(set-option :SMT.MAX-CONFLICTS 0)(get-option :smt.max_conflicts)",
           "0\n");
}

static void z3s_options_change_the_replies(void **state)
{
    expect(state, "(set-option :smtlib2_compliant true)(push)(echo \"a\"\"b\")",
           "success\nsuccess\n\"a\"\"b\"\n");
    expect(state,
           "(set-option :dump_models true)(declare-const p Bool)(check-sat p)(check-sat false)",
           "sat\n(\n(define-fun p () Bool true)\n)\nunsat\n");
}

static void each_check_of_a_box_is_best_for_the_next_objective(void **state)
{
    static const char problem[] =
        "(set-option :opt.priority box)(declare-const x Int)(declare-const y Int)"
        "(assert (and (<= 0 x 5) (<= 0 y 7) (<= (+ x y) 8)))(maximize x)(maximize y)";
    text script = text_in(*state);
    text_format(&script,
                "%s(check-sat)(eval x)(check-sat)(eval y)(get-objectives)(check-sat)"
                "(check-sat)(eval x)(check-sat (< x 3))(eval x)(assert (< x 2))(check-sat)(eval x)",
                problem);
    expect(state, text_string(&script),
           "sat\n5\nsat\n7\n(objectives\n (x 5)\n (y 7)\n)\nunsat\nsat\n5\nsat\n2\nsat\n1\n");

    script.length = 0;
    text_format(&script,
                "%s(set-option :sonde.values min)"
                "(check-sat)(get-value (x y))(check-sat)(get-value (x y))",
                problem);
    expect(state, text_string(&script), "sat\n((x 5) (y 0))\nsat\n((x 0) (y 7))\n");
}

static void other_assumptions_have_a_front_of_their_own(void **state)
{
    expect(state,
           "(set-option :opt.priority pareto)(declare-const x Int)(assert (<= 0 x 9))"
           "(maximize x)(maximize (* 2 x))(check-sat)(check-sat (< x 4))(eval x)"
           "(check-sat (< x 4))",
           "sat\nsat\n3\nunsat\n");
}

static void values_are_chosen_after_the_objectives(void **state)
{
    static const char problem[] =
        "(declare-const x Int)(declare-const y Int)(assert (and (<= 0 x 9) (<= 0 y 9)))"
        "(minimize (abs (- (+ x y) 7)))";
    text script = text_in(*state);
    text_format(&script,
                "%s(set-option :sonde.values max)(check-sat)(get-value (x y))"
                "(set-option :sonde.values min)(check-sat (> x 1))(get-value (x y))",
                problem);
    expect(state, text_string(&script), "sat\n((x 7) (y 0))\nsat\n((x 2) (y 5))\n");

    script.length = 0;
    text_format(&script, "%s(set-option :sonde.values random)", problem);
    for (int i = 0; i < 100; i++)
        text_add(&script, "(check-sat)(get-value (x y))");
    const char *replies = replies_to(state, text_string(&script));
    for (int x = 0; x <= 9; x++) {
        script.length = 0;
        text_format(&script, x <= 7 ? "((x %d) (y %d))" : "((x %d)", x, 7 - x);
        assert_int_equal(strstr(replies, text_string(&script)) != NULL, x <= 7);
    }
}

static void optima_are_written_as_z3_writes_them(void **state)
{
    expect(
        state,
        "(set-option :opt.priority box)(declare-const x Real)(declare-const n Int)"
        "(assert (< 0 x 3))(minimize x)(maximize x)(push)(maximize (+ n  1))(check-sat)"
        "(get-objectives)(pop)(assert-soft (> x 5) :weight 1.5 :id g)(check-sat)(get-objectives)",
        "sat\n(objectives\n (x epsilon)\n (x (+ 3.0 (* (- 1.0) epsilon)))\n ((+ n 1) oo)\n)\n"
        "sat\n(objectives\n (x epsilon)\n (x (+ 3.0 (* (- 1.0) epsilon)))\n (g (/ 3.0 2.0))\n)\n");
}

static void declarations_linger_after_reset_assertions(void **state)
{
    expect(state,
           "(push)(declare-const x Int)(declare-const y Int)(assert false)(reset-assertions)"
           "(assert (= x 1))(declare-const y Bool)(assert y)(check-sat)(get-model)",
           "sat\n(\n(define-fun x () Int 1)\n(define-fun y () Bool true)\n)\n");
    expect(state, "(define-fun-rec c () Int 5)(reset-assertions)(assert (= c 6))(check-sat)",
           "unsat\n");
    expect_part(state, "(declare-const x Int)(reset)(assert (= x 1))", "unknown constant 'x'");
}

static void reset_takes_back_a_heuristic(void **state)
{
    expect(
        state,
        "(set-option :smt.symmetry 0)(get-option :smt.symmetry)(reset)(get-option :smt.symmetry)",
        "0\n1\n");
}

static void nothing_is_asked_to_be_divisible_by_zero(void **state)
{
    expect_part(state, "(assert ((_ divisible 0) 1))", "must be above 0");
}

static size_t peak_of_rounds(pool *p, int rounds)
{
    text script = text_in(p);
    text_add(&script, "(declare-const x Int)(declare-fun f (Int) Int)(assert (> (f x) x 0))");
    for (int i = 0; i < rounds; i++)
        text_format(&script,
                    "(push)(declare-const y%d Int)(assert (< x y%d (f %d)))(check-sat)(pop)", i, i,
                    i);
    env e;
    env_init(&e, NULL, NULL);
    text replies = text_in(p);
    assert_int_equal(run(env_new_pool(&e), text_string(&script), false, &replies), SCRIPT_DONE);
    env_destroy(&e);
    return e.memory.peak;
}

static void rounds_of_push_and_pop_take_flat_memory(void **state)
{
    assert_true(peak_of_rounds(*state, 10000) <= peak_of_rounds(*state, 1000) * 11 / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(models_define_every_symbol),
        pool_test(a_model_reads_back_as_definitions),
        pool_test(old_strings_are_answered_in_kind),
        pool_test(values_echo_their_terms_on_one_line),
        pool_test(cores_are_minimal_on_request),
        pool_test(names_and_assertions_can_be_asked_for),
        pool_test(a_stale_model_is_refused_but_is_no_fault),
        pool_test(options_are_set_and_read),
        pool_test(only_tuning_is_ignored),
        pool_test(z3s_options_change_the_replies),
        pool_test(each_check_of_a_box_is_best_for_the_next_objective),
        pool_test(other_assumptions_have_a_front_of_their_own),
        pool_test(values_are_chosen_after_the_objectives),
        pool_test(optima_are_written_as_z3_writes_them),
        pool_test(declarations_linger_after_reset_assertions),
        pool_test(reset_takes_back_a_heuristic),
        pool_test(nothing_is_asked_to_be_divisible_by_zero),
        pool_test(rounds_of_push_and_pop_take_flat_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

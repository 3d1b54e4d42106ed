/* Faulty scripts: what is said, and what still holds afterwards. */
#include "tests/smtlib/running.h"

static void errors_say_where_and_what(void **state)
{
    static const char *const faults[][2] = {
        {"(assert 1)", "column 9: expected a term of sort Bool, found Int"},
        {"(assert (and true 1))", "column 10: expected Bool as operand 2 of 'and', found Int"},
        {"(assert (= 1 \"a\"))", "expected Int as operand 2 of '=', found String"},
        {"(assert (not))", "'not' takes 1 operand, not 0"},
        {"(assert (< 1))", "'<' takes at least 2 operands, not 1"},
        {"(assert (= 1 (mod 1.5 2)))", "expected Int as operand 1 of 'mod', found Real"},
        {"(assert (= 1 1x))", "column 14: expected a term, found '1x'"},
        {"(assert true false)", "expected ')' to end the command, found 'false'"},
        {"(assert (let ((a true) (a false)) a))", "'a' is bound twice"},
        {"(assert let)", "reserved word 'let'"},
        {"(assert (and true", "found the end of the input"},
        {"\n(echo \"a)", "line 2 column 7: expected a closing \"\""},
        {"(assert |\xc3\xa9\n\xc3\xa9|) ?", "line 1 column 9"},
        {"(echo \"\xc3\xa9\n\xc3\xa9\") ?", "line 2 column 5: expected '(' to start a command"},
        {"\r\n\r;\r\n\n ?", "line 5 column 2"},
        {"(assert \x01)", "control byte 0x01"},
        {"(eval \"\xff\")", "model is not available"},
        {"(assert (= \"\xff\" \"\"))", "UTF-8"},
        {"(frobnicate)", "unknown command 'frobnicate'"},
        {"(pop 1)", "cannot pop 1: only 0 pushed"},
        {"(declare-const x (Array Int))", "the sort 'Array' takes 2 arguments"},
        {"(declare-datatype S ((c (next S))))", "has no finite value"},
        {"(declare-const x Int)(declare-fun x () Int)", "'x' is already defined"},
        {"(define-fun f ((x Bool)) Bool (! x :named n))", "cannot be named"},
        {"(minimize \"a\")", "expected an Int, Real or bit-vector objective"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        expect_part(state, faults[i][0], faults[i][1]);
}

static void a_wrong_command_has_no_effect(void **state)
{
    expect(state,
           "(assert (and (! false :named n) (or y (not true))))(declare-const n Int)\n) ) x\n\n"
           "(declare-datatypes ((A 0)) (((a) (a))))(declare-sort A 0)(check-sat)",
           "(error \"line 1 column 37: unknown constant 'y'\")\n"
           "(error \"line 2 column 1: expected '(' to start a command, found ')'\")\n"
           "(error \"line 4 column 35: 'a' is already defined\")\nunknown\n");
}

static void a_dropped_statement_makes_its_scope_unknown(void **state)
{
    static const char *const losses[] = {
        "(assert (and false misspelt))",
        "(assert false true)",
        "(assert (= 1 \"a\"))",
        "(asert false)",
        "assert false",
        "((assert false))",
        "(\x01 assert false)",
        "(include \"more.smt2\")",
        "(assert-soft misspelt)",
        "(minimize misspelt)",
        "(define-const c Int 1)(define-const c Int 2)",
        "(declare-const c Int (assert false))",
        "(get-model (assert false))",
        "(get-value (c) (assert false))",
        "(check-sat-using smt (assert false))",
        "(set-option :smt.relevancy 0 (assert false))",
    };
    for (size_t i = 0; i < sizeof losses / sizeof *losses; i++) {
        text script = text_in(*state);
        text_format(&script, "(push)%s(check-sat)(push)(check-sat true)(pop 2)(check-sat)",
                    losses[i]);
        expect_part(state, text_string(&script), "\")\nunknown\nunknown\nsat\n");
    }
    expect_part(state, "\n(assert y)\n(check-sat)(get-info :reason-unknown)", "error in line 2");
    expect_part(state, "(push)(assert false)(push x)(pop)(check-sat)", "\")\nunknown\n");
}

static void an_error_that_drops_nothing_leaves_checks_alone(void **state)
{
    static const char *const slips[] = {
        ")", "(check-sat y)", "(declare-const x Int)(declare-const x Int)", "(pop)", "(echo 1)",
    };
    for (size_t i = 0; i < sizeof slips / sizeof *slips; i++) {
        text script = text_in(*state);
        text_format(&script, "%s(check-sat)", slips[i]);
        expect_part(state, text_string(&script), "\")\nsat\n");
    }
    expect(state, "(simplify (+ 1 2))(get-interpolant a b)(check-sat)",
           "unsupported\nunsupported\nsat\n");
}

static void a_core_that_was_not_tracked_is_refused(void **state)
{
    expect_part(state,
                "(assert (! false :named a))(set-option :produce-unsat-cores true)"
                "(check-sat)(get-unsat-core)",
                "before the assertions");
}

static void what_sonde_lacks_makes_its_scope_unknown(void **state)
{
    static const char *const gaps[][2] = {
        {"(assert (forall ((x Int)) (> x 0)))", "'forall'"},
        {"(declare-const b (_ FloatingPoint 8 24))", "'FloatingPoint'"},
        {"(assert (= \"\" (str.rev \"ab\")))", "'str.rev'"},
        {"(assert (> real.pi 4))", "'real.pi'"},
    };
    for (size_t i = 0; i < sizeof gaps / sizeof *gaps; i++) {
        text script = text_in(*state);
        text_format(&script, "(push)%s(check-sat)(push)(pop)(check-sat)(pop)(check-sat)",
                    gaps[i][0]);
        expect_part(state, text_string(&script), gaps[i][1]);
        expect_part(state, text_string(&script), "\")\nunknown\nunknown\nsat\n");
    }
}

static void absurd_sizes_are_refused(void **state)
{
    expect_part(state, "(assert (str.in_re \"\" ((_ re.^ 1000000000) re.allchar)))", "at most");
    expect_part(state, "(push 1000000000000)", "too large");
    expect_part(state,
                "(declare-datatype N (par (T) ((z) (s (p (N (N T)))))))(declare-const n (N Int))",
                "a sort may be at most");
    text script = text_in(*state);
    text_add(&script, "(define-sort S0 () Int)");
    for (int i = 1; i <= 100; i++)
        text_format(&script, "(define-sort S%d () (Array S%d S%d))", i, i - 1, i - 1);
    text_add(&script, "(declare-const a S30)");
    expect_part(state, text_string(&script), "a sort may be at most");

    script.length = 0;
    text_add(&script, "(declare-fun g (Int) Int)(define-fun f0 ((x Int)) Int (g x))");
    for (int i = 1; i <= 100; i++)
        text_format(&script, "(define-fun f%d ((x Int)) Int (f%d (f%d x)))", i, i - 1, i - 1);
    expect_part(state, text_string(&script), "expands to too many terms");
}

static void every_prefix_of_a_script_is_survived(void **state)
{
    static const char whole[] =
        "(set-info :source |a|)(declare-datatypes ((L 1)) ((par (T) ((n) (c (h T) (t (L T)))))))"
        "(define-funs-rec ((f ((l (L Int))) Int)) ((match l ((n 0) ((c a b) (+ a (f b)))))))"
        "(push 1)(assert (! (let ((s \"x\")) (str.in_re s ((_ re.loop 0 2) re.allchar))) :named k))"
        "(assert-soft k :weight 2 :id g)(check-sat-assuming (k))(get-value ((as n (L Int))))";
    for (size_t length = 1; length < sizeof whole; length++) {
        text script = text_in(*state);
        text_add_bytes(&script, whole, length);
        int depth = 0;
        for (size_t i = 0; i < length; i++)
            depth += (whole[i] == '(') - (whole[i] == ')');
        text replies = text_in(*state);
        assert_int_equal(run(*state, text_string(&script), false, &replies),
                         depth > 0 ? SCRIPT_HAD_ERRORS : SCRIPT_DONE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(errors_say_where_and_what),
        pool_test(a_wrong_command_has_no_effect),
        pool_test(a_dropped_statement_makes_its_scope_unknown),
        pool_test(an_error_that_drops_nothing_leaves_checks_alone),
        pool_test(a_core_that_was_not_tracked_is_refused),
        pool_test(what_sonde_lacks_makes_its_scope_unknown),
        pool_test(absurd_sizes_are_refused),
        pool_test(every_prefix_of_a_script_is_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

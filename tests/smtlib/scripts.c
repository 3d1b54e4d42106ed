/* Scripts and their replies. Each runs twice: read at once, and a byte at a time. */
#include "formats/smtlib/script.h"
#include "tests/support.h"

static void collect(void *user, const char *bytes, size_t length)
{
    text_add_bytes(user, bytes, length);
}

static size_t read_one_byte(void *user, char *bytes, size_t capacity)
{
    (void)capacity;
    return source_of_span(user).read(user, bytes, 1);
}

static script_outcome run(pool *p, const char *script, bool slowly, text *replies)
{
    byte_span span = {script, strlen(script)};
    script_request request = {.input = source_of_span(&span), .write = collect, .user = replies};
    if (slowly)
        request.input.read = read_one_byte;
    pool *own = pool_new(p);
    script_outcome outcome = script_run(own, &request);
    pool_free(own);
    return outcome;
}

static const char *replies_to(void **state, const char *script)
{
    text replies = text_in(*state);
    run(*state, script, false, &replies);
    return text_string(&replies);
}

static void expect(void **state, const char *script, const char *expected)
{
    assert_string_equal(replies_to(state, script), expected);
    text replies = text_in(*state);
    run(*state, script, true, &replies);
    assert_string_equal(text_string(&replies), expected);
}

static void expect_part(void **state, const char *script, const char *part)
{
    const char *replies = replies_to(state, script);
    if (!strstr(replies, part))
        fail_msg("%s\ngave\n%s\nand not\n%s", script, replies, part);
}

/* ---- Terms ---- */

static void operators_mean_what_the_standard_says(void **state)
{
    static const char *const identities[] = {
        "(= (- 10 3 2) 5)",
        "(= (div 100 5 3) 6)",
        "(= (/ 1 2 4) 0.125)",
        "(= (rem 7 (- 3)) (- 1))",
        "(= (^ 2 10) 1024)",
        "(= (+ -3 1) (- 2))",
        "(= (ite true 1 2.5) 1.0)",
        "(= (abs (- 1.5)) 1.5)",
        "(= (+ 0. -1. 100000000000000000000.) 99999999999999999999.0)",
        "(= (+ true (< 1 2) false) 2)",
        "(< false true 1.5)",
        "(= true 1 1.0)",
        "(distinct true 2 false)",
        "(= (ite false 2.5 true) (div true 1))",
        "(=> false true false)",
        "(xor true true true)",
        "(and)",
        "(not (or))",
        "(not (< 1 2 2))",
        "(not (distinct 1 2 1.0))",
        "((_ divisible 4) (- 12))",
        "((_ at-most 1) true false false)",
        "(not ((_ at-least 2) true false false))",
        "(= (select (store ((as const (Array Int Real)) 1) 2 3) 2) 3.0)",
        "(= (str.indexof \"abcb\" \"b\") 1)",
        "(str.< \"a\" \"ab\" \"b\")",
        "(= (_ char #x41) \"A\")",
        "(= (str.len \"\xc3\xa9\") 1)",
        "(str.in_re \"aaa\" ((_ re.^ 3) re.allchar))",
        "(str.in_re \"aaa\" ((_ re.loop 2) (str.to_re \"a\")))",
        "(not (str.in_re \"b\" (re.diff re.all (str.to_re \"a\") (str.to_re \"b\"))))",
        "(= 100000000000000000000 (* 10000000000 10000000000))",
        "(! (let ((not false)) (= not false)) :weight 3 :flag :pattern ((a b)))",
    };
    for (size_t i = 0; i < sizeof identities / sizeof *identities; i++) {
        text script = text_in(*state);
        text_format(&script, "(assert %s)(check-sat)(assert (not %s))(check-sat)", identities[i],
                    identities[i]);
        expect(state, text_string(&script), "sat\nunsat\n");
    }
}

static void macros_do_not_capture_names(void **state)
{
    expect(state,
           "(declare-const y Int)(define-fun f ((x Int)) Int (+ x y))"
           "(define-fun g ((y Int) (x Int)) Int (- (f y) (f (f x))))"
           "(assert (= y 100))(check-sat)(get-value ((g 1 20)))",
           "sat\n(((g 1 20) (- 119)))\n");
}

static void a_script_may_reuse_names_of_other_logics(void **state)
{
    expect(state,
           "(declare-sort Array 0)(declare-fun select (Array) Int)(declare-const abs Array)"
           "(assert (= (select abs) 4))(check-sat)(eval (select abs))\n(declare-const and Bool)",
           "sat\n4\n(error \"line 2 column 16: 'and' is already defined\")\n");
}

static void sorts_choose_among_functions_of_one_name(void **state)
{
    expect(state,
           "(define-fun f ((x Int)) Int 1)(define-fun f ((x Real)) Int 2)(declare-fun f (Bool) Int)"
           "(define-fun-rec f ((x Int) (y Int)) Int (f x))(define-const f Int 5)"
           "(push)(define-fun f ((s String)) Int 6)(pop)(define-fun + ((a String)) Int 7)"
           "(assert (= (f true) 3))(check-sat)"
           "(eval (f 0))(eval (f 0.0))(eval (f true))(eval (f 0 0))(eval f)(eval (+ (+ \"\") 1))"
           "\n(eval (f \"\"))",
           "sat\n1\n2\n3\n1\n5\n8\n"
           "(error \"line 2 column 8: none of the functions named 'f' has these sorts\")\n");
    expect(state,
           "(declare-const a Int)(declare-const a Bool)(assert (as a Bool))"
           "(assert (= (as a Int) 3))(check-sat)(get-model)\n(eval a)"
           "(reset-assertions)(declare-const a String)(check-sat)(get-model)",
           "sat\n(\n(define-fun a () Int 3)\n(define-fun a () Bool true)\n)\n"
           "(error \"line 2 column 7: 'a' is ambiguous: write (as a SORT)\")\n"
           "sat\n(\n(define-fun a () String \"\")\n)\n");
}

static void datatypes_may_share_the_names_of_their_members(void **state)
{
    expect(state,
           "(declare-datatypes () ((A n (c (h Int))) (B (c (h Bool)) n)))(declare-const h Real)"
           "(check-sat)(eval (h (c 4)))(eval (h (c true)))(eval ((_ is n) (as n A)))"
           "(eval (is-n (c 1)))(eval (match (c 2) ((n 0) ((c x) x))))",
           "sat\n4\ntrue\ntrue\nfalse\n2\n");
}

static void a_reserved_word_between_bars_is_a_name(void **state)
{
    expect(state,
           "(declare-fun |let| (Int) Int)(declare-const |as| Int)(declare-const |_| Int)"
           "(declare-datatype P (|par| |match|))(declare-const |!| P)"
           "(assert (! (let ((x (|let| (as |as| Int)))) (= x |_| 4)) :named |assert|))"
           "(assert ((_ is |match|) |!|))(check-sat)(get-value (|_| |!|))"
           "(eval (match |!| ((|par| 1) (|match| 2))))",
           "sat\n((|_| 4) (|!| |match|))\n2\n");
}

static void an_array_may_have_several_indices(void **state)
{
    expect(state,
           "(declare-const a (Array Int Bool Real))(declare-const i Int)"
           "(assert (= a (store ((as const (Array Int Bool Real)) 0) 1 true 2)))"
           "(check-sat (> (select a i true) 0))(get-model)(check-sat (> (select a i false) 0))",
           "sat\n(\n(define-fun a () (Array Int Bool Real) "
           "(store ((as const (Array Int Bool Real)) 0.0) 1 true 2.0))\n"
           "(define-fun i () Int 1)\n)\nunsat\n");
    expect(state,
           "(declare-datatype G (par (T) ((grid (cells (Array Bool Bool T))))))"
           "(declare-const a (Array Bool Bool Bool))(declare-const b (Array Bool Bool Bool))"
           "(assert (distinct (grid a) (grid b)))(assert (= a (store b true true false)))"
           "(check-sat)(check-sat (not (select b true true)))",
           "sat\nunsat\n");
    expect_part(state, "(declare-const a (Array Int Int Bool))(assert (select a 1))",
                "'select' takes 3 operands, not 2");
}

static void numerals_are_reals_in_a_logic_without_integers(void **state)
{
    expect(state, "(set-logic QF_LRA)(check-sat)(eval (+ 1 2))", "sat\n3.0\n");
    expect(state, "(set-logic QF_LIRA)(check-sat)(eval (+ 1 2))", "sat\n3\n");
}

static void parametric_datatypes_are_instantiated(void **state)
{
    expect(state,
           "(declare-datatypes ((List 1) (Tree 1)) ("
           "  (par (T) ((nil) (cons (head T) (tail (List T)))))"
           "  (par (T) ((node (label T) (children (List (Tree T))))))))"
           "(define-sort Of (T) (Tree T))(declare-const t (Of Real))"
           "(assert (= t (node 1.5 (as nil (List (Tree Real))))))(check-sat)(get-value (t))"
           "(eval (match (cons 7 (as nil (List Int))) ((nil 0) ((cons h _) (+ h 1)))))"
           "(eval ((_ is cons) (children t)))\n(eval nil)",
           "sat\n((t ((as node (Tree Real)) (/ 3.0 2.0) (as nil (List (Tree Real))))))\n8\nfalse\n"
           "(error \"line 2 column 7: the sort of 'nil' is ambiguous: write (as nil SORT)\")\n");
}

static void old_datatypes_may_refer_ahead(void **state)
{
    expect(
        state,
        "(declare-datatypes (T) ((Even stop (even (next Odd))) (Odd (odd (item T) (rest Even)))))"
        "(declare-datatypes () ((A (a (id Int))) (B (b (id Bool)))))"
        "(declare-const e (Even Int))(assert (= e (even (odd (id (a 5)) stop))))(check-sat)"
        "(eval (item (next e)))(eval (id (b true)))(eval (is-stop e))",
        "sat\n5\ntrue\nfalse\n");
}

static void match_takes_the_first_case_and_needs_them_all(void **state)
{
    expect(state,
           "(declare-datatype C ((r) (g) (b)))(check-sat)"
           "(eval (match g ((r 1) (other (ite (= other g) 2 3)) (g 4))))\n"
           "(eval (match g ((r 1) (g 2))))",
           "sat\n2\n(error \"line 2 column 8: 'match' has no case for 'b'\")\n");
}

/* ---- Replies ---- */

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

/* ---- Scopes ---- */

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

/* ---- Errors ---- */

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
        {"(minimize \"a\")", "expected an Int or Real objective"},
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
        {"(declare-const b (_ BitVec 8))", "'BitVec'"},
        {"(assert (= #x01 #x02))", "BitVec"},
        {"(assert (= \"\" (str.replace_all \"a\" \"b\" \"c\")))", "'str.replace_all'"},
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
        pool_test(operators_mean_what_the_standard_says),
        pool_test(macros_do_not_capture_names),
        pool_test(a_script_may_reuse_names_of_other_logics),
        pool_test(sorts_choose_among_functions_of_one_name),
        pool_test(datatypes_may_share_the_names_of_their_members),
        pool_test(a_reserved_word_between_bars_is_a_name),
        pool_test(an_array_may_have_several_indices),
        pool_test(numerals_are_reals_in_a_logic_without_integers),
        pool_test(parametric_datatypes_are_instantiated),
        pool_test(old_datatypes_may_refer_ahead),
        pool_test(match_takes_the_first_case_and_needs_them_all),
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
        pool_test(rounds_of_push_and_pop_take_flat_memory),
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

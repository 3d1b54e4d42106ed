/* What the terms, sorts and definitions of a script mean. */
#include "tests/smtlib/running.h"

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
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

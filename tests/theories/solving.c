/* Strings, arrays, datatypes and recursive functions, through small scripts. */
#include "tests/script.h"

#define STRINGS "(declare-const x String)(declare-const y String)(declare-const z String)"
#define NUMBERS "(declare-const i Int)(declare-const j Int)"
#define ARRAYS NUMBERS "(declare-const a (Array Int Int))(declare-const b (Array Int Int))"
#define LISTS                                                                                      \
    "(declare-datatype L ((nil) (cons (hd Int) (tl L))))(declare-const l L)(declare-const m L)"    \
    "(define-fun-rec size ((k L)) Int (ite ((_ is nil) k) 0 (+ 1 (size (tl k)))))"
#define LOWER "(re.range \"a\" \"z\")"

/* Checks the assertions, and compares the answer and the replies to `queries` on one line. */
static void expect(void **state, const char *assertions, const char *queries, const char *replies)
{
    pool *p = pool_new(*state);
    text source = text_in(p);
    text_format(&source, "%s(check-sat)%s", assertions, queries);
    text out = script_replies(p, text_string(&source));
    for (size_t i = 0; i < out.length; i++)
        out.bytes[i] = (char)(out.bytes[i] == '\n' ? ' ' : out.bytes[i]);
    out.length--;
    assert_string_equal(text_string(&out), replies);
    pool_free(p);
}

static void satisfiable(void **state, const char *assertions)
{
    expect(state, assertions, "", "sat");
}

static void unsatisfiable(void **state, const char *assertions)
{
    expect(state, assertions, "", "unsat");
}

static void operators_follow_the_standard_at_the_edges(void **state)
{
    unsatisfiable(state,
                  "(assert (not (and"
                  "(= (str.substr \"abc\" 1 99999999999999999999) \"bc\")"
                  "(= (str.substr \"abc\" (- 1) 2) (str.at \"abc\" 3) (str.from_int (- 1)) \"\")"
                  "(= (str.indexof \"abc\" \"\" 3) 3) (= (str.indexof \"abc\" \"\" 4) (- 1))"
                  "(= (str.replace \"abab\" \"b\" \"\") \"aab\")"
                  "(= (str.replace \"ab\" \"\" \"c\") \"cab\")"
                  "(= (str.to_int \"007\") 7) (= (str.to_int \"\") (str.to_int \"-1\") (- 1))"
                  "(= (str.from_code 196608) \"\") (= (str.to_code \"ab\") (- 1))"
                  "(str.< \"ab\" \"b\") (str.<= \"a\" \"ab\"))))");
}

static void counted_loops_do_not_blow_up(void **state)
{
    unsatisfiable(
        state, STRINGS
        "(assert (str.in_re x (re.++ re.all (str.to_re \"a\") ((_ re.^ 500) re.allchar))))"
        "(assert (str.in_re x (re.++ re.all (str.to_re \"b\") ((_ re.^ 500) re.allchar))))");
}

static void inclusion_does_not_determinise_all_of_a_complement(void **state)
{
    unsatisfiable(state, STRINGS "(define-fun tail () RegLan ((_ re.^ 40) re.allchar))"
                                 "(assert (str.in_re x (re.++ re.all (str.to_re \"a\") tail)))"
                                 "(assert (not (str.in_re x (re.++ re.all " LOWER " tail))))");
}

static void absurd_lengths_are_refused_or_refuted(void **state)
{
#define HUGE_LOOP STRINGS "(assert (str.in_re x ((_ re.^ 100000) ((_ re.^ 10000) " LOWER "))))"
    const char *refusal = "unknown (:reason-unknown \"a string would be too long\")";
    expect(state, HUGE_LOOP, "(get-info :reason-unknown)", refusal);
    expect(state, STRINGS "(assert (> (str.len x) 1000000000000))", "(get-info :reason-unknown)",
           refusal);
    unsatisfiable(state, HUGE_LOOP "(assert (< (str.len x) 100))");
}

static void expressions_are_compared_as_languages(void **state)
{
    satisfiable(state, "(assert (= (re.++ (str.to_re \"a\") (re.* (str.to_re \"ba\")))"
                       "           (re.++ (re.* (str.to_re \"ab\")) (str.to_re \"a\"))))");
    unsatisfiable(state, "(assert (= (re.* " LOWER ") (re.+ " LOWER ")))");
}

static void lengths_of_a_language_reach_arithmetic(void **state)
{
#define THREES_AND_FIVES                                                                           \
    STRINGS "(assert (str.in_re x (re.* (re.union (str.to_re \"aaa\") (str.to_re \"bbbbb\")))))"
    unsatisfiable(state, THREES_AND_FIVES "(assert (= (str.len x) 7))");
    expect(state, THREES_AND_FIVES "(assert (< 3 (str.len x) 6))", "(get-value (x))",
           "sat ((x \"bbbbb\"))");
    unsatisfiable(state, STRINGS NUMBERS "(assert (str.in_re x (re.* (str.to_re \"ab\"))))"
                                         "(assert (= (str.len x) (+ (* 2 i) 1)))");
}

static void distinct_strings_run_out_in_a_finite_language(void **state)
{
#define THREE_WITHIN(high)                                                                         \
    STRINGS "(define-fun r () RegLan (re.range \"a\" \"" high "\"))(assert (distinct x y z))"      \
            "(assert (and (str.in_re x r) (str.in_re y r) (str.in_re z r)))"
    satisfiable(state, THREE_WITHIN("c"));
    unsatisfiable(state, THREE_WITHIN("b"));
}

static void concatenation_splits_a_literal(void **state)
{
    expect(state, STRINGS "(assert (= (str.++ x \"@\" y) \"me@home\"))", "(get-value (x y))",
           "sat ((x \"me\") (y \"home\"))");
}

static void languages_pass_through_concatenation(void **state)
{
    unsatisfiable(state, STRINGS "(assert (str.in_re x (re.* " LOWER ")))"
                                 "(assert (str.contains (str.++ x \"-\" x) \"0\"))");
}

static void equal_concatenations_cancel(void **state)
{
    unsatisfiable(state, STRINGS "(assert (= (str.++ x y) (str.++ x z)))(assert (distinct y z))");
    unsatisfiable(state, STRINGS "(assert (not (str.contains (str.++ x y z) y)))");
}

static void numbers_and_digits_constrain_each_other(void **state)
{
    expect(state,
           STRINGS NUMBERS "(assert (= x (str.from_int i)))(assert (< 1000 i 1700))"
                           "(assert (str.suffixof \"42\" x))(assert (= (mod i 7) 0))",
           "(get-value (i))", "sat ((i 1442))");
}

static void the_size_of_a_number_limits_its_digits(void **state)
{
    unsatisfiable(state, NUMBERS "(assert (<= i 9999))(assert (> (str.len (str.from_int i)) 4))");
    unsatisfiable(state, STRINGS "(assert (<= (str.len x) 30))"
                                 "(assert (>= (str.to_int x) 1000000000000000000000000000000))");
}

static void the_order_of_strings_has_no_cycle(void **state)
{
    satisfiable(state, STRINGS "(assert (and (str.< x y) (str.< y z) (= (str.len z) 1)))");
    unsatisfiable(state, STRINGS "(assert (and (str.< x y) (str.<= y z) (str.<= z x)))");
}

static void eleven_digits_cannot_all_differ(void **state)
{
    text script = text_in(*state);
    for (int i = 0; i < 11; i++)
        text_format(&script, "(declare-const d%d String)(assert (str.is_digit d%d))", i, i);
    text_add(&script, "(assert (distinct d0 d1 d2 d3 d4 d5 d6 d7 d8 d9))");
    satisfiable(state, text_string(&script));
    text_add(&script, "(assert (distinct d0 d1 d2 d3 d4 d5 d6 d7 d8 d9 d10))");
    unsatisfiable(state, text_string(&script));
}

static void equations_that_fail_differently_at_each_length_are_refuted(void **state)
{
    unsatisfiable(state, STRINGS "(assert (= (str.++ \"c\" x \"a\") (str.++ x \"aa\")))");
    unsatisfiable(state, STRINGS "(assert (= (str.++ x \"abc\") (str.++ \"cba\" x)))");
    unsatisfiable(state,
                  STRINGS "(assert (= (str.++ x \"ab\" y \"c\") (str.++ y \"bb\" x \"c\")))");
    unsatisfiable(state, STRINGS "(assert (= (str.++ x \"a\" x) (str.++ y \"b\" y)))");
}

static void a_looping_equation_gives_its_variable_a_period(void **state)
{
#define CONJUGATE STRINGS NUMBERS "(assert (= (str.++ x \"ba\") (str.++ \"ab\" x)))"
    unsatisfiable(state, CONJUGATE "(assert (= (str.len x) (* 2 i)))");
    expect(state, CONJUGATE "(assert (< 3 (str.len x) 7))", "(get-value (x))",
           "sat ((x \"ababa\"))");
}

static void containment_is_transitive_at_any_length(void **state)
{
    unsatisfiable(state, STRINGS "(assert (and (str.contains x y) (str.prefixof z y)))"
                                 "(assert (not (str.contains x z)))");
    unsatisfiable(state, STRINGS "(assert (and (str.prefixof x z) (str.prefixof y z)))"
                                 "(assert (not (or (str.prefixof x y) (str.prefixof y x))))");
}

static void a_code_at_any_position_obeys_the_language_and_the_equations(void **state)
{
    unsatisfiable(state, STRINGS NUMBERS "(assert (str.in_re x (re.+ " LOWER ")))"
                                         "(assert (= (str.to_code (str.at x i)) 65))");
    unsatisfiable(state, STRINGS "(assert (str.< x y))(assert (str.prefixof y x))");
}

static void the_language_of_a_concatenation_holds_inside_a_longer_one(void **state)
{
    unsatisfiable(state,
                  STRINGS "(define-fun a () RegLan (str.to_re \"a\"))"
                          "(assert (str.in_re (str.++ x y) (re.* (re.++ " LOWER LOWER "))))"
                          "(assert (str.in_re (str.++ x y) (re.* a)))"
                          "(assert (not (str.in_re (str.++ x y \"aa\") (re.* (re.++ a a)))))");
}

static void replacements_take_the_leftmost_shortest_matches(void **state)
{
#define SOME_A "(re.+ (str.to_re \"a\"))"
#define ANY_A "(re.* (str.to_re \"a\"))"
    expect(state, "",
           "(eval (str.replace_all \"aaaaa\" \"aa\" \"a\"))"
           "(eval (str.replace_all \"ab\" \"\" \"x\"))"
           "(eval (str.replace_re \"baab\" " SOME_A " \"x\"))"
           "(eval (str.replace_re \"baab\" " ANY_A " \"x\"))"
           "(eval (str.replace_re_all \"baab\" " ANY_A " \"x\"))"
           "(eval (str.replace_re \"abc\" (re.union (str.to_re \"abc\") (str.to_re \"b\")) \"x\"))",
           "sat \"aaa\" \"ab\" \"bxab\" \"xbaab\" \"bxxb\" \"x\"");
}

static void replacements_are_solved_for_each_operand(void **state)
{
    expect(state,
           STRINGS "(assert (= (str.replace_all x \"<\" \"&lt;\") \"a&lt;b&lt;\"))"
                   "(assert (= (str.len x) 4))",
           "(get-value (x))", "sat ((x \"a<b<\"))");
    expect(state,
           STRINGS "(assert (= (str.replace_all \"a-b-c\" y z) \"a, b, c\"))"
                   "(assert (= (str.len y) 1))",
           "(get-value (y z))", "sat ((y \"-\") (z \", \"))");
    expect(state, STRINGS "(assert (= (str.replace_re_all \"1a2b\" " LOWER " z) \"1..2..\"))",
           "(get-value (z))", "sat ((z \"..\"))");
}

static void a_replacement_carries_a_language_to_its_result(void **state)
{
    unsatisfiable(state, STRINGS "(assert (str.contains (str.replace_all (str.replace_all x \"<\" "
                                 "\"&lt;\") \">\" \"&gt;\") \"<\"))");
    satisfiable(state, STRINGS "(assert (str.contains (str.replace_all x \"<b>\" \"\") \"<b>\"))");
    unsatisfiable(state, STRINGS "(assert (str.in_re x (re.* " LOWER ")))"
                                 "(assert (distinct (str.replace_re_all x " LOWER " \"\") \"\"))");
}

static void a_replacement_has_a_length_and_is_a_function(void **state)
{
    unsatisfiable(state, STRINGS
                  "(assert (distinct (str.len (str.replace_all x \"a\" \"b\")) (str.len x)))");
    unsatisfiable(state, STRINGS "(assert (and (str.<= x y) (str.<= y x)))"
                                 "(assert (distinct (str.replace_re_all x " LOWER " z)"
                                 "                  (str.replace_re_all y " LOWER " z)))");
}

static void an_endless_search_ends_with_a_reason(void **state)
{
    ((pool *)*state)->env->options.max_spelling = 300;
    expect(state,
           STRINGS "(assert (= (str.++ x y) (str.++ y x)))"
                   "(assert (distinct (str.++ x y y) (str.++ y y x)))",
           "(get-info :reason-unknown)",
           "unknown (:reason-unknown \"the string constraints are beyond the bounded search\")");
}

static void an_expression_may_hold_a_variable(void **state)
{
    expect(state, STRINGS "(assert (str.in_re \"abcabc\" (re.++ (str.to_re y) (str.to_re y))))",
           "(get-value (y))", "sat ((y \"abc\"))");
}

static void a_regular_constant_needs_a_definition(void **state)
{
    expect(state, STRINGS "(declare-const r RegLan)(assert (str.in_re x r))",
           "(get-info :reason-unknown)(assert (= r (str.to_re \"q\")))(check-sat)(get-value (x))",
           "unknown (:reason-unknown \"a RegLan constant has no definition\") sat ((x \"q\"))");
}

static void reads_see_through_stores(void **state)
{
    unsatisfiable(state, ARRAYS "(assert (= b (store a i 1)))(assert (< i j))"
                                "(assert (distinct (select a j) (select b j)))");
}

static void arrays_with_equal_contents_are_equal(void **state)
{
#define SWAPPED_STORES                                                                             \
    ARRAYS "(assert (distinct (store (store a i 1) j 2) (store (store a j 2) i 1)))"
    satisfiable(state, SWAPPED_STORES);
    unsatisfiable(state, SWAPPED_STORES "(assert (distinct i j))");
}

static void stores_can_cover_only_a_finite_index_sort(void **state)
{
    satisfiable(state, "(declare-const p Bool)(declare-const q Bool)"
                       "(assert (= (store (store ((as const (Array Bool Int)) 0) p 1) q 1)"
                       "           ((as const (Array Bool Int)) 1)))");
    unsatisfiable(state, NUMBERS "(assert (= (store (store ((as const (Array Int Int)) 0) i 1) j 1)"
                                 "           ((as const (Array Int Int)) 1)))");
#define ONE_STORE_COVERS(fields)                                                                   \
    "(declare-sort U 0)(declare-datatype Box ((box " fields ")))(declare-const k Box)"             \
    "(assert (= (store ((as const (Array Box Int)) 0) k 1) ((as const (Array Box Int)) 1)))"
    expect(state, ONE_STORE_COVERS("(content U)"), "", "unknown");
    unsatisfiable(state, ONE_STORE_COVERS("(content U) (is_open Bool)"));
}

static void finite_sorts_run_out_of_values(void **state)
{
#define FOUR_OF(sort)                                                                              \
    "(declare-datatype P ((p (first Bool) (second Bool))))(define-sort S () " sort ")"             \
    "(declare-const a S)(declare-const b S)(declare-const c S)(declare-const d S)"                 \
    "(declare-const e S)(assert (distinct a b c d))"
    satisfiable(state, FOUR_OF("P"));
    unsatisfiable(state, FOUR_OF("P") "(assert (distinct a b c d e))");
    satisfiable(state, FOUR_OF("(Array Bool Bool)"));
    unsatisfiable(state, FOUR_OF("(Array Bool Bool)") "(assert (distinct a b c d e))");
}

static void no_value_contains_itself(void **state)
{
    unsatisfiable(state,
                  LISTS "(assert (= l (cons 1 m)))(assert ((_ is cons) m))(assert (= (tl m) l))");
}

static void a_field_of_another_constructor_is_free_but_a_function(void **state)
{
    expect(state, LISTS "(assert (= (hd nil) 5))(assert ((_ is nil) l))", "(get-value ((hd l)))",
           "sat (((hd l) 5))");
    unsatisfiable(state, LISTS "(assert (and ((_ is nil) l) ((_ is nil) m) (< (hd l) (hd m))))");
}

static void recursive_functions_unfold_as_far_as_needed(void **state)
{
    satisfiable(state, LISTS "(assert (= (size l) 20))");
    unsatisfiable(state, LISTS "(assert (= (size l) 1))(assert (= l (cons 1 (cons 2 nil))))");
    expect(state,
           NUMBERS "(define-fun-rec f ((n Int)) Int (ite (< n 2) n (+ (f (- n 1)) (f (- n 2)))))"
                   "(assert (= i (f 40)))(assert (< 0 i))",
           "(get-value (i))", "sat ((i 102334155))");
}

static void a_size_is_never_negative(void **state)
{
    unsatisfiable(state, LISTS "(assert (< (size l) 0))");
    unsatisfiable(state, LISTS "(assert (= (size l) 0))(assert (distinct l nil))");
}

/* The tail of nil may be nil, and the equation then leaves the result open. */
static void a_call_that_need_not_end_gets_no_bound(void **state)
{
    ((pool *)*state)->env->options.max_call_depth = 16;
    expect(state,
           LISTS "(define-fun-rec f ((x L)) Int (ite (= (hd x) 0) 1 (f (tl x))))"
                 "(assert (= (f l) 0))",
           "", "unknown");
}

static void what_needs_induction_is_unknown(void **state)
{
    ((pool *)*state)->env->options.max_call_depth = 16;
    expect(state,
           LISTS "(define-fun-rec twice ((x L)) Int (ite (= x nil) 0 (+ 2 (twice (tl x)))))"
                 "(assert (< (twice l) (size l)))",
           "(get-info :reason-unknown)",
           "unknown (:reason-unknown \"a recursive function needs deeper unfolding\")");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(operators_follow_the_standard_at_the_edges),
        pool_test(counted_loops_do_not_blow_up),
        pool_test(inclusion_does_not_determinise_all_of_a_complement),
        pool_test(absurd_lengths_are_refused_or_refuted),
        pool_test(expressions_are_compared_as_languages),
        pool_test(lengths_of_a_language_reach_arithmetic),
        pool_test(distinct_strings_run_out_in_a_finite_language),
        pool_test(concatenation_splits_a_literal),
        pool_test(languages_pass_through_concatenation),
        pool_test(equal_concatenations_cancel),
        pool_test(numbers_and_digits_constrain_each_other),
        pool_test(the_size_of_a_number_limits_its_digits),
        pool_test(the_order_of_strings_has_no_cycle),
        pool_test(eleven_digits_cannot_all_differ),
        pool_test(equations_that_fail_differently_at_each_length_are_refuted),
        pool_test(a_looping_equation_gives_its_variable_a_period),
        pool_test(containment_is_transitive_at_any_length),
        pool_test(a_code_at_any_position_obeys_the_language_and_the_equations),
        pool_test(the_language_of_a_concatenation_holds_inside_a_longer_one),
        pool_test(replacements_take_the_leftmost_shortest_matches),
        pool_test(replacements_are_solved_for_each_operand),
        pool_test(a_replacement_carries_a_language_to_its_result),
        pool_test(a_replacement_has_a_length_and_is_a_function),
        pool_test(an_endless_search_ends_with_a_reason),
        pool_test(an_expression_may_hold_a_variable),
        pool_test(a_regular_constant_needs_a_definition),
        pool_test(reads_see_through_stores),
        pool_test(arrays_with_equal_contents_are_equal),
        pool_test(stores_can_cover_only_a_finite_index_sort),
        pool_test(finite_sorts_run_out_of_values),
        pool_test(no_value_contains_itself),
        pool_test(a_field_of_another_constructor_is_free_but_a_function),
        pool_test(recursive_functions_unfold_as_far_as_needed),
        pool_test(a_size_is_never_negative),
        pool_test(a_call_that_need_not_end_gets_no_bound),
        pool_test(what_needs_induction_is_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

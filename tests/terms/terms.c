/* The store, its builders and the evaluator. */
#include "terms/arrays.h"
#include "terms/build.h"
#include "terms/linear.h"
#include "terms/model.h"
#include "tests/support.h"

static void equal_structure_gives_the_same_term(void **state)
{
    term_store *ts = terms_new(*state);
    term x = term_var(ts, SORT_INT, "x");
    assert_int_not_equal(x, term_var(ts, SORT_INT, "x"));
    term first = term_add(ts, x, term_int(ts, 1));
    for (int i = 0; i < 1000; i++)
        term_int(ts, i);
    assert_int_equal(first, term_add(ts, term_int(ts, 1), x));
    assert_int_not_equal(term_int(ts, 1), term_number(ts, SORT_REAL, NUM_ONE));
    assert_int_equal(term_eq(ts, term_int(ts, 1), term_number(ts, SORT_REAL, NUM_ONE)), TRUE_TERM);
}

static void rewinding_forgets_only_newer_terms(void **state)
{
    term_store *ts = terms_new(*state);
    term seven = term_int(ts, 7);
    terms_mark mark = terms_here(ts);
    for (int i = 100; i < 2000; i++)
        term_int(ts, i);
    sort array = sort_array(ts, SORT_INT, SORT_INT);
    terms_rewind(ts, mark);
    assert_int_equal(term_int(ts, 7), seven);
    assert_int_equal(term_int(ts, 500), mark.terms);
    assert_int_equal(sort_array(ts, SORT_INT, SORT_BOOL), array);
    assert_int_not_equal(sort_array(ts, SORT_INT, SORT_INT), array);
}

static void a_real_operand_makes_a_real_result(void **state)
{
    term_store *ts = terms_new(*state);
    term x = term_var(ts, SORT_INT, "x");
    term zero = term_number(ts, SORT_REAL, NUM_ZERO);
    assert_int_equal(sort_of(ts, term_add(ts, x, zero)), SORT_REAL);
    assert_int_equal(sort_of(ts, term_sum(ts, (term[]){x, zero, x}, 3)), SORT_REAL);
    assert_int_equal(sort_of(ts, term_mul(ts, term_number(ts, SORT_REAL, NUM_ONE), x)), SORT_REAL);
    assert_int_equal(sort_of(ts, term_ite(ts, TRUE_TERM, x, zero)), SORT_REAL);
}

static void division_leaves_a_remainder_that_is_not_negative(void **state)
{
    static const int64_t cases[][4] = {
        {-23, 7, -4, 5}, {-23, -7, 4, 5}, {23, -7, -3, 2}, {5, 0, 0, 5}};
    term_store *ts = terms_new(*state);
    model *m = model_new(*state, ts);
    term a = term_var(ts, SORT_INT, "a");
    term b = term_var(ts, SORT_INT, "b");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        model_set(m, a, value_number(num_of(cases[i][0])));
        model_set(m, b, value_number(num_of(cases[i][1])));
        assert_int_equal(model_number(m, term_divide(ts, TERM_INT_DIV, a, b)).top, cases[i][2]);
        assert_int_equal(model_number(m, term_divide(ts, TERM_MOD, a, b)).top, cases[i][3]);
    }
}

static void a_sum_that_doubles_is_read_in_linear_time(void **state)
{
    term_store *ts = terms_new(*state);
    term x = term_var(ts, SORT_INT, "x");
    term doubled = x;
    for (int i = 0; i < 100; i++)
        doubled = term_add(ts, doubled, doubled);
    linear sum = linear_in(*state, ts);
    linear_read(&sum, doubled, term_int(ts, 3));
    assert_int_equal(sum.parts.count, 1);
    assert_int_equal(sum.parts.items[0].leaf, x);
    assert_true(num_equal(sum.parts.items[0].coefficient, num_power(&sum.numbers, num_of(2), 100)));
    assert_int_equal(sum.constant.top, -3);
}

static void terms_a_million_deep_need_no_recursion(void **state)
{
    enum { DEPTH = 1000000 };
    term_store *ts = terms_new(*state);
    term x = term_var(ts, SORT_INT, "x");
    term deep = x;
    for (int i = 0; i < DEPTH; i++)
        deep = term_add(ts, deep, x);
    model *m = model_new(*state, ts);
    model_set(m, x, value_number(NUM_ONE));
    assert_int_equal(model_number(m, deep).top, DEPTH + 1);
    substitution s = substitution_in(*state, ts);
    substitution_bind(&s, x, term_int(ts, 0));
    assert_int_equal(substitute(&s, deep), term_int(ts, 0));
}

static void a_table_has_one_form(void **state)
{
    arena a = arena_in(*state);
    value n[] = {value_number(num_of(0)), value_number(num_of(1)), value_number(num_of(2))};
    value messy = value_table(&a, 1, n[0], (value[]){n[2], n[2], n[1], n[0], n[2], n[1]}, 3);
    value tidy = value_table(&a, 1, n[0], (value[]){n[2], n[1]}, 1);
    assert_true(value_equal(&a, value_copy(&a, messy), tidy));
    assert_int_equal(value_hash(messy), value_hash(tidy));
    assert_int_equal(value_table_lookup(&a, messy, &n[2]).number.top, 1);
    assert_int_equal(value_table_lookup(&a, messy, &n[1]).number.top, 0);
}

static void recursive_functions_are_unfolded(void **state)
{
    term_store *ts = terms_new(*state);
    term factorial = term_var(ts, sort_function(ts, (sort[]){SORT_INT}, 1, SORT_INT), "factorial");
    term n = term_var(ts, SORT_INT, "n");
    term one = term_int(ts, 1);
    term rest = term_apply(ts, factorial, (term[]){term_sub(ts, n, one)});
    term_define(ts, factorial, &n, term_ite(ts, term_le(ts, n, one), one, term_mul(ts, n, rest)));
    term call = term_apply(ts, factorial, (term[]){term_int(ts, 10)});
    assert_int_equal(model_number(model_new(*state, ts), call).top, 3628800);
}

static void every_kind_of_term_has_a_whole_row(void **state)
{
    (void)state;
    for (term_kind kind = 0; kind < TERM_KIND_COUNT; kind++) {
        const operator_info *op = &operator_table[kind];
        assert_int_not_equal(op->role, 0);
        if (op->role == OPERATOR_CONSTANT || op->role == OPERATOR_VARIABLE)
            continue;
        assert_int_equal(!!op->unary + !!op->binary + !!op->variadic + !!op->general, 1);
        assert_true(op->name || op->variants || op->write || kind == TERM_APPLY);
        assert_true(op->evaluate || op->theory == THEORY_CORE || op->theory == THEORY_ARITHMETIC ||
                    kind == TERM_APPLY);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(equal_structure_gives_the_same_term),
        pool_test(rewinding_forgets_only_newer_terms),
        pool_test(a_real_operand_makes_a_real_result),
        pool_test(division_leaves_a_remainder_that_is_not_negative),
        pool_test(a_sum_that_doubles_is_read_in_linear_time),
        pool_test(terms_a_million_deep_need_no_recursion),
        pool_test(every_kind_of_term_has_a_whole_row),
        pool_test(a_table_has_one_form),
        pool_test(recursive_functions_are_unfolded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

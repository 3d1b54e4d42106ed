/* The checkers of lemmas, rewrites and circuits, on right statements and on slightly wrong ones. */
#include "checkers/formulas/formulas.h"
#include "terms/arrays.h"
#include "terms/bitvectors.h"
#include "terms/build.h"
#include "terms/datatypes.h"
#include "tests/support.h"
#include "theories/strings/regular.h"

#define TERMS(...) (term[]){__VA_ARGS__}, sizeof((term[]){__VA_ARGS__}) / sizeof(term)

/* So that each check is as thorough as a context's first. */
static const term_store *rested(const term_store *ts)
{
    pool_annex(ts->env->root)->env->budget.work = 0;
    return ts;
}

static term int_variable(term_store *ts)
{
    return term_var(ts, SORT_INT, NULL);
}

static void a_read_passes_only_the_stores_at_other_indices(void **state)
{
    term_store *ts = terms_new(*state);
    term a = term_var(ts, sort_array(ts, SORT_INT, SORT_INT), "a"), i = int_variable(ts);
    term chain = a;
    term_vec clause = {0};
    for (int k = 0; k < 100; k++) {
        term j = k % 2 ? int_variable(ts) : term_int(ts, k);
        chain = term_store_into(ts, chain, j, int_variable(ts));
        vec_push(*state, &clause, term_eq(ts, i, j));
    }
    vec_push(*state, &clause, term_eq(ts, term_select(ts, chain, i), term_select(ts, a, i)));
    assert_true(axioms_imply(ts, term_any(ts, clause.items, clause.count)));
    assert_int_equal(ts->env->counters.checks_proved, 1);
    clause.items[40] = FALSE_TERM;
    assert_false(axioms_imply(ts, term_any(ts, clause.items, clause.count)));
}

static void only_their_own_witness_shows_two_arrays_equal(void **state)
{
    term_store *ts = terms_new(*state);
    sort s = sort_array(ts, SORT_INT, SORT_BOOL);
    term a = term_var(ts, s, "a"), b = term_var(ts, s, "b"), c = term_var(ts, s, "c");
    term witness = term_skolem(ts, SORT_INT, SKOLEM_ARRAY, a, b);
    for (term other = b; other <= c; other++) {
        term agree = term_eq(ts, term_select(ts, a, witness), term_select(ts, other, witness));
        assert_int_equal(axioms_imply(ts, term_implies(ts, agree, term_eq(ts, a, other))),
                         other == b);
    }
}

static void constant_arrays_agree_only_if_the_stores_leave_an_index(void **state)
{
    term_store *ts = terms_new(*state);
    sort s = sort_array(ts, SORT_BOOL, SORT_INT);
    term x = int_variable(ts), y = int_variable(ts), changed = term_const_array(ts, s, x);
    for (int stores = 1; stores <= 2; stores++) {
        changed = term_store_into(ts, changed, term_var(ts, SORT_BOOL, NULL), y);
        term same = term_eq(ts, changed, term_const_array(ts, s, y));
        assert_int_equal(axioms_imply(ts, term_implies(ts, same, term_eq(ts, x, y))), stores == 1);
    }
}

enum { NIL, CONS };
enum { HEAD, TAIL };

static sort list_sort(term_store *ts)
{
    sort list = sort_declare(ts, SORT_KIND_DATATYPE, "List");
    constructor constructors[] = {{"nil", 0, 0}, {"cons", 0, 2}};
    datatype_field fields[] = {{"head", SORT_INT}, {"tail", list}};
    datatype body = {2, 2, .constructors = constructors, .fields = fields};
    assert_true(datatypes_define(ts, &list, &body, 1));
    return list;
}

static term cons(term_store *ts, term head, term tail)
{
    return term_construct(ts, sort_of(ts, tail), CONS, (term[]){head, tail});
}

static void a_datum_has_a_constructor_and_is_no_part_of_itself(void **state)
{
    term_store *ts = terms_new(*state);
    sort list = list_sort(ts);
    term l = term_var(ts, list, "l"), m = term_var(ts, list, "m"), x = int_variable(ts);
    assert_true(axioms_imply(ts, term_or(ts, term_is(ts, NIL, l), term_is(ts, CONS, l))));
    assert_false(axioms_imply(ts, term_or(ts, term_is(ts, NIL, l), term_is(ts, CONS, m))));
    term whole = term_eq(ts, l, cons(ts, term_field(ts, HEAD, l), term_field(ts, TAIL, l)));
    assert_true(axioms_imply(ts, term_eq(ts, term_is(ts, CONS, l), whole)));
    assert_false(axioms_imply(ts, whole));
    term longer = term_ne(ts, l, cons(ts, x, m));
    assert_true(axioms_imply(ts, term_or(ts, longer, term_ne(ts, m, cons(ts, x, l)))));
    assert_false(axioms_imply(ts, longer));
}

static void a_call_is_judged_by_the_body_of_its_function(void **state)
{
    term_store *ts = terms_new(*state);
    sort list = list_sort(ts), signature = sort_function(ts, &list, 1, SORT_INT);
    term size = term_var(ts, signature, "size"), l = term_var(ts, list, "l");
    term tail = term_field(ts, TAIL, l), zero = term_int(ts, 0), one = term_int(ts, 1);
    term_define(
        ts, size, &l,
        term_ite(ts, term_is(ts, NIL, l), zero, term_add(ts, one, term_apply(ts, size, &tail))));
    term twin = term_skolem(ts, signature, SKOLEM_OTHER, size, 0), m = term_var(ts, list, "m");
    assert_true(lemma_is_valid(rested(ts), term_le(ts, zero, term_apply(ts, twin, &m))));
    assert_false(lemma_is_valid(rested(ts), term_le(ts, one, term_apply(ts, twin, &m))));
}

static void a_tangent_is_tried_at_the_corner_that_its_premises_name(void **state)
{
    term_store *ts = terms_new(*state);
    term x = int_variable(ts), y = int_variable(ts);
    term corner =
        term_and(ts, term_ge(ts, x, term_int(ts, 70001)), term_ge(ts, y, term_int(ts, 93)));
    for (int excess = 0; excess <= 1; excess++) {
        term bound = term_ge(ts, term_mul(ts, x, y), term_int(ts, 70001 * 93 + excess));
        assert_int_equal(lemma_is_valid(rested(ts), term_implies(ts, corner, bound)), excess == 0);
    }
    assert_int_equal(ts->env->counters.checks_tested, 1);
}

static void the_parts_of_a_string_have_their_meaning(void **state)
{
    term_store *ts = terms_new(*state);
    term s = term_var(ts, SORT_STRING, "s"), t = term_var(ts, SORT_STRING, "t");
    term occurs = term_string_op(ts, STRING_CONTAINS, TERMS(s, t));
    term before = term_skolem(ts, SORT_STRING, SKOLEM_STRING, occurs, 0);
    term after = term_skolem(ts, SORT_STRING, SKOLEM_STRING, occurs, 1);
    term right = term_eq(ts, s, term_string_op(ts, STRING_CONCAT, TERMS(before, t, after)));
    term swapped = term_eq(ts, s, term_string_op(ts, STRING_CONCAT, TERMS(after, t, before)));
    assert_true(lemma_is_valid(rested(ts), term_implies(ts, occurs, right)));
    assert_false(lemma_is_valid(rested(ts), term_implies(ts, occurs, swapped)));
    assert_false(lemma_is_valid(rested(ts), right));
}

static void a_string_is_steered_into_all_the_languages_of_the_premises(void **state)
{
    term_store *ts = terms_new(*state);
    term s = term_var(ts, SORT_STRING, "s");
    term code = term_in_regex(ts, s, term_regex_loop(ts, term_regex_range(ts, 'K', 'T'), 20, 40));
    term other = term_in_regex(ts, s, term_regex_loop(ts, term_regex_range(ts, 'T', 'Z'), 30, 50));
    for (int most = 39; most <= 40; most++) {
        term is_short = term_le(ts, term_length(ts, s), term_int(ts, most));
        term lemma = term_any(ts, TERMS(term_not(ts, code), term_not(ts, other), is_short));
        assert_int_equal(lemma_is_valid(rested(ts), lemma), most == 40);
    }
}

static void premises_that_cannot_hold_are_counted(void **state)
{
    term_store *ts = terms_new(*state);
    term x = int_variable(ts), square = term_mul(ts, x, x);
    term lemma = term_or(ts, term_ge(ts, square, term_int(ts, 0)), term_ge(ts, square, x));
    assert_true(lemma_is_valid(rested(ts), lemma));
    assert_int_equal(ts->env->counters.checks_vacuous, 1);
}

static void a_narrow_rewrite_is_proved_and_a_wide_one_tested(void **state)
{
    term_store *ts = terms_new(*state);
    for (uint32_t width = 4; width <= 32; width *= 8) {
        term x = term_var(ts, sort_bits(ts, width), "x"), y = term_var(ts, sort_of(ts, x), "y");
        term sum = term_bits_op(ts, BITS_ADD, x, term_bits(ts, width, num_of(5)));
        for (int moved = 5; moved <= 6; moved++) {
            term rest = term_bits_op(ts, BITS_SUB, y, term_bits(ts, width, num_of(moved)));
            assert_int_equal(
                rewrite_keeps_value(rested(ts), term_eq(ts, sum, y), term_eq(ts, x, rest)),
                moved == 5);
        }
    }
    assert_int_equal(ts->env->counters.checks_proved, 1);
    assert_int_equal(ts->env->counters.checks_tested, 1);
}

static void a_rewrite_may_look_deep_and_its_check_leaves_no_mark(void **state)
{
    term_store *ts = terms_new(*state);
    term x = term_var(ts, sort_bits(ts, 16), "x"), sum = x;
    for (int i = 0; i < 20; i++)
        sum = term_bits_op(ts, BITS_ADD, sum, term_bits(ts, 16, NUM_ONE));
    term right = term_bits_op(ts, BITS_ADD, x, term_bits(ts, 16, num_of(20)));
    term wrong = term_bits_op(ts, BITS_ADD, x, term_bits(ts, 16, num_of(21)));
    uint64_t work = ts->env->budget.work, terms = terms_count(ts), memory = ts->env->memory.used;
    assert_true(rewrite_keeps_value(rested(ts), sum, right));
    assert_false(rewrite_keeps_value(rested(ts), sum, wrong));
    assert_int_equal(ts->env->counters.checks_missed, 0);
    assert_int_equal(ts->env->budget.work, work);
    assert_int_equal(terms_count(ts), terms);
    assert_int_equal(ts->env->memory.used, memory);
}

static void a_circuit_must_have_the_value_and_keep_to_its_range(void **state)
{
    term_store *ts = terms_new(*state);
    term x = term_var(ts, sort_bits(ts, 2), "x");
    term sum = term_bits_op(ts, BITS_ADD, x, term_var(ts, sort_of(ts, x), "y"));
    uint64_t a[] = {0xaaaaaaaaaaaaaaaa, 0}, b[] = {0xcccccccccccccccc, 0};
    simulated_word operands[] = {{a, 0, 1}, {b, 0, 1}};
    uint64_t right[] = {a[0] ^ b[0], a[0] & b[0]}, no_carry[] = {a[0] ^ b[0], 0};
    assert_true(circuit_computes(ts, sum, operands, (simulated_word){right, 0, 2}));
    rested(ts);
    assert_false(circuit_computes(ts, sum, operands, (simulated_word){no_carry, 0, 2}));
    rested(ts);
    assert_false(circuit_computes(ts, sum, operands, (simulated_word){NULL, 0, 1}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(a_read_passes_only_the_stores_at_other_indices),
        pool_test(only_their_own_witness_shows_two_arrays_equal),
        pool_test(constant_arrays_agree_only_if_the_stores_leave_an_index),
        pool_test(a_datum_has_a_constructor_and_is_no_part_of_itself),
        pool_test(a_call_is_judged_by_the_body_of_its_function),
        pool_test(a_tangent_is_tried_at_the_corner_that_its_premises_name),
        pool_test(the_parts_of_a_string_have_their_meaning),
        pool_test(a_string_is_steered_into_all_the_languages_of_the_premises),
        pool_test(premises_that_cannot_hold_are_counted),
        pool_test(a_narrow_rewrite_is_proved_and_a_wide_one_tested),
        pool_test(a_rewrite_may_look_deep_and_its_check_leaves_no_mark),
        pool_test(a_circuit_must_have_the_value_and_keep_to_its_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

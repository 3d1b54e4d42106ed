/* The checker of arithmetic takes a true lemma, and refuses one that is slightly wrong. */
#include "checkers/arith/checker.h"
#include "tests/support.h"

enum { X, Y, Z, W, ORIGINALS, FIRST_ATOM = 20 };
enum { HOLDS = 2, IN_USE = 4, WHEN = 6 }; /* literals that are no atoms */

typedef struct {
    arith_checker *checker;
    arena numbers;
    uint32_t variables, next_literal;
} bench;

static bool is_constant_true(void *context, uint32_t literal)
{
    (void)context;
    return literal == 0;
}

static bench open_bench(void **state, bool integers)
{
    bench c = {arith_checker_new(*state, is_constant_true, NULL), arena_in(*state), ORIGINALS,
               FIRST_ATOM};
    for (int i = 0; i < ORIGINALS; i++)
        checker_declare_variable(c.checker, integers);
    return c;
}

static void add(bench *c, int64_t coefficient, uint32_t var)
{
    checker_add_term(c->checker, num_of(coefficient), var);
}

static uint32_t name_sum(bench *c, int64_t x, int64_t y, int64_t z, int64_t w)
{
    const int64_t coefficients[] = {x, y, z, w};
    checker_declare_variable(c->checker, true);
    for (uint32_t v = 0; v < ORIGINALS; v++)
        add(c, coefficients[v], v);
    checker_define_variable(c->checker);
    return c->variables++;
}

static uint32_t new_atom(bench *c, uint32_t var, int64_t at, bool is_strict)
{
    checker_declare_atom(c->checker, c->next_literal += 2, var, num_of(at), is_strict);
    return c->next_literal;
}

static uint32_t at_most(bench *c, uint32_t var, int64_t at)
{
    return new_atom(c, var, at, false);
}

static uint32_t below(bench *c, uint32_t var, int64_t at)
{
    return new_atom(c, var, at, true);
}

static uint32_t above(bench *c, uint32_t var, int64_t at)
{
    return at_most(c, var, at) ^ 1;
}

static void confine(bench *c, uint32_t var, int64_t least, int64_t greatest)
{
    checker_assume(c->checker, below(c, var, least) ^ 1);
    checker_assume(c->checker, at_most(c, var, greatest));
}

static bool is_valid(bench *c, const uint32_t *literals, size_t size)
{
    ruling r = checker_rule_on_clause(c->checker, literals, (uint32_t)(size / sizeof *literals));
    assert_int_not_equal(r, RULING_UNDECIDED);
    return r == RULING_VALID;
}

#define ADMITS(c, ...) is_valid(c, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}))

static void an_atom_implies_only_weaker_ones(void **state)
{
    bench c = open_bench(state, false);
    assert_true(ADMITS(&c, below(&c, X, 3) ^ 1, at_most(&c, X, 3)));
    assert_false(ADMITS(&c, above(&c, X, 3), below(&c, X, 3)));
    assert_false(ADMITS(&c, above(&c, X, 3), at_most(&c, Y, 4)));
}

static void only_integers_have_nothing_between_neighbours(void **state)
{
    for (int integers = 0; integers < 2; integers++) {
        bench c = open_bench(state, integers);
        assert_int_equal(ADMITS(&c, below(&c, X, 3) ^ 1, at_most(&c, X, 2)), integers);
    }
}

static bool says_that_triple_is_at_most_seven(bench *c, uint32_t literal)
{
    add(c, 3, X);
    add(c, 3, Y);
    return checker_rule_on_atom(c->checker, literal, num_of(-7), true) == RULING_VALID;
}

static void a_literal_must_mean_its_comparison(void **state)
{
    bench c = open_bench(state, true);
    uint32_t sum = name_sum(&c, 1, 1, 0, 0), other = name_sum(&c, 1, 2, 0, 0);
    assert_true(says_that_triple_is_at_most_seven(&c, at_most(&c, sum, 2)));
    assert_false(says_that_triple_is_at_most_seven(&c, at_most(&c, sum, 3)));
    assert_false(says_that_triple_is_at_most_seven(&c, above(&c, sum, 1)));
    assert_false(says_that_triple_is_at_most_seven(&c, at_most(&c, other, 2)));
}

/* x + factor * y - sum = 0 */
static void hint_sum(bench *c, int64_t factor, uint32_t sum)
{
    add(c, 1, X);
    add(c, factor, Y);
    add(c, -1, sum);
    checker_hint_row(c->checker, 0);
}

static void a_farkas_combination_needs_its_identity_and_each_bound(void **state)
{
    bench c = open_bench(state, false);
    uint32_t sum = name_sum(&c, 1, 2, 0, 0), x = above(&c, X, 1), y = above(&c, Y, 2);
    hint_sum(&c, 2, sum);
    assert_true(ADMITS(&c, x, y, at_most(&c, sum, 5)));
    hint_sum(&c, 2, sum);
    assert_false(ADMITS(&c, x, y, below(&c, sum, 5)));
    hint_sum(&c, 2, sum);
    assert_false(ADMITS(&c, x, at_most(&c, sum, 5)));
    hint_sum(&c, 1, sum);
    assert_false(ADMITS(&c, x, y, at_most(&c, sum, 3)));
}

static void a_fact_lasts_until_its_scope_ends(void **state)
{
    bench c = open_bench(state, false);
    uint32_t sum = name_sum(&c, 1, 1, 0, 0), conclusion = at_most(&c, sum, 2);
    checker_push(c.checker);
    confine(&c, X, 0, 1);
    confine(&c, Y, 0, 1);
    for (int64_t end = 1; end <= 2; end++) {
        hint_sum(&c, 1, sum);
        ruling r =
            checker_rule_on_fact(c.checker, sum, true, (checked_end){num_of(end), true, false});
        assert_int_equal(r, end == 2 ? RULING_VALID : RULING_WRONG);
    }
    assert_true(ADMITS(&c, conclusion));
    checker_pop(c.checker);
    assert_false(ADMITS(&c, conclusion));
}

static bool admits_that_y_follows_x(bench *c)
{
    add(c, 1, X);
    add(c, -1, Y);
    checker_hint_row(c->checker, 0);
    return ADMITS(c, above(c, X, 1), at_most(c, Y, 1));
}

static void a_row_may_leave_out_only_what_is_zero_for_good(void **state)
{
    bench c = open_bench(state, false);
    uint32_t first = name_sum(&c, 1, 0, -1, 0), second = name_sum(&c, 0, 1, -1, 0);
    confine(&c, first, 0, 0);
    assert_int_equal(checker_rule_on_zero(c.checker, first), RULING_VALID);
    assert_int_equal(checker_rule_on_zero(c.checker, second), RULING_WRONG);
    assert_false(admits_that_y_follows_x(&c));
    confine(&c, second, 0, 0);
    assert_int_equal(checker_rule_on_zero(c.checker, second), RULING_VALID);
    assert_true(admits_that_y_follows_x(&c));
}

static void the_gcd_test_needs_a_remainder(void **state)
{
    for (int64_t value = 1; value <= 2; value++) {
        bench c = open_bench(state, true);
        uint32_t sum = name_sum(&c, 2, 4, 0, 0);
        add(&c, 2, X);
        add(&c, 4, Y);
        add(&c, -1, sum);
        checker_hint_split(c.checker, num_of(2));
        assert_int_equal(ADMITS(&c, below(&c, sum, value), above(&c, sum, value)), value == 1);
    }
}

/* With 3x + y = 1 and y >= 0, an integer x needs y >= 1. */
static bool admits_cut(void **state, bool integers, int64_t least)
{
    bench c = open_bench(state, integers);
    uint32_t sum = name_sum(&c, 3, 1, 0, 0);
    confine(&c, sum, 1, 1);
    add(&c, 1, sum);
    add(&c, -1, Y);
    add(&c, -3, X);
    checker_hint_split(c.checker, num_of(3));
    checker_hint_weight(c.checker, Y, num_fraction(&c.numbers, 1, least), NUM_ZERO);
    return ADMITS(&c, below(&c, Y, 0), below(&c, Y, least) ^ 1);
}

static void a_cut_may_not_go_too_deep(void **state)
{
    assert_true(admits_cut(state, true, 1));
    assert_false(admits_cut(state, true, 2));
    assert_false(admits_cut(state, false, 1));
}

/* With x = 3y + 1 and x = 2z, x is 4 more than a multiple of 6. */
static bool admits_tightening(void **state, int64_t least, bool hints_both)
{
    bench c = open_bench(state, true);
    uint32_t thirds = name_sum(&c, 1, -3, 0, 0), halves = name_sum(&c, 1, 0, -2, 0);
    confine(&c, thirds, 1, 1);
    confine(&c, halves, 0, 0);
    checker_hint_equation(c.checker, thirds);
    if (hints_both)
        checker_hint_equation(c.checker, halves);
    return ADMITS(&c, below(&c, X, 5), below(&c, X, least) ^ 1);
}

static void equations_tighten_a_bound_to_the_next_solution(void **state)
{
    assert_true(admits_tightening(state, 10, true));
    assert_false(admits_tightening(state, 11, true));
    assert_false(admits_tightening(state, 10, false));
}

static void hint_members(bench *c)
{
    for (uint32_t i = X; i <= Z; i++)
        checker_hint_member(c->checker, i);
}

/* x, y and z lie from 1 to 3, and differ. */
static bench open_distinct(void **state)
{
    bench c = open_bench(state, true);
    for (uint32_t v = X; v <= Z; v++) {
        confine(&c, v, 1, 3);
        add(&c, 1, v);
        checker_declare_member(c.checker, 0, HOLDS, v == Z ? IN_USE : 0, v, NUM_ZERO);
    }
    return c;
}

static void a_pigeonhole_needs_each_bound_gap_and_condition(void **state)
{
    bench c = open_distinct(state);
    checked_end three = {num_of(3), true, false};
    checker_declare_gap(c.checker, WHEN, Z, three, three);
    uint32_t clause[] = {HOLDS ^ 1, IN_USE ^ 1, WHEN ^ 1, above(&c, X, 2), above(&c, Y, 2)};
    hint_members(&c);
    assert_true(is_valid(&c, clause, sizeof clause));
    for (size_t i = 0; i < sizeof clause / sizeof *clause; i++) {
        uint32_t omitted = clause[i];
        clause[i] = 1;
        hint_members(&c);
        assert_false(is_valid(&c, clause, sizeof clause));
        clause[i] = omitted;
    }
}

static void different_members_add_up_to_their_least_sum(void **state)
{
    bench c = open_distinct(state);
    uint32_t sum = name_sum(&c, 1, 1, 1, 0);
    for (int64_t limit = 5; limit <= 6; limit++) {
        hint_members(&c);
        checker_hint_total(c.checker, sum);
        assert_int_equal(ADMITS(&c, HOLDS ^ 1, IN_USE ^ 1, above(&c, sum, limit)), limit == 5);
    }
}

static void a_pair_is_kept_apart_only_from_zero(void **state)
{
    bench c = open_distinct(state);
    uint32_t gap = name_sum(&c, 1, -1, 0, 0);
    for (int64_t at = 0; at <= 1; at++) {
        checker_hint_member(c.checker, X);
        checker_hint_member(c.checker, Y);
        assert_int_equal(ADMITS(&c, HOLDS ^ 1, below(&c, gap, at), above(&c, gap, at)), at == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(an_atom_implies_only_weaker_ones),
        pool_test(only_integers_have_nothing_between_neighbours),
        pool_test(a_literal_must_mean_its_comparison),
        pool_test(a_farkas_combination_needs_its_identity_and_each_bound),
        pool_test(a_fact_lasts_until_its_scope_ends),
        pool_test(a_row_may_leave_out_only_what_is_zero_for_good),
        pool_test(the_gcd_test_needs_a_remainder),
        pool_test(a_cut_may_not_go_too_deep),
        pool_test(equations_tighten_a_bound_to_the_next_solution),
        pool_test(a_pigeonhole_needs_each_bound_gap_and_condition),
        pool_test(different_members_add_up_to_their_least_sum),
        pool_test(a_pair_is_kept_apart_only_from_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

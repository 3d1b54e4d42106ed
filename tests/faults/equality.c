/* The checkers of congruence and of tables take a true lemma, and refuse one that is slightly
 * wrong.
 */
#include "checkers/equality/congruence.h"
#include "checkers/equality/lookups.h"
#include "terms/build.h"
#include "tests/support.h"

#define LIST(...) (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

typedef struct {
    term_store *ts;
    congruence_checker *checker;
    term f, g, x, y, z;
    uint32_t next_literal;
} bench;

static bench open_bench(void **state)
{
    bench c = {.ts = terms_new(*state)};
    sort binary = sort_function(c.ts, (sort[]){SORT_INT, SORT_INT}, 2, SORT_INT);
    c.checker = congruence_checker_new(*state, c.ts);
    c.f = term_var(c.ts, binary, "f");
    c.g = term_var(c.ts, binary, "g");
    c.x = term_var(c.ts, SORT_INT, "x");
    c.y = term_var(c.ts, SORT_INT, "y");
    c.z = term_var(c.ts, SORT_INT, "z");
    return c;
}

static uint32_t equal(bench *c, term a, term b)
{
    congruence_declare_atom(c->checker, c->next_literal += 2, term_eq(c->ts, a, b));
    return c->next_literal;
}

static uint32_t unequal(bench *c, term a, term b)
{
    return equal(c, a, b) ^ 1;
}

static term call(bench *c, term function, term a, term b)
{
    return term_apply(c->ts, function, (term[]){a, b});
}

/* That `x = y` makes the terms equal. */
static bool admits_step(bench *c, term a, term b)
{
    congruence_hint(c->checker, term_eq(c->ts, a, b), TRUE_TERM);
    congruence_hint(c->checker, a, b);
    return congruence_admits_clause(c->checker, LIST(unequal(c, c->x, c->y), equal(c, a, b)));
}

static void congruence_needs_one_function_and_equal_operands_in_order(void **state)
{
    bench c = open_bench(state);
    term first = call(&c, c.f, c.x, c.z);
    assert_true(admits_step(&c, first, call(&c, c.f, c.y, c.z)));
    assert_false(admits_step(&c, first, call(&c, c.g, c.y, c.z)));
    assert_false(admits_step(&c, first, call(&c, c.f, c.z, c.y)));
    assert_false(admits_step(&c, first, call(&c, c.f, c.y, c.y)));
    assert_false(admits_step(&c, c.x, c.z));
}

static void one_term_cannot_equal_two_constants(void **state)
{
    bench c = open_bench(state);
    term one = term_int(c.ts, 1), two = term_int(c.ts, 2);
    uint32_t not_one = unequal(&c, c.x, one);
    assert_true(congruence_admits_clause(c.checker, LIST(not_one, unequal(&c, c.x, two))));
    assert_false(congruence_admits_clause(c.checker, LIST(not_one, unequal(&c, c.y, two))));
}

static void a_literal_of_arithmetic_follows_only_from_its_own_equation(void **state)
{
    enum { BOUND = 100 };
    bench c = open_bench(state);
    congruence_declare_consequence(c.checker, BOUND, c.x, c.y);
    assert_true(congruence_admits_clause(c.checker, LIST(unequal(&c, c.x, c.y), BOUND)));
    assert_false(congruence_admits_clause(c.checker, LIST(unequal(&c, c.x, c.y), BOUND ^ 1)));
    assert_false(congruence_admits_clause(c.checker, LIST(unequal(&c, c.x, c.z), BOUND)));
}

static void an_equality_of_the_root_lasts_until_its_scope_ends(void **state)
{
    bench c = open_bench(state);
    term a = call(&c, c.f, c.x, c.x), b = call(&c, c.f, c.y, c.x);
    congruence_push(c.checker);
    congruence_assume(c.checker, equal(&c, c.x, c.y));
    assert_true(congruence_admits_fact(c.checker, a, b));
    congruence_pop(c.checker);
    assert_false(congruence_admits_fact(c.checker, a, b));
}

static void a_clause_of_ackermann_needs_every_operand(void **state)
{
    bench c = open_bench(state);
    term a = call(&c, c.f, c.x, c.y), b = call(&c, c.f, c.y, c.z);
    term clause[] = {term_eq(c.ts, a, b), term_ne(c.ts, c.x, c.y), term_ne(c.ts, c.y, c.z)};
    for (uint32_t count = 2; count <= 3; count++) {
        congruence_hint(c.checker, a, b);
        assert_int_equal(congruence_admits_formulas(c.checker, clause, count), count == 3);
    }
}

enum { OPERAND, RESULT, FIRST_CELL, WIDTH = 3, NO_LOOKUP = 1 };

static uint32_t has(uint32_t unknown, uint32_t v)
{
    return 2 * (1 + unknown * WIDTH + v);
}

static uint32_t lacks(uint32_t unknown, uint32_t v)
{
    return has(unknown, v) ^ 1;
}

static lookup_checker *open_table(void **state)
{
    static const uint32_t cells[WIDTH] = {FIRST_CELL, FIRST_CELL + 1, FIRST_CELL + 2};
    lookup_checker *ch = lookup_checker_new(*state, WIDTH);
    for (uint32_t u = 0; u < FIRST_CELL + WIDTH; u++)
        lookup_declare_unknown(ch, (uint32_t[]){has(u, 0), has(u, 1), has(u, 2)});
    lookup_declare(ch, RESULT, cells, LIST(OPERAND));
    return ch;
}

static void an_unknown_has_just_one_value(void **state)
{
    lookup_checker *ch = open_table(state);
    uint32_t u = RESULT;
    assert_true(lookup_admits_clause(ch, NO_LOOKUP, LIST(lacks(u, 0), lacks(u, 1))));
    assert_true(lookup_admits_clause(ch, NO_LOOKUP, LIST(has(u, 0), has(u, 1), has(u, 2))));
    assert_false(lookup_admits_clause(ch, NO_LOOKUP, LIST(has(u, 0), has(u, 1))));
    assert_false(lookup_admits_clause(ch, NO_LOOKUP, LIST(lacks(u, 0), lacks(OPERAND, 1))));
}

static void a_result_equals_only_the_selected_cell(void **state)
{
    lookup_checker *ch = open_table(state);
    uint32_t other_cell = lacks(FIRST_CELL + 1, 2);
    assert_true(lookup_admits_clause(ch, 0, LIST(lacks(OPERAND, 1), other_cell, has(RESULT, 2))));
    assert_false(lookup_admits_clause(ch, 0, LIST(lacks(OPERAND, 0), other_cell, has(RESULT, 2))));
    assert_false(lookup_admits_clause(ch, 0, LIST(lacks(OPERAND, 1), other_cell, has(RESULT, 1))));
    assert_false(lookup_admits_clause(ch, 0, LIST(other_cell, has(RESULT, 2))));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(congruence_needs_one_function_and_equal_operands_in_order),
        pool_test(one_term_cannot_equal_two_constants),
        pool_test(a_literal_of_arithmetic_follows_only_from_its_own_equation),
        pool_test(an_equality_of_the_root_lasts_until_its_scope_ends),
        pool_test(a_clause_of_ackermann_needs_every_operand),
        pool_test(an_unknown_has_just_one_value),
        pool_test(a_result_equals_only_the_selected_cell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

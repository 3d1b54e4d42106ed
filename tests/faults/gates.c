/* The checker of gates takes the right clauses, and refuses ones that are slightly wrong. */
#include "checkers/gates.h"
#include "tests/support.h"

enum { A = 2, B = 4, C = 6, OUT = 400, LATER = 402 };

static void expect_inputs(gate_checker *ch, expected_gate kind, uint32_t count)
{
    gate_checker_expect(ch, kind);
    for (uint32_t i = 0; i < count; i++)
        gate_checker_add_input(ch, A + 2 * i, 0);
}

/* The long clause lacks the input `omitted`, if there is such. */
static gate_ruling rule_on_conjunction(gate_checker *ch, uint32_t count, uint32_t omitted)
{
    uint32_t clause[OUT] = {OUT}, size = 1;
    expect_inputs(ch, EXPECT_AND, count);
    for (uint32_t i = 0; i < count; i++) {
        gate_checker_add_clause(ch, (uint32_t[]){OUT ^ 1, A + 2 * i}, 2);
        if (i != omitted)
            clause[size++] = (A + 2 * i) ^ 1;
    }
    gate_checker_add_clause(ch, clause, size);
    return gate_checker_rule(ch, OUT);
}

static void a_conjunction_of_any_width_needs_each_input(void **state)
{
    static const uint32_t widths[] = {2, 6, 7, 63, 64, 130};
    gate_checker *ch = gate_checker_new(*state);
    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++) {
        uint32_t count = widths[i];
        assert_int_equal(rule_on_conjunction(ch, count, count),
                         count <= 6 ? GATE_IS_PROVED : GATE_IS_TESTED);
        for (uint32_t omitted = 0; omitted < count; omitted++)
            assert_int_equal(rule_on_conjunction(ch, count, omitted), GATE_IS_WRONG);
    }
}

static void a_choice_needs_each_of_its_clauses(void **state)
{
    static const uint32_t clauses[][3] = {
        {A ^ 1, B ^ 1, OUT}, {A ^ 1, B, OUT ^ 1}, {A, C ^ 1, OUT}, {A, C, OUT ^ 1}};
    gate_checker *ch = gate_checker_new(*state);
    for (uint32_t omitted = 0; omitted <= 4; omitted++) {
        expect_inputs(ch, EXPECT_ITE, 3);
        for (uint32_t i = 0; i < 4; i++)
            if (i != omitted)
                gate_checker_add_clause(ch, clauses[i], 3);
        assert_int_equal(gate_checker_rule(ch, OUT), omitted == 4 ? GATE_IS_PROVED : GATE_IS_WRONG);
    }
}

static void an_earlier_output_serves_only_for_the_same_function(void **state)
{
    gate_checker *ch = gate_checker_new(*state);
    rule_on_conjunction(ch, 2, 2);
    for (int fixed = -1; fixed <= 1; fixed++) {
        expect_inputs(ch, EXPECT_MAJORITY, 2);
        gate_checker_add_input(ch, C, fixed);
        assert_int_equal(gate_checker_rule(ch, OUT), fixed < 0 ? GATE_IS_PROVED : GATE_IS_WRONG);
    }
    expect_inputs(ch, EXPECT_AND, 2);
    assert_int_equal(gate_checker_rule(ch, OUT ^ 1), GATE_IS_WRONG);
    assert_int_equal(gate_checker_rule(ch, LATER), GATE_IS_WRONG);
}

static void only_a_fixed_input_folds_a_gate_away(void **state)
{
    gate_checker *ch = gate_checker_new(*state);
    for (int fixed = -1; fixed <= 1; fixed++) {
        gate_checker_expect(ch, EXPECT_ITE);
        gate_checker_add_input(ch, A ^ 1, fixed);
        gate_checker_add_input(ch, B, 0);
        gate_checker_add_unread_input(ch);
        assert_int_equal(gate_checker_rule(ch, B), fixed > 0 ? GATE_IS_PROVED : GATE_IS_WRONG);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(a_conjunction_of_any_width_needs_each_input),
        pool_test(a_choice_needs_each_of_its_clauses),
        pool_test(an_earlier_output_serves_only_for_the_same_function),
        pool_test(only_a_fixed_input_folds_a_gate_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

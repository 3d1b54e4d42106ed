/* The moves of the local search. Most problems here have so few solutions that only the inversion
 * of their operator can find one within the patience. */
#include "tests/smt/sls_support.h"

#include "smt/sls/solve.h"
#include "smt/solver.h"

enum { SEEDS = 5, PATIENCE = 10000, MOVES = 300 };

#define WIDE "int in 0..99999999 "
#define WORD "string matches /[a-z]{8}/ "
#define ROSTER                                                                                     \
    "record Shift { who: int in 1..20, start: int in 0..999 } shifts: list(70..70) of Shift "      \
    "require all(a.start + 8 <= b.start or b.start + 8 <= a.start "                                \
    "for i, a in shifts for j, b in shifts if i < j and a.who == b.who)"

static void expect_solved(pool *p, const char *source)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        sls_fixture *f = fixture_of(p, source, seed);
        if (!f->graph || !is_solved(f, PATIENCE))
            fail_msg("%s: stuck with the seed %d", source, (int)seed);
        pool_free(f->pool);
    }
}

static void sums_are_inverted(void **state)
{
    expect_solved(*state, "a, b, c, d, e: " WIDE "require a + b + c + d + e == 1000");
    expect_solved(*state, "a, b, c: " WIDE "require 1001 * a + 77 * b + 13 * c == 123456789");
    expect_solved(*state, "a, b, c, d, e: real in 0..1 require a + b + c + d + e > 4.9999");
}

static void products_and_squares_are_inverted(void **state)
{
    expect_solved(*state, "x, y: int in 2..99999999 require 1000000 <= x * y <= 1000020");
    expect_solved(*state, "x: int in -99999999..0 require x * x == 12345 * 12345");
    expect_solved(*state, "x: real in 0..99999 require 2 < x * x < 2.01");
}

static void divisions_are_inverted(void **state)
{
    expect_solved(*state, "x: " WIDE "y: int in 7..9 require x div y == 1234567");
    expect_solved(*state, "y: int in 1..99999999 require 99999999 div y == 99999");
    expect_solved(*state, "x: int in 0..1 y: int in 1..99999999999 "
                          "require 999999999999 div y == 99999 or x * y < 0");
    expect_solved(*state, "x, y: " WIDE "require (31 * x + y * y) mod 999983 == 1");
    expect_solved(*state, "x, y: real in 1..99999 require 3.14159 < x / y < 3.1416");
    expect_solved(*state, "x: real in 0..99999999 require floor(x * 1.19) == 4321");
}

static void choices_and_connectives_are_inverted(void **state)
{
    expect_solved(*state, "x, y: " WIDE "require (if x == 77 then y else -1) == 4242");
    expect_solved(*state, "x, y: " WIDE "require (x == 5 and y == 6) or (x == 8 and y == 9)");
    expect_solved(*state, "x, y: " WIDE "require max(x, y) == 12 and min(x, y) == 11");
}

static void clashes_are_mended_and_made(void **state)
{
    expect_solved(*state, "xs: list(40..40) of int in 1..40 require distinct(xs)");
    expect_solved(*state, "xs: list(5..5) of " WIDE "require not distinct(xs)");
    expect_solved(*state, "ws: list(9..9) of string matches /[a-i]/ require distinct(ws)");
}

static void an_input_that_is_in_several_operands_is_corrected(void **state)
{
    expect_solved(*state, "x: " WIDE "require x + x div 3 + x div 7 + x div 11 == 36200000");
}

static void strings_are_spliced(void **state)
{
    expect_solved(*state, "s, t: " WORD "require s[2..5] + t[0..1] == \"needle\"");
    expect_solved(*state, "s, t: " WORD "require contains(s + t, \"needle\")");
    expect_solved(*state,
                  "s, t: " WORD "require starts_with(s, t[3..7]) and ends_with(s, t[0..2])");
    expect_solved(*state, "s, t: " WORD "require (s[0..2] + t[0..2]) matches /q{6}/");
    expect_solved(*state, "s, t: " WORD "require s != t and s[0..6] == t[0..6] and t < s");
}

static void lengths_are_inverted(void **state)
{
    expect_solved(*state, "s, t: string matches /[a-z]*/ require length(s + t) == 70");
    expect_solved(*state, "s, t: string(0..300) require length(s) * length(t) == 299");
}

static void numerals_are_inverted(void **state)
{
    expect_solved(*state, "s: string matches /[0-9]{12}/ require int(s) mod 999983 == 1");
    expect_solved(*state, "n: " WIDE "require string(n) + \"!\" == \"31337!\"");
    expect_solved(*state, "n, m: " WIDE "require length(string(n)) + length(string(m)) == 3");
}

static void a_sweep_builds_a_chain(void **state)
{
    const char *journey =
        "record Leg { leave: int in 0..9999999, span: int in 1..99 } legs: list(12..12) of Leg "
        "require all(legs[i].leave + legs[i].span * legs[i].span < legs[i + 1].leave for i in "
        "0..10)";
    sls_fixture *f = fixture_of(*state, journey, 1);
    int solved = 0;
    for (int i = 0; i < SEEDS; i++) {
        sls_draw_inputs(f->search, false);
        bool is_found = sls_sweep(f->search, PATIENCE);
        assert_int_equal(is_found, is_confirmed(f));
        assert_int_equal(f->search->frontier, NO_SLS_ID);
        solved += is_found;
    }
    assert_in_range(solved, SEEDS - 1, SEEDS);
}

static void an_undo_restores_the_state_and_updates_match_a_fresh_evaluation(void **state)
{
    check_moves(fixture_of(*state,
                           "xs: list(0..6) of int in 0..7 s, t: string matches /[ab]{0,2}/ "
                           "require distinct(xs) and distinct([s, t, s + t]) "
                           "require sum(xs) * length(s) mod 5 == 1 or contains(t, s)",
                           1),
                MOVES);
}

static void the_sums_of_shut_clauses_sleep_and_wake_with_the_right_values(void **state)
{
    sls_fixture *f = fixture_of(*state, ROSTER, 1);
    assert_true(f->search->has_gates);
    check_moves(f, MOVES);
    assert_true(is_solved(f, 10 * PATIENCE));
}

static void a_demand_binds_until_it_is_retracted(void **state)
{
    sls_fixture *f = fixture_of(*state, "x, y: " WIDE "z: int require z == x * y", 1);
    sls *s = f->search;
    uint32_t needs = s->constraints.count;
    sls_id z = f->graph->variables.items[2].node;
    sls_draw_inputs(s, false);
    sls_demand(s, (sls_wire){z, .set = intervals_at(&f->graph->data, num_of(91), true, true)});
    assert_true(sls_search(s, PATIENCE) && num_equal(sls_number(s, z), num_of(91)));
    sls_demand(s, (sls_wire){z, .set = intervals_at(&f->graph->data, num_of(92), true, true)});
    assert_false(sls_search(s, PATIENCE));
    sls_retract(s, needs);
    assert_true(s->broken.count == 0 && s->cost == 0 && is_confirmed(f));
}

static void resampling_changes_an_input_and_breaks_nothing(void **state)
{
    sls_fixture *f = fixture_of(*state, "x, y: " WIDE "require x * x + y * y < 1000000000", 1);
    assert_true(is_solved(f, PATIENCE));
    int changes = 0;
    for (uint32_t i = 0; i < MOVES; i++) {
        num before = sls_number(f->search, i % 2);
        sls_resample(f->search, i % 2);
        changes += !num_equal(before, sls_number(f->search, i % 2));
        assert_true(is_confirmed(f));
    }
    assert_in_range(changes, MOVES / 2, MOVES);
}

static void a_search_owes_nothing_to_earlier_ones(void **state)
{
    sls_fixture *f = fixture_of(*state,
                                "xs: list(9) of int in 0..30 s, t: " WORD
                                "require distinct(xs) and sum(x * x for x in xs) == 2000 "
                                "require contains(s + t, \"abc\") and not contains(t, s[0])",
                                1);
    uint64_t first = 0;
    for (uint64_t round = 0; round < 2 * SEEDS + 1; round++) {
        f->random = rng_seeded(round % 2 ? round : 0, 0);
        is_solved(f, round % 2 ? PATIENCE / 100 : PATIENCE);
        first = round == 0 ? state_hash(f->search) : first;
        assert_true(round % 2 || state_hash(f->search) == first);
    }
}

static void a_long_search_needs_no_more_memory_than_a_short_one(void **state)
{
    const env *e = ((pool *)*state)->env;
    sls_fixture *f = fixture_of(
        *state, "s, t: " WORD "require s + t < t + s and contains(t, s[0..2]) and t <= s", 1);
    sls_draw_inputs(f->search, false);
    assert_false(sls_search(f->search, 30 * PATIENCE));
    size_t used = e->memory.used;
    assert_false(sls_search(f->search, 300 * PATIENCE));
    assert_in_range(e->memory.used, 0, used + (1 << 20));
}

static void numbers_that_chase_their_squares_do_not_end_the_search(void **state)
{
    if (!num_can_be_big())
        skip();
    sls_fixture *f = fixture_of(*state, "x, y: int require x > y * y and y > x * x", 1);
    sls_draw_inputs(f->search, false);
    assert_false(sls_search(f->search, 30 * PATIENCE));
    assert_in_range(num_bits(sls_number(f->search, 0)), 0, 2000);
}

static void overflow_in_a_move(sls *s, void *unused)
{
    (void)unused;
    sls_set(s, 0, sls_draw_input(s, 0));
    sls_flush(s);
    sls_set(s, 1, sls_draw_input(s, 1));
    env_fail(s->pool->env, FAILURE_LIMIT, "too large");
}

static void a_move_that_overflows_is_taken_back(void **state)
{
    sls_fixture *f = fixture_of(*state, "x, y: " WIDE "require (x * y + x + y) mod 9973 == 5", 1);
    sls_draw_inputs(f->search, false);
    uint64_t before = state_hash(f->search);
    assert_false(sls_attempt_moves(f->search, overflow_in_a_move, NULL));
    assert_int_equal(state_hash(f->search), before);
    assert_true(sls_search(f->search, PATIENCE) && is_confirmed(f));
}

static sls_outcome outcome_of(pool *p, const char *source)
{
    enum { TICKS = 1000000 };
    sls_fixture *f = fixture_of(p, source, 1);
    uint64_t before = p->env->budget.work;
    sls_outcome outcome = sls_solve(p, &f->formulas, f->judge, &f->random, TICKS);
    assert_in_range(p->env->budget.work - before, 0, 2 * TICKS);
    vec_each (formula, &f->formulas)
        assert_true(outcome != SLS_SOLVED || model_holds(f->judge, *formula));
    return outcome;
}

static void solving_keeps_to_its_ticks_and_leaves_linear_rules_alone(void **state)
{
    assert_int_equal(outcome_of(*state, "x, y: " WIDE "require x * y == 1001"), SLS_SOLVED);
    assert_int_equal(outcome_of(*state, "x, y: int in 1..9999 require x * x == 2 * y * y"),
                     SLS_STUCK);
    assert_int_equal(outcome_of(*state, "x, y: " WIDE "require x < y"), SLS_UNSUITED);
}

static void the_solver_takes_a_model_from_local_search(void **state)
{
    pool *p = *state;
    p->env->options.local_after = 1;
    sls_fixture *f = fixture_of(
        p, "a, b, c: int in 2..99999 require a * b * c mod 1000003 == 77 and a < b < c", 1);
    solver *s = solver_new(p, f->terms);
    vec_each (formula, &f->formulas)
        solver_assert(s, *formula);
    assert_int_equal(solver_check(s, NULL, 0), ANSWER_SAT);
    assert_int_equal(p->env->counters.local_models, 1);
    vec_each (formula, &f->formulas)
        assert_true(model_holds(solver_model(s), *formula));
    term backwards = term_lt(f->terms, f->variables.items[2], f->variables.items[0]);
    assert_int_equal(solver_check(s, &backwards, 1), ANSWER_UNSAT);
    assert_int_equal(solver_core(s)->count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(sums_are_inverted),
        pool_test(products_and_squares_are_inverted),
        pool_test(divisions_are_inverted),
        pool_test(choices_and_connectives_are_inverted),
        pool_test(clashes_are_mended_and_made),
        pool_test(an_input_that_is_in_several_operands_is_corrected),
        pool_test(strings_are_spliced),
        pool_test(lengths_are_inverted),
        pool_test(numerals_are_inverted),
        pool_test(a_sweep_builds_a_chain),
        pool_test(an_undo_restores_the_state_and_updates_match_a_fresh_evaluation),
        pool_test(the_sums_of_shut_clauses_sleep_and_wake_with_the_right_values),
        pool_test(a_demand_binds_until_it_is_retracted),
        pool_test(resampling_changes_an_input_and_breaks_nothing),
        pool_test(a_search_owes_nothing_to_earlier_ones),
        pool_test(a_long_search_needs_no_more_memory_than_a_short_one),
        pool_test(numbers_that_chase_their_squares_do_not_end_the_search),
        pool_test(a_move_that_overflows_is_taken_back),
        pool_test(solving_keeps_to_its_ticks_and_leaves_linear_rules_alone),
        pool_test(the_solver_takes_a_model_from_local_search),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Problems whose structure the solver must see, since trying cases would take for ever. Each has to
 * be decided within a fixed amount of work. */
#include "base/random.h"
#include "tests/script.h"

enum { TICKS = 20000000 };

static text new_script(void **state)
{
    text source = text_in(*state);
    text_format(&source, "(set-option :rlimit %d)", TICKS);
    return source;
}

static void add_integer(text *source, int64_t n)
{
    if (n < 0)
        text_format(source, " (- %lld)", -(long long)n);
    else
        text_format(source, " %lld", (long long)n);
}

static void expect_answer(text *source, const char *answer)
{
    text_add(source, "(check-sat)");
    text out = script_replies(source->pool, text_string(source));
    assert_true(out.length > 0);
    out.length--;
    assert_string_equal(text_string(&out), answer);
}

/* ---- Words that wrap around ---- */

enum { WORDS = 40, WORD_SIZE = 1 << 16 };

/* Adds up the words from either end, and claims a relation between the totals. */
static text sums_of_words(void **state, bool by_ite, const char *claim)
{
    text source = new_script(state);
    for (int i = 0; i < WORDS; i++)
        text_format(&source, "(declare-const x%d Int)(assert (<= 0 x%d %d))", i, i, WORD_SIZE - 1);
    for (int side = 'a'; side <= 'b'; side++) {
        text_format(&source, "(define-fun %c0 () Int 0)", side);
        for (int i = 0; i < WORDS; i++) {
            text sum = text_in(*state);
            text_format(&sum, "(+ %c%d x%d)", side, i, side == 'a' ? i : WORDS - 1 - i);
            const char *s = text_string(&sum);
            if (by_ite)
                text_format(&source, "(define-fun %c%d () Int (ite (< %s %d) %s (- %s %d)))", side,
                            i + 1, s, WORD_SIZE, s, s, WORD_SIZE);
            else
                text_format(&source,
                            "(declare-const %c%d Int)(assert (< (- 1) %c%d %d))"
                            "(assert (or (= %c%d %s) (= %c%d (- %s %d))))",
                            side, i + 1, side, i + 1, WORD_SIZE, side, i + 1, s, side, i + 1, s,
                            WORD_SIZE);
        }
        text_format(&source, "(assert (< (- 1) %c%d %d))", side, WORDS, WORD_SIZE);
    }
    text_format(&source, "(assert (%s a%d b%d))", claim, WORDS, WORDS);
    return source;
}

static void wrapped_sums_do_not_depend_on_their_order(void **state)
{
    for (int by_ite = 0; by_ite < 2; by_ite++) {
        text differ = sums_of_words(state, by_ite, "distinct");
        expect_answer(&differ, "unsat");
        text agree = sums_of_words(state, by_ite, "=");
        expect_answer(&agree, "sat");
    }
}

static void a_long_chain_of_wrapped_sums_stays_sparse(void **state)
{
    enum { STEPS = 3000 };
    text source = new_script(state);
    text_add(&source, "(define-fun t0 () Int 0)");
    for (int i = 0; i < STEPS; i++)
        text_format(&source,
                    "(declare-const x%d Int)(assert (<= 0 x%d 99))(define-fun t%d () Int"
                    "(let ((s (+ t%d x%d))) (ite (< s 256) s (- s 256))))",
                    i, i, i + 1, i, i);
    text_format(&source, "(assert (> t%d 200))", STEPS);
    expect_answer(&source, "sat");
}

/* Notes that all differ, as do the steps between them. Knowing that a step is the difference of its
 * notes modulo 2 is of no use, and hides the bounds of the variables. */
static void a_useless_congruence_does_not_hold_up_the_search(void **state)
{
    enum { NOTES = 14 };
    text source = new_script(state);
    for (int i = 0; i < NOTES; i++)
        text_format(&source, "(declare-const x%d Int)(assert (<= 0 x%d %d))", i, i, NOTES - 1);
    for (int i = 1; i < NOTES; i++)
        text_format(&source,
                    "(declare-const y%d Int)(assert (<= 1 y%d %d))"
                    "(assert (or (= y%d (- x%d x%d)) (= y%d (- x%d x%d))))",
                    i, i, NOTES - 1, i, i - 1, i, i, i, i - 1);
    for (int first = 0; first < 2; first++) {
        text_add(&source, "(assert (distinct");
        for (int i = first; i < NOTES; i++)
            text_format(&source, " %c%d", "xy"[first], i);
        text_add(&source, "))");
    }
    expect_answer(&source, "sat");
}

/* ---- Switches ---- */

/* A counter that may step or stay, written as an unrolled program counter. */
static text program_counter(void **state, int steps, int last_value)
{
    text source = new_script(state);
    text_add(&source, "(declare-const c0 Bool)(define-fun p0 () Int (ite c0 1 0))");
    for (int k = 1; k < steps; k++) {
        text_format(&source, "(declare-const c%d Bool)(define-fun p%d () Int", k, k);
        for (int label = 0; label <= k; label++)
            text_format(&source, " (ite (= p%d %d) (ite c%d %d p%d)", k - 1, label, k, label + 1,
                        k - 1);
        text_format(&source, " p%d", k - 1);
        for (int open = 0; open <= k + 1; open++)
            text_add_char(&source, ')');
    }
    text_format(&source, "(assert (= p%d %d))(assert (not c5))", steps - 1, last_value);
    return source;
}

static void a_case_that_keeps_its_subject_has_only_its_label(void **state)
{
    enum { STEPS = 120 };
    text reachable = program_counter(state, STEPS, STEPS - 1);
    expect_answer(&reachable, "sat");
    text too_far = program_counter(state, STEPS, STEPS);
    expect_answer(&too_far, "unsat");
}

/* ---- Scattered values ---- */

static text coins_that_sum_to(void **state, int total)
{
    enum { COINS = 30 };
    text source = new_script(state);
    for (int i = 0; i < COINS; i++)
        text_format(
            &source,
            "(declare-const x%d Int)(assert (or (= x%d 2) (= x%d 3) (= x%d 50) (= x%d 999)))", i, i,
            i, i, i);
    text_format(&source, "(assert (= %d (+", total);
    for (int i = 0; i < COINS; i++)
        text_format(&source, " x%d", i);
    text_add(&source, ")))");
    return source;
}

static void a_sum_of_scattered_values_is_counted(void **state)
{
    text payable = coins_that_sum_to(state, 3 * 999 + 7 * 50 + 15 * 3 + 5 * 2);
    expect_answer(&payable, "sat");
    text in_a_gap = coins_that_sum_to(state, 3 * 999 + 7 * 50 + 20 * 3 + 5);
    expect_answer(&in_a_gap, "unsat");
}

/* Their counts would take over a million clauses. */
static void many_long_sums_of_scattered_values_stay_sums(void **state)
{
    enum { COINS = 200, SUMS = 6 };
    text source = new_script(state);
    for (int i = 0; i < COINS + SUMS; i++) {
        text_format(&source, "(declare-const x%d Int)(assert (or", i);
        for (int value = 0; value < 8; value++)
            text_format(&source, "(= x%d %d)", i, value * value);
        text_add(&source, "))");
    }
    for (int first = 0; first < SUMS; first++) {
        text_format(&source, "(assert (= %d (+", 45 * COINS);
        for (int i = first; i < first + COINS; i++)
            text_format(&source, " x%d", i);
        text_add(&source, ")))");
    }
    expect_answer(&source, "sat");
    assert_int_equal(source.pool->env->counters.counted_sums, 0);
}

/* ---- Thin slabs ---- */

enum { SLAB_VARIABLES = 20, SLAB_BOX = 100, SLAB_COEFFICIENT = 100 };

/* Slabs two values wide around a hidden point, or `shift` beside it. */
static text slabs(void **state, uint64_t seed, int count, bool is_boxed, int shift)
{
    rng random = rng_seeded(seed, 0);
    text source = new_script(state);
    int64_t point[SLAB_VARIABLES];
    for (int i = 0; i < SLAB_VARIABLES; i++) {
        point[i] = (int64_t)rng_below(&random, SLAB_BOX);
        text_format(&source, "(declare-const x%d Int)", i);
        if (is_boxed)
            text_format(&source, "(assert (<= 0 x%d %d))", i, SLAB_BOX);
    }
    for (int row = 0; row < count; row++) {
        text sum = text_in(*state);
        int64_t at = shift;
        for (int i = 0; i < SLAB_VARIABLES; i++) {
            int64_t factor = (int64_t)rng_below(&random, 2 * SLAB_COEFFICIENT) - SLAB_COEFFICIENT;
            text_add(&sum, "(*");
            add_integer(&sum, factor);
            text_format(&sum, " x%d)", i);
            at += factor * point[i];
        }
        text_add(&source, "(assert (<=");
        add_integer(&source, at);
        text_format(&source, "(+ %s)", text_string(&sum));
        add_integer(&source, at + 1);
        text_add(&source, "))");
    }
    return source;
}

static void thin_slabs_are_solved_in_a_reduced_basis(void **state)
{
    for (uint64_t seed = 0; seed < 3; seed++) {
        text boxed = slabs(state, seed, SLAB_VARIABLES / 2, true, 0);
        expect_answer(&boxed, "sat");
        text open = slabs(state, seed, SLAB_VARIABLES / 2, false, 17);
        expect_answer(&open, "sat");
    }
}

/* The points near the middle know nothing of the `distinct`. */
static void a_point_that_is_refused_does_not_restart_the_search_for_ever(void **state)
{
    text source = new_script(state);
    options *o = &source.pool->env->options;
    o->arith_thin_period = 1;
    o->arith_pause = o->local_after = 0;
    for (int i = 0; i < 5; i++)
        text_format(&source, "(declare-const x%d Int)", i);
    text_add(&source,
             "(assert (<= 0 x0 40))(assert (<= 0 x1 40))(assert (<= 0 x2 40))(assert (<= 0 x4 40))"
             "(assert (<= (- 307) (+ (* (- 27) x0) (* (- 50) x1) (* (- 15) x2) (* (- 28) x3)"
             "                       (* (- 59) x4)) (- 304)))"
             "(assert (<= 100 (+ (* 17 x0) (* 14 x1) (* (- 8) x2) (* 29 x3) (* (- 46) x4)) 101))"
             "(assert (distinct x0 x1 x2 x3 x4))");
    expect_answer(&source, "unsat");
    assert_true(source.pool->env->counters.arith_roundings > 0);
}

/* ---- Systems of equations ---- */

/* Each node passes on what it gets, which is at least 3 * 100 + 7 * 50. */
static void equations_that_hold_for_good_survive_scopes(void **state)
{
    enum { NODES = 60 };
    text source = new_script(state);
    for (int i = 0; i <= NODES; i++)
        text_format(&source,
                    "(declare-const a%d Real)(declare-const b%d Real)"
                    "(assert (<= 0 a%d 100))(assert (<= 0 b%d 100))",
                    i, i, i, i);
    for (int i = 0; i < NODES; i++)
        text_format(&source, "(assert (= (+ (* 3 a%d) (* 7 b%d)) (+ (* 3 a%d) (* 7 b%d))))", i, i,
                    i + 1, i + 1);
    text_format(&source,
                "(assert (>= (+ a0 b0) 150))(check-sat)"
                "(push)(assert (<= (+ a%d b%d) 90))(check-sat)(pop)"
                "(push)(assert (<= (+ a%d b%d) 95))(check-sat)(pop)"
                "(assert (<= b%d 49))",
                NODES, NODES, NODES, NODES, NODES / 2);
    expect_answer(&source, "sat\nunsat\nsat\nunsat");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(wrapped_sums_do_not_depend_on_their_order),
        pool_test(a_long_chain_of_wrapped_sums_stays_sparse),
        pool_test(a_useless_congruence_does_not_hold_up_the_search),
        pool_test(a_case_that_keeps_its_subject_has_only_its_label),
        pool_test(a_sum_of_scattered_values_is_counted),
        pool_test(many_long_sums_of_scattered_values_stay_sums),
        pool_test(thin_slabs_are_solved_in_a_reduced_basis),
        pool_test(a_point_that_is_refused_does_not_restart_the_search_for_ever),
        pool_test(equations_that_hold_for_good_survive_scopes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

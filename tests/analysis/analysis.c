/* Conjuncts, conditions, formulas in one unknown, and packing goals into rows. */
#include "analysis/conditions.h"
#include "analysis/conjuncts.h"
#include "mbt/machines/guards.h"
#include "query/packer.h"
#include "tests/support.h"

enum { LETTERS = 3 };

static term_store *with_letters(pool *p, term letters[LETTERS])
{
    term_store *ts = terms_new(p);
    for (int i = 0; i < LETTERS; i++)
        letters[i] = term_var(ts, SORT_BOOL, NULL);
    return ts;
}

static void conjuncts_come_in_order_and_once(void **state)
{
    term v[LETTERS];
    term_store *ts = with_letters(*state, v);
    conjunct_splitter splitter = {*state, .terms = ts};
    term_vec found = {0};
    term neither = term_not(ts, term_or(ts, v[1], v[2]));
    append_conjuncts(&splitter, term_and(ts, neither, v[0]), &found);
    append_conjuncts(&splitter, v[0], &found);
    term expected[] = {term_not(ts, v[1]), term_not(ts, v[2]), v[0]};
    assert_int_equal(found.count, LETTERS);
    assert_memory_equal(found.items, expected, sizeof expected);
}

static bool holds_in(model *m, const term letters[LETTERS], unsigned bits, term formula)
{
    for (int i = 0; i < LETTERS; i++)
        model_set(m, letters[i], value_bool(bits >> i & 1));
    return model_holds(m, formula);
}

static void a_condition_decides_just_where_flipping_it_flips_the_formula(void **state)
{
    term v[LETTERS];
    term_store *ts = with_letters(*state, v);
    model *m = model_new(*state, ts);
    term formulas[] = {term_and(ts, v[0], term_not(ts, term_or(ts, v[1], v[2]))),
                       term_ite(ts, v[0], v[1], v[2]), term_eq(ts, v[0], term_or(ts, v[1], v[2]))};
    for (size_t k = 0; k < sizeof formulas / sizeof *formulas; k++) {
        condition_walk walk = conditions_in(*state, ts, FORMULA_VARIES);
        unsigned seen = 0;
        conditions_start(&walk, formulas[k]);
        for (occurrence at; conditions_next(&walk, &at);) {
            unsigned own = 0;
            for (int i = 0; i < LETTERS; i++)
                own |= (unsigned)(at.term == v[i]) << i;
            seen |= own;
            for (unsigned bits = 0; own && bits < 1 << LETTERS; bits++) {
                bool flips =
                    holds_in(m, v, bits, formulas[k]) != holds_in(m, v, bits ^ own, formulas[k]);
                assert_int_equal(holds_in(m, v, bits, at.decides), flips);
            }
        }
        assert_int_equal(seen, (1 << LETTERS) - 1);
    }
}

/* The formula shares its subterms, so as a tree it doubles with each level. */
static void a_deep_guard_is_solved_exactly(void **state)
{
    enum { LEVELS = 300 };
    term_store *ts = terms_new(*state);
    term x = term_var(ts, SORT_INT, "x");
    term step = term_var(ts, SORT_INT, "step");
    model *known = model_new(*state, ts);
    model_set(known, step, value_number(num_of(2)));
    term sum = x;
    term guard = term_eq(ts, x, term_int(ts, 0));
    for (int i = 0; i < LEVELS; i++) {
        sum = term_add(ts, sum, step);
        guard = term_ite(ts, guard, guard, term_eq(ts, sum, term_int(ts, 0)));
        guard = term_and(ts, guard, term_or(ts, guard, term_le(ts, x, step)));
    }
    guard_reader reader = guard_reader_in(*state, known);
    interval_set values = guard_solve(&reader, guard, x, NULL);
    assert_false(reader.solver.is_inexact);
    assert_int_equal(integers_count(values), LEVELS + 1);
    assert_int_equal(integers_member(values, 1), 2 - 2 * LEVELS);
}

static void an_unread_atom_excludes_no_value_even_when_negated(void **state)
{
    term_store *ts = terms_new(*state);
    term x = term_var(ts, SORT_INT, "x");
    term is_square = term_eq(ts, term_mul(ts, x, x), term_int(ts, 4));
    term outside = term_or(ts, term_lt(ts, x, term_int(ts, 1)), term_gt(ts, x, term_int(ts, 3)));
    guard_reader reader = guard_reader_in(*state, model_new(*state, ts));
    term guard = term_not(ts, term_or(ts, is_square, outside));
    assert_int_equal(integers_count(guard_solve(&reader, guard, x, NULL)), 3);
    assert_true(reader.solver.is_inexact);
}

static void goals_that_fit_together_share_a_row(void **state)
{
    pool *p = *state;
    term v[LETTERS];
    term_store *ts = with_letters(p, v);
    solver *s = solver_new(p, ts);
    solver_assert(s, term_and(ts, term_xor(ts, v[0], v[1]), v[2]));
    arena values = arena_in(p);
    effort work = effort_for(p, ts);
    packer c = {p, optimizer_new(p, ts), .max_misses = LETTERS, .values = &values, .effort = &work};
    assert_int_equal(optimizer_start(c.optimizer, s, NULL, 0), ANSWER_SAT);
    vec_append(p, &c.columns, v, LETTERS);
    for (int i = 0; i < 2 * LETTERS; i++)
        packer_add(&c, (packed_goal){.formula = term_signed(ts, v[i / 2], i % 2)});
    packed_rows rows = packer_pack(&c);
    assert_int_equal(rows.count, 2);
    for (int i = 0; i < 2 * LETTERS; i++) {
        const packed_goal *g = &c.goals.items[i];
        assert_int_equal(g->met, g->formula == term_not(ts, v[2]) ? ANSWER_UNSAT : ANSWER_SAT);
        if (g->met == ANSWER_SAT)
            assert_int_equal(rows.items[g->row][i / 2].index, i % 2);
    }
}

/* Each of the points 0, 2, 4... and each open interval around an odd number is in it by chance. */
static interval_set some_pieces(arena *a, rng *random, int64_t span)
{
    interval_set set = NO_NUMBERS;
    uint64_t rarity = 2 + rng_below(random, (uint64_t)span);
    for (int64_t at = 0; at < span; at++) {
        end_kind end = at % 2 ? END_OPEN : END_CLOSED;
        interval piece = {num_of(at - at % 2), num_of(at + at % 2), end, end};
        if (rng_below(random, rarity) == 0)
            set = intervals_unite(a, set, intervals_of(a, piece, false), false);
    }
    return rng_flip(random) ? set : intervals_complement(a, set, false);
}

static void sets_of_many_pieces_meet_in_their_common_points(void **state)
{
    enum { ROUNDS = 2000, SPAN = 80 };
    arena a = arena_in(*state);
    rng random = rng_seeded(1, 0);
    for (int round = 0; round < ROUNDS; round++) {
        interval_set x = some_pieces(&a, &random, SPAN), y = some_pieces(&a, &random, SPAN);
        interval_set both = intervals_intersect(&a, x, y);
        for (int64_t at = -1; at <= SPAN + 1; at++)
            assert_int_equal(intervals_contain(both, num_of(at)),
                             intervals_contain(x, num_of(at)) && intervals_contain(y, num_of(at)));
        assert_int_equal(intervals_overlap(x, y), both.count > 0);
        arena_clear(&a);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(conjuncts_come_in_order_and_once),
        pool_test(a_condition_decides_just_where_flipping_it_flips_the_formula),
        pool_test(a_deep_guard_is_solved_exactly),
        pool_test(an_unread_atom_excludes_no_value_even_when_negated),
        pool_test(goals_that_fit_together_share_a_row),
        pool_test(sets_of_many_pieces_meet_in_their_common_points),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

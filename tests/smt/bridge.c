/* Integers that meet bit operators: the bridge and the local search against the evaluator. */
#include "base/num_bits.h"
#include "smt/solver.h"
#include "tests/smt/sls_support.h"

enum { VARIABLES = 3, POOL = 8, GROWTH = 7, POINTS = 4, WORK = 20000000 };

static uint64_t seed_count = 150;

typedef struct {
    term_store *terms;
    rng *random;
    term variables[VARIABLES], numbers[POOL];
    int64_t lows[VARIABLES], highs[VARIABLES];
} grower;

static int64_t between(const grower *g, int64_t low, int64_t high)
{
    return low + (int64_t)rng_below(g->random, (uint64_t)(high - low + 1));
}

static term some_number(const grower *g)
{
    return g->numbers[between(g, 0, POOL - 1)];
}

static term some_bit_operation(const grower *g, term x, term y)
{
    term_store *ts = g->terms;
    uint32_t width = (uint32_t)between(g, 2, 7);
    term a = term_bits_from_int(ts, x, width), b = term_bits_from_int(ts, y, width);
    bits_op op = (bits_op)between(g, 0, BITS_SLE);
    term result = term_bits_op(ts, op, a, b);
    if (op >= BITS_ULE)
        result = term_ite(ts, result, term_bits_not(ts, a), term_bits_neg(ts, b));
    if (between(g, 0, 3) == 0)
        result = term_bits_join(ts, term_extract(ts, result, 1, width - 1), b);
    if (between(g, 0, 3) == 0)
        result = term_sign_extend(ts, result, term_width(ts, result) + 2);
    return (rng_flip(g->random) ? term_bits_to_int : term_bits_to_signed_int)(ts, result);
}

static term new_number(const grower *g)
{
    static const int64_t divisors[] = {2, 3, 7, 8, 12, 16, 256, -4, -5};
    term_store *ts = g->terms;
    term x = some_number(g), y = some_number(g), constant = term_int(ts, between(g, -40, 40));
    term_kind division = rng_flip(g->random) ? TERM_MOD : TERM_INT_DIV;
    switch (between(g, 0, 8)) {
    case 0:
        return term_add(ts, x, term_mul(ts, constant, y));
    case 1:
        return term_sub(ts, constant, x);
    case 2:
        return term_divide(ts, division, x, term_int(ts, divisors[between(g, 0, 8)]));
    case 3:
        return between(g, 0, 2) ? term_mul(ts, x, y) : term_divide(ts, division, x, y);
    case 4:
        return term_ite(ts, term_le(ts, x, constant), y, x);
    case 5:
        y = rng_flip(g->random) ? y : term_int(ts, 9);
        return term_ite(ts, term_distinct(ts, (term[]){x, y, g->variables[0]}, 3), constant, y);
    default:
        return some_bit_operation(g, x, y);
    }
}

/* Returns a term that has a bit operator. */
static term grow(grower *g)
{
    for (int i = 0; i < VARIABLES; i++) {
        g->variables[i] = term_var(g->terms, SORT_INT, "x");
        g->lows[i] = rng_flip(g->random) ? 0 : between(g, -70, 20);
        g->highs[i] = g->lows[i] + between(g, 1, 90);
    }
    for (int i = 0; i < POOL; i++)
        g->numbers[i] = g->variables[i % VARIABLES];
    term last = NO_TERM;
    for (int i = 0; i < GROWTH; i++) {
        last = new_number(g);
        g->numbers[between(g, 0, POOL - 1)] = last;
    }
    term other = some_number(g);
    return term_add(g->terms, last, some_bit_operation(g, other, g->variables[0]));
}

static term in_range(const grower *g, int i)
{
    term above = term_le(g->terms, term_int(g->terms, g->lows[i]), g->variables[i]);
    return term_and(g->terms, above,
                    term_le(g->terms, g->variables[i], term_int(g->terms, g->highs[i])));
}

/* Returns how many of the checks were left undecided. */
static uint32_t check_points(pool *p, uint64_t seed)
{
    rng random = rng_seeded(seed, 0);
    grower g = {.terms = terms_new(p), .random = &random};
    term_store *ts = g.terms;
    term whole = grow(&g);
    solver *s = solver_new(p, ts);
    solver_limit_work(s, WORK);
    int bounded = seed % 2 ? VARIABLES : (int)between(&g, 0, VARIABLES);
    for (int i = 0; i < bounded; i++)
        solver_assert(s, in_range(&g, i));
    model *point = model_new(p, ts);
    uint32_t undecided = 0;
    for (int round = 0; round < POINTS; round++) {
        term assumed[VARIABLES + 1];
        for (int i = 0; i < VARIABLES; i++) {
            int64_t n = i < bounded || rng_flip(&random) ? between(&g, g.lows[i], g.highs[i])
                                                         : between(&g, -100000, 100000);
            model_set(point, g.variables[i], value_number(num_of(n)));
            assumed[i] = term_eq(ts, g.variables[i], term_int(ts, n));
        }
        term expected = term_number(ts, SORT_INT, model_number(point, whole));
        term right = round % 2 ? term_eq(ts, whole, expected) : term_le(ts, expected, whole);
        if (round == 2)
            solver_push(s);
        for (int is_right = 0; is_right < 2; is_right++) {
            assumed[VARIABLES] = term_signed(ts, right, is_right);
            answer found = solver_check(s, assumed, VARIABLES + 1);
            undecided += found == ANSWER_UNKNOWN;
            if (found == ANSWER_UNKNOWN ? strstr(solver_reason(s), "did not pass") != NULL
                                        : (found == ANSWER_SAT) != is_right)
                fail_msg("the seed %d has a wrong answer", (int)seed);
        }
        if (round == 2)
            solver_pop(s);
    }
    return undecided;
}

static void a_moved_term_has_its_value_and_no_other(void **state)
{
    if (!num_can_be_big())
        skip();
    uint32_t undecided = 0;
    for (uint64_t seed = 0; seed < seed_count; seed++) {
        pool *p = pool_new(*state);
        undecided += check_points(p, seed);
        pool_free(p);
    }
    assert_in_range(undecided, 0, seed_count / 20);
}

static void local_search_computes_and_inverts_bit_operators(void **state)
{
    enum { PATIENCE = 20000 };
    if (!num_can_be_big())
        skip();
    uint64_t solved = 0;
    for (uint64_t seed = 0; seed < seed_count; seed++) {
        sls_fixture *f = empty_fixture(*state, seed);
        grower g = {.terms = f->terms, .random = &f->random};
        term whole = grow(&g);
        for (int i = 0; i < VARIABLES; i++) {
            vec_push(f->pool, &f->variables, g.variables[i]);
            vec_push(f->pool, &f->formulas, in_range(&g, i));
            model_set(f->judge, g.variables[i],
                      value_number(num_of(between(&g, g.lows[i], g.highs[i]))));
        }
        term planted = term_number(f->terms, SORT_INT, model_number(f->judge, whole));
        vec_push(f->pool, &f->formulas, term_eq(f->terms, whole, planted));
        compile_fixture(f);
        assert_non_null(f->graph);
        check_moves(f, 20);
        for (sls_id id = 0; id < f->graph->nodes.count; id++)
            assert_true(set_holds(sls_at(f->search, id)->reach, sls_number(f->search, id)));
        assert_int_equal(f->search->broken.count == 0, is_confirmed(f));
        solved += is_solved(f, PATIENCE);
        pool_free(f->pool);
    }
    assert_true(solved >= seed_count * 3 / 4);
}

/* h = (h * 31 + c) mod 2^20 over letters. It has no bit-vector, so arithmetic has the first turn.
 */
static void a_hash_of_remainders_is_inverted_with_little_work(void **state)
{
    enum { LETTERS = 8 };
    if (!num_can_be_big())
        skip();
    pool *p = *state;
    term_store *ts = terms_new(p);
    solver *s = solver_new(p, ts);
    term hash = term_int(ts, 17);
    for (int i = 0; i < LETTERS; i++) {
        term c = term_var(ts, SORT_INT, "c");
        solver_assert(s, term_le(ts, term_int(ts, 'a'), c));
        solver_assert(s, term_le(ts, c, term_int(ts, 'z')));
        term mixed = term_add(ts, hash, term_divide(ts, TERM_INT_DIV, hash, term_int(ts, 128)));
        hash = term_add(ts, term_scale(ts, num_of(31), mixed), c);
        hash = term_divide(ts, TERM_MOD, hash, term_int(ts, 1 << 20));
    }
    solver_assert(s, term_eq(ts, term_divide(ts, TERM_MOD, hash, term_int(ts, 1 << 12)),
                             term_int(ts, 0x5a5)));
    solver_limit_work(s, WORK);
    assert_int_equal(solver_check(s, NULL, 0), ANSWER_SAT);
}

static void one_check_takes_an_objective_of_words_to_its_least(void **state)
{
    pool *p = *state;
    term_store *ts = terms_new(p);
    solver *s = solver_new(p, ts);
    term x = term_var(ts, SORT_INT, "x");
    solver_assert(s, term_le(ts, term_int(ts, 0), x));
    solver_assert(s, term_le(ts, x, term_int(ts, 1000000)));
    term bits = term_bits_from_int(ts, x, 20), mask = term_bits(ts, 20, num_of(0x80205));
    solver_assert(
        s, term_eq(ts, term_bits_op(ts, BITS_AND, bits, mask), term_bits(ts, 20, num_of(0x200))));
    local_minimum least;
    assert_int_equal(solver_check_minimizing(s, NULL, 0, term_neg(ts, x), &least), ANSWER_SAT);
    assert_int_equal(least.reached.top, -0x7fffa);
    assert_int_equal(model_number(solver_model(s), x).top, 0x7fffa);
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        pool_test(a_moved_term_has_its_value_and_no_other),
        pool_test(local_search_computes_and_inverts_bit_operators),
        pool_test(a_hash_of_remainders_is_inverted_with_little_work),
        pool_test(one_check_takes_an_objective_of_words_to_its_least),
    };
    seed_count = count > 1 ? strtoull(arguments[1], NULL, 10) : seed_count;
    return cmocka_run_group_tests(tests, NULL, NULL);
}

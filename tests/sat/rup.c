/* The checker of learned clauses, against plain unit propagation. */
#include "checkers/rup.h"
#include "base/random.h"
#include "tests/support.h"

enum { A = 2, B = 4, C = 6, X = 8, NOT = 1 };

#define CLAUSE(...) (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

static void a_wrong_clause_does_not_follow(void **state)
{
    rup_checker *r = rup_new(*state);
    rup_add(r, CLAUSE(A, B, C), RUP_LASTING);
    rup_add(r, CLAUSE(A, B, C | NOT), RUP_LASTING);
    assert_true(rup_implies(r, CLAUSE(A, B)));
    assert_true(rup_refutes(r, CLAUSE(A | NOT, B | NOT)));
    assert_false(rup_implies(r, CLAUSE(A)));
    assert_false(rup_implies(r, CLAUSE(A, B | NOT)));
    assert_false(rup_refutes(r, CLAUSE(A, B)));
    assert_false(rup_implies(r, NULL, 0));
}

static void premises_and_deleted_clauses_prove_nothing_more(void **state)
{
    rup_checker *r = rup_new(*state);
    rup_add(r, CLAUSE(A, B), RUP_PREMISE);
    rup_add(r, CLAUSE(A, C, X), RUP_DELETABLE);
    assert_true(rup_implies(r, CLAUSE(A, B)) && rup_implies(r, CLAUSE(A, C, X)));
    rup_drop_premises(r);
    rup_delete(r, CLAUSE(X, A, C));
    assert_false(rup_implies(r, CLAUSE(A, B)) || rup_implies(r, CLAUSE(A, C, X)));
}

static void a_forgotten_variable_starts_anew(void **state)
{
    rup_checker *r = rup_new(*state);
    rup_add(r, CLAUSE(A, B, X), RUP_LASTING);
    rup_add(r, CLAUSE(A, C, X + 2), RUP_LASTING);
    rup_add(r, CLAUSE(X | NOT), RUP_LASTING);
    rup_forget_variables(r, X / 2);
    assert_true(rup_implies(r, CLAUSE(A, B)));
    assert_false(rup_implies(r, CLAUSE(X | NOT)));
    assert_false(rup_implies(r, CLAUSE(A, C, X + 2)));
}

enum { LITERALS = 24, WIDTH = 3, KEPT = 24 };

static bool propagates_to_conflict(uint32_t clauses[KEPT][WIDTH], const uint32_t *assumed)
{
    bool is_true[LITERALS] = {false};
    for (int k = 0; k < WIDTH; k++)
        is_true[assumed[k]] = true;
    for (int visit = 0; visit < KEPT * LITERALS; visit++) {
        const uint32_t *clause = clauses[visit % KEPT];
        for (int k = 0; k < WIDTH; k++)
            if (is_true[clause[(k + 1) % WIDTH] ^ NOT] && is_true[clause[(k + 2) % WIDTH] ^ NOT])
                is_true[clause[k]] = true;
    }
    for (int l = 0; l < LITERALS; l++)
        if (is_true[l] && is_true[l ^ NOT])
            return true;
    return false;
}

static void draw_clause(rng *random, uint32_t *clause)
{
    uint32_t share = LITERALS / WIDTH;
    for (uint32_t k = 0; k < WIDTH; k++)
        clause[k] = k * share + (uint32_t)rng_below(random, share);
}

static void rulings_agree_with_plain_propagation_while_clauses_come_and_go(void **state)
{
    rup_checker *r = rup_new(*state);
    rng random = rng_seeded(1, 0);
    uint32_t clauses[KEPT][WIDTH];
    uint32_t assumed[WIDTH];
    int conflicts = 0;
    enum { ROUNDS = 2000 };
    for (int round = 0; round < ROUNDS; round++) {
        uint32_t *oldest = clauses[round % KEPT];
        if (round >= KEPT) {
            draw_clause(&random, assumed);
            bool has_conflict = propagates_to_conflict(clauses, assumed);
            assert_int_equal(rup_refutes(r, assumed, WIDTH), has_conflict);
            conflicts += has_conflict;
            rup_delete(r, oldest, WIDTH);
        }
        draw_clause(&random, oldest);
        rup_add(r, oldest, WIDTH, RUP_DELETABLE);
    }
    assert_in_range(conflicts, ROUNDS / 50, ROUNDS - ROUNDS / 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(a_wrong_clause_does_not_follow),
        pool_test(premises_and_deleted_clauses_prove_nothing_more),
        pool_test(a_forgotten_variable_starts_anew),
        pool_test(rulings_agree_with_plain_propagation_while_clauses_come_and_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Symmetry breaking must not change an answer, whether a problem is symmetric or only nearly so. */
#include "smt/solver.h"
#include "terms/build.h"
#include "tests/support.h"

enum { SIZE = 3, ORDERS = 6, PROBLEMS = 300 };

typedef struct {
    pool *pool;
    term_store *terms;
    term elements[SIZE];
    term operation, outsider;
    term_vec facts;
} algebra;

static term product(algebra *a, term x, term y)
{
    return term_apply(a->terms, a->operation, (term[]){x, y});
}

static term draw_atom(algebra *a, rng *r, const int *order)
{
    return rng_below(r, 8) ? a->elements[order[rng_below(r, SIZE)]] : a->outsider;
}

static term draw_term(algebra *a, rng *r, const int *order)
{
    term t = draw_atom(a, r, order);
    for (uint64_t depth = rng_below(r, 3); depth > 0; depth--)
        t = product(a, t, draw_atom(a, r, order));
    return t;
}

/* The same bits give the same law, on elements in the given order. */
static term draw_law(algebra *a, rng r, const int *order)
{
    term law = FALSE_TERM;
    for (int i = 0; i < 2; i++) {
        term left = draw_term(a, &r, order);
        term equal = term_eq(a->terms, left, draw_term(a, &r, order));
        law = term_or(a->terms, law, rng_flip(&r) ? equal : term_not(a->terms, equal));
    }
    return law;
}

static void confine(algebra *a, term t)
{
    term choices[SIZE];
    for (int i = 0; i < SIZE; i++)
        choices[i] = term_eq(a->terms, t, a->elements[i]);
    vec_push(a->pool, &a->facts, term_any(a->terms, choices, SIZE));
}

static algebra draw_algebra(pool *p, uint64_t seed)
{
    static const int orders[ORDERS][SIZE] = {{0, 1, 2}, {1, 2, 0}, {2, 0, 1},
                                             {1, 0, 2}, {0, 2, 1}, {2, 1, 0}};
    algebra a = {.pool = p, .terms = terms_new(p)};
    sort u = sort_declare(a.terms, SORT_KIND_DECLARED, "U");
    a.operation = term_var(a.terms, sort_function(a.terms, (sort[]){u, u}, 2, u), "op");
    a.outsider = term_var(a.terms, u, "k");
    for (int i = 0; i < SIZE; i++)
        a.elements[i] = term_var(a.terms, u, "e");
    vec_push(p, &a.facts, term_distinct(a.terms, a.elements, SIZE));
    confine(&a, a.outsider);
    for (int i = 0; i < SIZE * SIZE; i++)
        confine(&a, product(&a, a.elements[i / SIZE], a.elements[i % SIZE]));
    int copies = seed % 4 ? ORDERS : SIZE; /* rotations alone are not enough */
    for (uint64_t law = 0; law < 4; law++)
        for (int i = 0; i < copies; i++)
            vec_push(p, &a.facts, draw_law(&a, rng_seeded(seed, law), orders[i]));
    return a;
}

static answer solve(const algebra *a, bool prune)
{
    solver *s = solver_new(a->pool, a->terms);
    if (prune)
        solver_allow_pruning(s);
    vec_each (fact, &a->facts)
        solver_assert(s, *fact);
    return solver_check(s, NULL, 0);
}

static void pruning_keeps_the_answer(void **state)
{
    pool *parent = *state;
    int answers[3] = {0};
    for (uint64_t seed = 0; seed < PROBLEMS; seed++) {
        pool *p = pool_new(parent);
        algebra a = draw_algebra(p, seed);
        answer plain = solve(&a, false);
        assert_int_equal(solve(&a, true), plain);
        answers[plain]++;
        pool_free(p);
    }
    assert_true(answers[ANSWER_SAT] > PROBLEMS / 10 && answers[ANSWER_UNSAT] > PROBLEMS / 10);
    assert_true(parent->env->counters.symmetry_clauses > PROBLEMS / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {pool_test(pruning_keeps_the_answer)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

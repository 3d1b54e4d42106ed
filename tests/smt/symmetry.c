/* Symmetry breaking and the solver for tables must not change an answer, whether a problem is
 * symmetric, partly so or only nearly so. The reference is the solver without either.
 */
#include "smt/solver.h"
#include "terms/build.h"
#include "tests/support.h"

enum { MAX_SIZE = 4, OUTSIDERS = 3, PROBLEMS = 250 };

/* How the copies of a law differ. */
typedef enum {
    BY_ALL_ORDERS,
    BY_ORDERS_THAT_KEEP_ONE,   /* the first element stays in its place */
    BY_ORDERS_THAT_KEEP_PAIRS, /* the first two stay side by side */
    BY_ROTATIONS,
    BY_ALL_ORDERS_BUT_ONE,
    COPYING_COUNT,
} copying;

typedef enum {
    CLOSED,
    WITH_A_FREE_CELL,
    WITH_A_FREE_VARIABLE,
    WITH_NARROW_CELLS,   /* the operation is never its left operand */
    WITH_EQUAL_ELEMENTS, /* two of them are not said to differ */
    SHAPE_COUNT,
} shape;

typedef struct {
    pool *pool;
    term_store *terms;
    uint32_t size;
    term elements[MAX_SIZE], outsiders[OUTSIDERS];
    term operation, inverse, relation;
    term_vec facts;
} algebra;

static term product(algebra *a, term x, term y)
{
    return term_apply(a->terms, a->operation, (term[]){x, y});
}

static term draw_leaf(algebra *a, rng *r, const term *order)
{
    return rng_below(r, 4) ? order[rng_below(r, a->size)] : a->outsiders[rng_below(r, OUTSIDERS)];
}

static term draw_term(algebra *a, rng *r, const term *order, uint32_t depth)
{
    if (depth == 0 || rng_below(r, 4) == 0)
        return draw_leaf(a, r, order);
    term first = draw_term(a, r, order, depth - 1);
    if (rng_below(r, 4) == 0)
        return term_apply(a->terms, a->inverse, &first);
    return product(a, first, draw_term(a, r, order, depth - 1));
}

static term draw_literal(algebra *a, rng *r, const term *order)
{
    term operands[3];
    for (int i = 0; i < 3; i++)
        operands[i] = draw_term(a, r, order, 2);
    uint64_t kind = rng_below(r, 8);
    term atom = kind == 0  ? term_distinct(a->terms, operands, 3)
                : kind < 3 ? term_apply(a->terms, a->relation, operands)
                           : term_eq(a->terms, operands[0], operands[1]);
    return rng_flip(r) ? atom : term_not(a->terms, atom);
}

/* The same bits give the same law, on elements in the given order. */
static term draw_law(algebra *a, rng r, const term *order)
{
    term law = draw_literal(a, &r, order);
    return rng_below(&r, 3) ? term_or(a->terms, law, draw_literal(a, &r, order)) : law;
}

/* Reads the code as a digit for each place. False if it is not an order that is wanted. */
static bool decode_order(const algebra *a, uint32_t code, copying how, term *order)
{
    uint32_t first = code % a->size;
    uint32_t used = 0;
    bool is_rotation = true;
    for (uint32_t i = 0; i < a->size; i++, code /= a->size) {
        order[i] = a->elements[code % a->size];
        used |= 1U << code % a->size;
        is_rotation &= code % a->size == (first + i) % a->size;
    }
    if (code > 0 || used + 1 != 1U << a->size)
        return false;
    if (how == BY_ORDERS_THAT_KEEP_PAIRS)
        return order[1] == a->elements[first ^ 1];
    if (how == BY_ALL_ORDERS_BUT_ONE)
        return !is_rotation || first != 1;
    return how == BY_ALL_ORDERS || (how == BY_ROTATIONS ? is_rotation : first == 0);
}

/* Each copy holds, or some copy does, which only a model with little symmetry can meet. */
static void state_law(algebra *a, rng r, copying how, bool each_holds)
{
    term some = FALSE_TERM;
    term order[MAX_SIZE];
    for (uint32_t code = 0; code < 1U << 2 * MAX_SIZE; code++) {
        if (!decode_order(a, code, how, order))
            continue;
        term law = draw_law(a, r, order);
        if (each_holds)
            vec_push(a->pool, &a->facts, law);
        else
            some = term_or(a->terms, some, term_not(a->terms, law));
    }
    if (!each_holds)
        vec_push(a->pool, &a->facts, some);
}

static void confine(algebra *a, term t, term excluded)
{
    term choices[MAX_SIZE];
    for (uint32_t i = 0; i < a->size; i++)
        choices[i] = a->elements[i] == excluded ? FALSE_TERM : term_eq(a->terms, t, a->elements[i]);
    vec_push(a->pool, &a->facts, term_any(a->terms, choices, a->size));
}

static void state_domain(algebra *a, shape how)
{
    const term *e = a->elements;
    for (uint32_t i = 0; i < a->size; i++) {
        for (uint32_t j = 0; j < a->size; j++) {
            if (j < i && (how != WITH_EQUAL_ELEMENTS || i > 1))
                vec_push(a->pool, &a->facts, term_ne(a->terms, e[i], e[j]));
            if (how != WITH_A_FREE_CELL || i != j)
                confine(a, product(a, e[i], e[j]), how == WITH_NARROW_CELLS ? e[i] : NO_TERM);
        }
        confine(a, term_apply(a->terms, a->inverse, &e[i]), NO_TERM);
    }
    for (uint32_t i = how == WITH_A_FREE_VARIABLE; i < OUTSIDERS; i++)
        confine(a, a->outsiders[i], NO_TERM);
}

static algebra declare_algebra(pool *p, rng *r)
{
    algebra a = {
        .pool = p, .terms = terms_new(p), .size = 2 + (uint32_t)rng_below(r, MAX_SIZE - 1)};
    sort u = sort_declare(a.terms, SORT_KIND_DECLARED, "U");
    a.operation = term_var(a.terms, sort_function(a.terms, (sort[]){u, u}, 2, u), "op");
    a.inverse = term_var(a.terms, sort_function(a.terms, &u, 1, u), "inverse");
    a.relation = term_var(a.terms, sort_function(a.terms, (sort[]){u, u, u}, 3, SORT_BOOL), "r");
    for (uint32_t i = 0; i < OUTSIDERS; i++)
        a.outsiders[i] = term_var(a.terms, u, "k");
    for (uint32_t i = 0; i < a.size; i++)
        a.elements[i] = term_var(a.terms, u, "e");
    return a;
}

static algebra draw_algebra(pool *p, uint64_t seed)
{
    rng r = rng_seeded(seed, 0);
    algebra a = declare_algebra(p, &r);
    state_domain(&a, rng_flip(&r) ? CLOSED : (shape)rng_below(&r, SHAPE_COUNT));
    copying how = rng_flip(&r) ? BY_ALL_ORDERS : (copying)rng_below(&r, COPYING_COUNT);
    for (uint64_t law = 3 + rng_below(&r, 5); law > 0; law--)
        state_law(&a, rng_seeded(seed, law), how, rng_below(&r, 4) > 0);
    if (rng_flip(&r))
        vec_push(p, &a.facts, term_distinct(a.terms, a.outsiders, a.size > 2 ? 3 : 2));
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

/* A wrong model would give ANSWER_UNKNOWN. Returns how many problems needed no e-graph. */
static int compare_answers(pool *parent)
{
    int answers[3] = {0};
    int without_merges = 0;
    for (uint64_t seed = 0; seed < PROBLEMS; seed++) {
        pool *p = pool_new(parent);
        algebra a = draw_algebra(p, seed);
        answer plain = solve(&a, false);
        assert_int_not_equal(plain, ANSWER_UNKNOWN);
        uint64_t merges = p->env->counters.merges;
        assert_int_equal(solve(&a, true), plain);
        without_merges += plain == ANSWER_SAT && p->env->counters.merges == merges;
        answers[plain]++;
        pool_free(p);
    }
    assert_true(answers[ANSWER_SAT] > PROBLEMS / 5 && answers[ANSWER_UNSAT] > PROBLEMS / 5);
    return without_merges;
}

static void breaking_symmetries_keeps_the_answer(void **state)
{
    pool *p = *state;
    compare_answers(p);
    assert_true(p->env->counters.symmetry_clauses > PROBLEMS);
}

static void tables_agree_with_congruence_closure(void **state)
{
    pool *p = *state;
    p->env->options.symmetry = 0;
    assert_true(compare_answers(p) > PROBLEMS / 10);
}

/* The same bits give the same values for the outsiders and cells, on elements in this order. */
static term draw_all_values(algebra *a, rng r, const term *order)
{
    term_store *ts = a->terms;
    uint64_t range = 1 + rng_below(&r, a->size);
    term all = TRUE_TERM;
    for (uint32_t i = 0; i < OUTSIDERS; i++)
        all = term_and(ts, all, term_eq(ts, a->outsiders[i], order[rng_below(&r, range)]));
    for (uint32_t i = 0; i < a->size; i++) {
        term inverse = term_apply(ts, a->inverse, &order[i]);
        all = term_and(ts, all, term_eq(ts, inverse, order[rng_below(&r, a->size)]));
        for (uint32_t j = 0; j < a->size; j++) {
            term cell = product(a, order[i], order[j]);
            all = term_and(ts, all, term_eq(ts, cell, order[rng_below(&r, a->size)]));
        }
    }
    return all;
}

/* The only models are copies of one algebra, so a clause too many loses them all. */
static void one_copy_of_a_planted_algebra_survives(void **state)
{
    pool *parent = *state;
    for (uint64_t seed = 0; seed < 8 * (uint64_t)PROBLEMS; seed++) {
        pool *p = pool_new(parent);
        rng r = rng_seeded(seed, 0);
        algebra a = declare_algebra(p, &r);
        state_domain(&a, CLOSED);
        term some = FALSE_TERM;
        term order[MAX_SIZE];
        for (uint32_t code = 0; code < 1U << 2 * MAX_SIZE; code++)
            if (decode_order(&a, code, (copying)(seed % COPYING_COUNT), order))
                some = term_or(a.terms, some, draw_all_values(&a, r, order));
        vec_push(p, &a.facts, some);
        assert_int_equal(solve(&a, true), ANSWER_SAT);
        pool_free(p);
    }
    assert_true(parent->env->counters.symmetry_clauses > PROBLEMS);
}

/* One pigeon has a hole of its own. The other holes are still interchangeable. */
static void pigeons_need_no_search_beside_a_special_hole(void **state)
{
    enum { HOLES = 12 };
    pool *p = *state;
    algebra a = {.pool = p, .terms = terms_new(p)};
    sort u = sort_declare(a.terms, SORT_KIND_DECLARED, "U");
    term holes[HOLES];
    term pigeons[HOLES + 1];
    for (int i = 0; i < HOLES; i++)
        holes[i] = term_var(a.terms, u, "hole");
    for (int i = 0; i <= HOLES; i++) {
        pigeons[i] = term_var(a.terms, u, "pigeon");
        term choice = FALSE_TERM;
        for (int k = 0; k < HOLES; k++)
            choice = term_or(a.terms, choice, term_eq(a.terms, pigeons[i], holes[k]));
        vec_push(p, &a.facts, choice);
    }
    vec_push(p, &a.facts, term_distinct(a.terms, holes, HOLES));
    vec_push(p, &a.facts, term_distinct(a.terms, pigeons, HOLES + 1));
    vec_push(p, &a.facts, term_eq(a.terms, pigeons[3], holes[5]));
    assert_int_equal(solve(&a, true), ANSWER_UNSAT);
    assert_int_equal(p->env->counters.decisions, 0);
}

static void congruence_in_a_finite_domain_needs_no_search(void **state)
{
    pool *p = *state;
    rng r = rng_seeded(0, 0);
    algebra a = declare_algebra(p, &r);
    state_domain(&a, CLOSED);
    const term *k = a.outsiders;
    term left = k[2];
    term right = k[2];
    for (int depth = 0; depth < 6; depth++) {
        left = product(&a, left, k[0]);
        right = product(&a, right, k[1]);
    }
    vec_push(p, &a.facts, term_eq(a.terms, k[0], k[1]));
    vec_push(p, &a.facts, term_ne(a.terms, left, right));
    assert_int_equal(solve(&a, true), ANSWER_UNSAT);
    assert_int_equal(p->env->counters.decisions, 0);
}

/* Each pair would take a hundred clauses. */
static void many_comparisons_are_left_to_congruence_closure(void **state)
{
    enum { COLOURS = 32, NODES = 300 };
    pool *p = *state;
    algebra a = {.pool = p, .terms = terms_new(p)};
    sort u = sort_declare(a.terms, SORT_KIND_DECLARED, "U");
    term colours[COLOURS];
    term nodes[NODES];
    for (int i = 0; i < COLOURS; i++)
        colours[i] = term_var(a.terms, u, "colour");
    vec_push(p, &a.facts, term_distinct(a.terms, colours, COLOURS));
    term escape = term_var(a.terms, SORT_BOOL, "escape");
    for (int i = 0; i < NODES; i++) {
        nodes[i] = term_var(a.terms, u, "node");
        term choice = FALSE_TERM;
        for (int k = 0; k < COLOURS; k++)
            choice = term_or(a.terms, choice, term_eq(a.terms, nodes[i], colours[k]));
        vec_push(p, &a.facts, choice);
        for (int k = 0; k < i; k++)
            vec_push(p, &a.facts, term_or(a.terms, escape, term_eq(a.terms, nodes[i], nodes[k])));
    }
    assert_int_equal(solve(&a, true), ANSWER_SAT);
    assert_true(p->env->counters.clauses < (uint64_t)NODES * NODES * 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(breaking_symmetries_keeps_the_answer),
        pool_test(one_copy_of_a_planted_algebra_survives),
        pool_test(tables_agree_with_congruence_closure),
        pool_test(congruence_in_a_finite_domain_needs_no_search),
        pool_test(many_comparisons_are_left_to_congruence_closure),
        pool_test(pigeons_need_no_search_beside_a_special_hole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

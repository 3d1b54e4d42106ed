/* The SAT core, against truth tables. */
#include "sat/sat.h"
#include "tests/support.h"

enum { VARIABLES = 10, WIDTH = 3, MAX_CLAUSES = 400, MAX_SCOPES = 4 };

typedef struct {
    literal clauses[MAX_CLAUSES][WIDTH];
    uint32_t count;
} formula;

static bool is_true_in(uint32_t assignment, literal l)
{
    return (assignment >> var_of(l) & 1) != is_negated(l);
}

static bool satisfies(uint32_t assignment, const formula *f, const literal *units, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (var_of(units[i]) <= VARIABLES && !is_true_in(assignment, units[i]))
            return false;
    for (uint32_t i = 0; i < f->count; i++) {
        bool holds = false;
        for (int k = 0; k < WIDTH; k++)
            holds |= is_true_in(assignment, f->clauses[i][k]);
        if (!holds)
            return false;
    }
    return true;
}

static bool has_model(const formula *f, const literal *units, uint32_t count)
{
    for (uint32_t assignment = 1; assignment < 2U << VARIABLES; assignment += 2)
        if (satisfies(assignment, f, units, count))
            return true;
    return false;
}

static literal draw_literal(rng *r)
{
    return (literal){2 + (uint32_t)rng_below(r, 2 * (uint64_t)VARIABLES)};
}

static void add_random_clause(sat *s, formula *f, literal selector, rng *r)
{
    literal clause[WIDTH + 1] = {negate(selector)};
    for (int k = 0; k < WIDTH; k++)
        clause[k + 1] = f->clauses[f->count][k] = draw_literal(r);
    f->count++;
    sat_add_clause(s, clause, WIDTH + 1);
}

static void check_answer(sat *s, const formula *f, const literal *assumptions, uint32_t count)
{
    answer result = sat_solve(s, assumptions, count);
    assert_int_equal(result, has_model(f, assumptions, count) ? ANSWER_SAT : ANSWER_UNSAT);
    if (result == ANSWER_UNSAT) {
        assert_false(has_model(f, sat_core(s)->items, sat_core(s)->count));
        return;
    }
    uint32_t assignment = 1;
    for (bool_var v = 1; v <= VARIABLES; v++)
        assignment |= (uint32_t)(sat_truth(s, literal_of(v)) == TRUTH_TRUE) << v;
    assert_true(satisfies(assignment, f, assumptions, count));
}

static void run_session(pool *p, rng *r)
{
    sat *s = sat_new(p);
    for (int v = 0; v < VARIABLES; v++)
        sat_new_var(s);
    formula f = {0};
    literal assumptions[MAX_SCOPES + 3] = {LITERAL_TRUE};
    uint32_t sizes[MAX_SCOPES + 1];
    uint32_t depth = 0;
    for (int step = 0; step < 40; step++) {
        uint64_t choice = rng_below(r, 4);
        if (choice == 0 && depth < MAX_SCOPES) {
            sat_push(s);
            sizes[++depth] = f.count;
            assumptions[depth] = literal_of(sat_new_var(s));
        } else if (choice == 1 && depth > 0) {
            sat_pop(s);
            f.count = sizes[depth--];
        }
        for (uint64_t i = rng_below(r, depth ? 8 : 3); i > 0; i--)
            add_random_clause(s, &f, assumptions[depth], r);
        assumptions[depth + 1] = draw_literal(r);
        assumptions[depth + 2] = draw_literal(r);
        check_answer(s, &f, assumptions, depth + 1 + (uint32_t)rng_below(r, 3));
    }
}

static void answers_models_and_cores_agree_with_truth_tables(void **state)
{
    pool *parent = *state;
    parent->env->options.sat_reduce = 2;
    for (uint64_t seed = 0; seed < 150; seed++) {
        pool *p = pool_new(parent);
        rng r = rng_seeded(seed, 0);
        run_session(p, &r);
        pool_free(p);
    }
}

static sat *pigeons_in_fewer_holes(pool *p, uint32_t holes)
{
    sat *s = sat_new(p);
    for (uint32_t pigeon = 0; pigeon <= holes; pigeon++) {
        literal_vec somewhere = {0};
        for (uint32_t hole = 0; hole < holes; hole++) {
            bool_var here = sat_new_var(s);
            vec_push(p, &somewhere, literal_of(here));
            for (bool_var other = 1 + hole; other < here; other += holes)
                sat_add_clause(s, (literal[]){negate(literal_of(here)), negate(literal_of(other))},
                               2);
        }
        sat_add_clause(s, somewhere.items, holes);
    }
    return s;
}

static void a_search_can_stop_and_go_on(void **state)
{
    env *e = ((pool *)*state)->env;
    sat *s = pigeons_in_fewer_holes(*state, 7);
    sat_limit_work(s, quota_of(e, 1000));
    assert_int_equal(sat_solve(s, NULL, 0), ANSWER_UNKNOWN);
    sat_limit_work(s, (work_quota){0});
    assert_int_equal(sat_solve(s, NULL, 0), ANSWER_UNSAT);
    assert_true(e->counters.deleted_clauses > 0 && e->counters.restarts > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(answers_models_and_cores_agree_with_truth_tables),
        pool_test(a_search_can_stop_and_go_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

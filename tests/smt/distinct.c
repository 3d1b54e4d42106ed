/* `distinct` of integers as one constraint: against brute force, and where pairs take for ever. */
#include "base/random.h"
#include "smt/solver.h"
#include "terms/build.h"
#include "tests/support.h"

enum { VARIABLES = 4, VALUES = 5, POINTS = 625, RULES = 7, ROUNDS = 120, MANY = 60 };

typedef struct {
    term_store *terms;
    rng random;
    term x[VARIABLES];
} distinct_trial;

static term some_variable(distinct_trial *t)
{
    return t->x[rng_below(&t->random, VARIABLES)];
}

static term some_number(distinct_trial *t)
{
    return term_int(t->terms, (int64_t)rng_below(&t->random, VALUES));
}

static term some_operand(distinct_trial *t, uint32_t place)
{
    term_store *ts = t->terms;
    term own = t->x[place % VARIABLES], other = some_variable(t), number = some_number(t);
    switch (rng_below(&t->random, 9)) {
    case 0:
        return term_add(ts, own, number);
    case 1:
        return term_add(ts, term_scale(ts, num_of(3), own), other);
    case 2:
        return term_add(ts, term_scale(ts, num_of(-2), own), number);
    case 3:
        return term_ite(ts, term_le(ts, other, number), own, term_int(ts, -1 - (int64_t)place));
    default:
        return place < VARIABLES ? own : number;
    }
}

/* Over a list whose length is one of the variables. */
static term distinct_with_sum(distinct_trial *t)
{
    term_store *ts = t->terms;
    term length = some_variable(t), keys[VARIABLES], addends[VARIABLES];
    bool is_full = rng_flip(&t->random);
    for (int64_t i = 0; i < VARIABLES; i++) {
        term in_use = is_full ? TRUE_TERM : term_lt(ts, term_int(ts, i), length);
        keys[i] = term_ite(ts, in_use, t->x[i], term_int(ts, -1 - i));
        addends[i] = term_ite(ts, in_use, t->x[i], term_int(ts, 0));
    }
    term sum = term_sum(ts, addends, VARIABLES);
    term limited = term_le(ts, sum, term_int(ts, 3 + (int64_t)rng_below(&t->random, 8)));
    limited = term_signed(ts, limited, rng_flip(&t->random));
    return term_and(ts, limited, term_distinct(ts, keys, VARIABLES));
}

/* More operands than values, of which conditions pick some. */
static term filtered_distinct(distinct_trial *t)
{
    term keys[VALUES + 1];
    for (int64_t i = 0; i <= VALUES; i++) {
        term limit = some_number(t), own = t->x[i % VARIABLES];
        term is_picked = term_le(t->terms, some_variable(t), limit);
        keys[i] = term_ite(t->terms, is_picked, own, term_int(t->terms, -1 - i));
    }
    return term_distinct(t->terms, keys, VALUES + 1);
}

static term some_rule(distinct_trial *t)
{
    term_store *ts = t->terms;
    term x = some_variable(t), y = some_variable(t), number = some_number(t), operands[6];
    uint32_t count = 4 + (uint32_t)rng_below(&t->random, 3);
    switch (rng_below(&t->random, 9)) {
    case 0:
        return term_signed(ts, term_le(ts, x, number), rng_flip(&t->random));
    case 1:
        return term_ne(ts, rng_flip(&t->random) ? x : term_divide(ts, TERM_MOD, x, term_int(ts, 3)),
                       number);
    case 2:
        for (uint32_t i = 0; i < 3; i++)
            operands[i] = term_eq(ts, x, some_number(t));
        return term_any(ts, operands, 3);
    case 3:
        return term_le(ts, term_sum(ts, t->x, count - 2), term_add(ts, y, number));
    case 4:
        return distinct_with_sum(t);
    case 5:
        return filtered_distinct(t);
    default:
        for (uint32_t i = 0; i < count; i++)
            operands[i] = some_operand(t, i);
        return term_signed(ts, term_distinct(ts, operands, count), rng_below(&t->random, 5) > 0);
    }
}

/* The least value of the objective, or INT64_MAX if there is no model. */
static int64_t least_by_brute_force(distinct_trial *t, model *m, const term_vec *rules,
                                    term objective)
{
    int64_t least = INT64_MAX;
    for (int64_t point = 0; point < POINTS; point++) {
        model_clear(m);
        for (int64_t i = 0, rest = point; i < VARIABLES; i++, rest /= VALUES)
            model_set(m, t->x[i], value_number(num_of(rest % VALUES)));
        bool holds = true;
        vec_each (rule, rules)
            holds = holds && model_holds(m, *rule);
        if (holds && model_number(m, objective).top < least)
            least = model_number(m, objective).top;
    }
    return least;
}

static void check_with(distinct_trial *t, solver *s, pool *p, term assumption)
{
    term objective = rng_flip(&t->random) ? term_sum(t->terms, t->x, 3) : some_variable(t);
    term_vec rules = {0};
    vec_append(p, &rules, solver_assertions(s)->items, solver_assertions(s)->count);
    vec_push(p, &rules, assumption);
    int64_t least = least_by_brute_force(t, model_new(p, t->terms), &rules, objective);
    bool minimizes = rng_flip(&t->random);
    solver_randomize(s, !minimizes && rng_flip(&t->random) ? &t->random : NULL);
    local_minimum found;
    answer result =
        solver_check_minimizing(s, &assumption, 1, minimizes ? objective : NO_TERM, &found);
    assert_int_equal(result, least == INT64_MAX ? ANSWER_UNSAT : ANSWER_SAT);
    if (result == ANSWER_SAT && minimizes)
        assert_int_equal(found.reached.top, model_number(solver_model(s), objective).top);
}

static void random_rules_agree_with_brute_force(void **state)
{
    for (uint32_t round = 0; round < ROUNDS; round++) {
        pool *p = pool_new(*state);
        distinct_trial t = {terms_new(p), rng_seeded(round, 0), {0}};
        p->env->options.pairwise_distinct = round % 2 ? 2 : MANY;
        solver *s = solver_new(p, t.terms);
        for (uint32_t i = 0; i < VARIABLES; i++) {
            t.x[i] = term_var(t.terms, SORT_INT, NULL);
            solver_assert(s, term_le(t.terms, term_int(t.terms, 0), t.x[i]));
            solver_assert(s, term_lt(t.terms, t.x[i], term_int(t.terms, VALUES)));
        }
        for (uint32_t i = 0; i < RULES; i++) {
            if (solver_scope_count(s) > 0 && rng_below(&t.random, 3) == 0)
                solver_pop(s);
            else if (rng_flip(&t.random))
                solver_push(s);
            solver_assert(s, some_rule(&t));
            check_with(&t, s, p, some_rule(&t));
        }
        pool_free(p);
    }
}

typedef term (*pigeon_domain)(term_store *ts, term x);

static term in_a_range(term_store *ts, term x)
{
    term above = term_le(ts, term_int(ts, 1), x);
    return term_and(ts, above, term_le(ts, x, term_int(ts, MANY)));
}

static term among_squares(term_store *ts, term x)
{
    term cases[MANY];
    for (int64_t i = 0; i < MANY; i++)
        cases[i] = term_eq(ts, x, term_int(ts, i * i));
    return term_any(ts, cases, MANY);
}

static term around_a_hole(term_store *ts, term x)
{
    term inside = term_le(ts, term_int(ts, 0), x);
    inside = term_and(ts, inside, term_le(ts, x, term_int(ts, MANY)));
    return term_and(ts, inside, term_ne(ts, x, term_int(ts, MANY / 2)));
}

static term among_thirds(term_store *ts, term x)
{
    term inside = term_le(ts, term_int(ts, 1), x);
    inside = term_and(ts, inside, term_le(ts, x, term_int(ts, 3 * MANY)));
    term rest = term_divide(ts, TERM_MOD, x, term_int(ts, 3));
    return term_and(ts, inside, term_eq(ts, rest, term_int(ts, 0)));
}

static void one_pigeon_too_many_is_refuted_by_counting(void **state)
{
    static const pigeon_domain rules[] = {in_a_range, among_squares, around_a_hole, among_thirds};
    for (size_t kind = 0; kind < sizeof rules / sizeof *rules; kind++) {
        term_store *ts = terms_new(*state);
        solver *s = solver_new(*state, ts);
        term x[MANY + 1], domains[MANY + 1];
        for (uint32_t i = 0; i <= MANY; i++) {
            x[i] = term_var(ts, SORT_INT, NULL);
            domains[i] = rules[kind](ts, x[i]);
        }
        solver_assert(s, term_distinct(ts, x, MANY + 1));
        solver_limit_work(s, 1 << 24);
        assert_int_equal(solver_check(s, domains, MANY + 1), ANSWER_UNSAT);
        assert_int_equal(solver_core(s)->count, MANY + 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(random_rules_agree_with_brute_force),
        pool_test(one_pigeon_too_many_is_refuted_by_counting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Seeded random problems over small domains, against brute force. */
#include "tests/support.h"

#include "sampler/enumerate/enumerator.h"
#include "terms/build.h"
#include "terms/model.h"

#include <math.h>

enum { NUMBERS = 3, VARIABLES = NUMBERS + 1, LOW = -3, SIDE = 8, POINTS = SIDE * SIDE * SIDE * 2 };

typedef struct {
    problem problem;
    term_store *terms;
    rng random;
    bool is_solution[POINTS];
    uint32_t solutions;
} puzzle;

static int64_t between(puzzle *p, int64_t low, int64_t high)
{
    return low + (int64_t)rng_below(&p->random, (uint64_t)(high - low + 1));
}

static term variable(const puzzle *p, int64_t i)
{
    return p->problem.slots.items[i].variable;
}

static term random_formula(puzzle *p, int depth);

static term random_number(puzzle *p, int depth)
{
    term_store *ts = p->terms;
    if (depth == 0)
        return between(p, 0, 4) ? variable(p, between(p, 0, NUMBERS - 1))
                                : term_int(ts, between(p, -4, 6));
    term a = random_number(p, depth - 1), b = random_number(p, depth - 1);
    switch (between(p, 0, 9)) {
    case 0:
        return term_mul(ts, a, b);
    case 1:
        return term_ite(ts, random_formula(p, 0), a, b);
    case 2:
        return term_divide(ts, TERM_MOD, term_add(ts, a, b), term_int(ts, between(p, 2, 5)));
    case 3:
        return term_divide(ts, between(p, 0, 1) ? TERM_INT_DIV : TERM_MOD, a, b);
    case 4:
        return a;
    default:
        return term_add(ts, a, term_scale(ts, num_of(between(p, -3, 3)), b));
    }
}

static term random_formula(puzzle *p, int depth)
{
    term_store *ts = p->terms;
    if (depth > 0) {
        term a = random_formula(p, depth - 1), b = random_formula(p, depth - 1);
        int64_t kind = between(p, 0, 3);
        return kind == 0 ? term_and(ts, a, b) : kind == 1 ? term_eq(ts, a, b) : term_or(ts, a, b);
    }
    if (between(p, 0, 7) == 0)
        return variable(p, NUMBERS);
    term a = random_number(p, between(p, 0, 5) == 0 ? 2 : 1), b = random_number(p, 0);
    int64_t kind = between(p, 0, 4);
    return kind == 0 ? term_eq(ts, a, b) : kind == 1 ? term_ne(ts, a, b) : term_le(ts, a, b);
}

static void require(puzzle *p, term formula)
{
    vec_push(p->problem.pool, &p->problem.constraints, (constraint){.formula = formula});
}

static void solve_by_force(puzzle *p)
{
    model *m = model_new(p->problem.pool, p->terms);
    for (uint32_t point = 0; point < POINTS; point++) {
        model_clear(m);
        uint32_t rest = point;
        for (int i = 0; i < NUMBERS; i++, rest /= SIDE)
            model_set(m, variable(p, i), value_number(num_of(LOW + (int64_t)(rest % SIDE))));
        model_set(m, variable(p, NUMBERS), value_bool(rest));
        p->is_solution[point] = true;
        vec_each (next, &p->problem.constraints)
            p->is_solution[point] &= model_holds(m, next->formula);
        p->solutions += p->is_solution[point];
    }
}

static puzzle *new_puzzle(pool *own, uint64_t seed)
{
    puzzle *p = pool_make(own, puzzle);
    term_store *ts = p->terms = terms_new(own);
    p->problem = problem_in(own, ts);
    p->random = rng_seeded(seed, 0);
    for (int i = 0; i < VARIABLES; i++)
        problem_add_variable(&p->problem, term_var(ts, i < NUMBERS ? SORT_INT : SORT_BOOL, "v"));
    for (int i = 0; i < NUMBERS; i++) {
        require(p, term_ge(ts, variable(p, i), term_int(ts, LOW)));
        require(p, term_lt(ts, variable(p, i), term_int(ts, LOW + SIDE)));
    }
    for (int64_t count = between(p, 1, 4); count > 0; count--)
        require(p, random_formula(p, (int)between(p, 0, 4) / 2));
    solve_by_force(p);
    return p;
}

static uint32_t point_of(const value *row)
{
    uint32_t point = row[NUMBERS].index;
    for (int i = NUMBERS; i-- > 0;) {
        assert_in_range(row[i].number.top - LOW, 0, SIDE - 1);
        point = point * SIDE + (uint32_t)(row[i].number.top - LOW);
    }
    return point;
}

/* Draws some rows for each solution, and returns chi-squared in standard deviations. */
static double misfit(const puzzle *p, sample_mode mode, uint32_t rows_each)
{
    sampler *s =
        sampler_new(p->problem.pool, &p->problem, &(sample_request){.mode = mode, .seed = 7});
    assert_int_equal(sampler_answer(s), p->solutions ? ANSWER_SAT : ANSWER_UNSAT);
    uint32_t counts[POINTS] = {0};
    for (uint32_t i = 0; i < rows_each * p->solutions; i++) {
        uint32_t point = point_of(sampler_draw(s));
        assert_true(p->is_solution[point]);
        counts[point]++;
    }
    assert_int_equal(p->problem.pool->env->counters.sample_redraws, 0);
    double chi_squared = 0;
    for (uint32_t point = 0; point < POINTS; point++)
        if (p->is_solution[point])
            chi_squared += ((double)counts[point] - rows_each) *
                           ((double)counts[point] - rows_each) / rows_each;
    return p->solutions < 2 ? 0
                            : (chi_squared - (p->solutions - 1)) / sqrt(2.0 * (p->solutions - 1));
}

static void uniform_rows_pass_a_chi_squared_test(void **state)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        pool *own = pool_new(*state);
        double deviations = misfit(new_puzzle(own, seed), SAMPLE_UNIFORM, 20);
        if (deviations > 6)
            fail_msg("seed %d is off by %.1f standard deviations", (int)seed, deviations);
        pool_free(own);
    }
}

static void spread_rows_are_solutions_and_not_uniform(void **state)
{
    double worst = 0;
    for (uint64_t seed = 1000; seed < 1050; seed++) {
        pool *own = pool_new(*state);
        worst = fmax(worst, misfit(new_puzzle(own, seed), SAMPLE_SPREAD, 3));
        pool_free(own);
    }
    assert_true(worst > 6);
}

/* Clears the digits of a point that are not wanted. */
static uint32_t project(uint32_t point, const bool *wanted)
{
    uint32_t projected = 0;
    for (uint32_t i = 0, weight = 1; i < VARIABLES; i++, weight *= SIDE)
        projected += wanted[i] ? point / weight % SIDE * weight : 0;
    return projected;
}

static void list_and_count(puzzle *p, const bool *wanted)
{
    bool is_due[POINTS] = {false};
    int64_t due = 0;
    for (uint32_t point = 0; point < POINTS; point++) {
        due += p->is_solution[point] && !is_due[project(point, wanted)];
        is_due[project(point, wanted)] |= p->is_solution[point];
    }
    pool *own = p->problem.pool;
    arena a = arena_in(own);
    sample_request request = {0};
    assert_int_equal(enumerator_count(enumerator_new(own, &p->problem, wanted, &request), &a).top,
                     due);
    enumerator *rows = enumerator_new(own, &p->problem, wanted, &request);
    assert_int_equal(enumerator_endless_slot(rows), NO_SLOT);
    for (const value *row; (row = enumerator_next(rows)); due--) {
        uint32_t point = point_of(row);
        assert_true(p->is_solution[point] && is_due[project(point, wanted)]);
        is_due[project(point, wanted)] = false;
    }
    assert_int_equal(due, 0);
}

static void listing_gives_each_projected_solution_once(void **state)
{
    for (uint64_t seed = 2000; seed < 2200; seed++) {
        pool *own = pool_new(*state);
        puzzle *p = new_puzzle(own, seed);
        list_and_count(p, (bool[]){true, true, true, true});
        list_and_count(p, (bool[]){seed & 1, seed & 2, seed & 4, seed & 8});
        pool_free(own);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(uniform_rows_pass_a_chi_squared_test),
        pool_test(spread_rows_are_solutions_and_not_uniform),
        pool_test(listing_gives_each_projected_solution_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Seeded problems against the oracle. The solver may see each in disguise: with its integers
 * replaced by sums of unbounded ones, whose coefficients may be huge. */
#include "tests/arith/oracle.h"
#include "tests/support.h"
#include "theories/arith/arith.h"

enum { ATOMS = 7, CLAUSES = 6, WIDTH = 2, HIDDEN = ORACLE_VARS + 1, SCOPES = 4, PROBLEMS = 200 };

typedef enum { PLAIN, SHEARED, SHEARED_HUGELY, DIFFERENCES } disguise;

typedef struct {
    rng random;
    arena numbers;
    sat *core;
    arith *theory;
    conjunction shape;
    disguise how;
    num meaning[ORACLE_VARS][HIDDEN]; /* each variable of the oracle as a sum of the solver's */
    inequality atoms[ATOMS];
    literal literals[ATOMS];
    int clauses[CLAUSES][WIDTH]; /* twice the atom, plus one if negated */
    monomial monomials[HIDDEN];
} trial;

static int draw(trial *t, int least, int greatest)
{
    return least + (int)rng_below(&t->random, (uint64_t)greatest - (uint64_t)least + 1);
}

static arith_sum sum_of(trial *t, const inequality *row)
{
    arith_sum sum = {.monomials = t->monomials, .constant = num_of(row->constant)};
    for (arith_var h = 0; h < HIDDEN; h++) {
        num total = NUM_ZERO;
        for (int v = 0; v < ORACLE_VARS; v++)
            total =
                num_add_product(&t->numbers, total, num_of(row->coefficients[v]), t->meaning[v][h]);
        if (!num_is_zero(total))
            t->monomials[sum.count++] = (monomial){total, h};
    }
    return sum;
}

static literal literal_for(trial *t, const inequality *row)
{
    arith_sum sum = sum_of(t, row);
    return row->is_strict ? negate(arith_at_least_zero(t->theory, sum))
                          : arith_at_most_zero(t->theory, sum);
}

/* Adding a multiple of one integer to another keeps every integer point. */
static void shear(trial *t, disguise how)
{
    int count = t->shape.integers;
    for (int step = 0; step < 2 * count; step++) {
        int from = draw(t, 0, count);
        int to = (from + draw(t, 1, count)) % (count + 1);
        num factor = num_of(draw(t, -2, 2));
        if (how == SHEARED_HUGELY && step == 0)
            factor = num_power(&t->numbers, num_of(3), 50);
        for (int v = 0; v < count; v++) {
            num *target = &t->meaning[v][to == count ? HIDDEN - 1 : to];
            *target = num_add_product(&t->numbers, *target, factor,
                                      t->meaning[v][from == count ? HIDDEN - 1 : from]);
        }
    }
}

static void start(trial *t, pool *p, int integers, int reals, disguise how)
{
    *t = (trial){.random = t->random, .numbers = arena_in(p), .core = sat_new(p)};
    t->how = how;
    t->theory = arith_new(p, t->core);
    t->shape = (conjunction){.integers = integers, .reals = reals};
    for (int h = 0; h < HIDDEN; h++)
        arith_new_var(t->theory,
                      how == DIFFERENCES ? integers > 0 : h < integers || h == HIDDEN - 1);
    for (int v = 0; v < integers + reals; v++)
        t->meaning[v][v] = NUM_ONE;
    if (how == SHEARED || how == SHEARED_HUGELY)
        shear(t, how);
    for (int i = 0; i < 2 * integers; i++) {
        inequality side = {.constant = -ORACLE_BOX};
        side.coefficients[i / 2] = i % 2 ? 1 : -1;
        literal l = literal_for(t, &side);
        sat_add_clause(t->core, &l, 1);
    }
}

static inequality draw_inequality(trial *t)
{
    inequality row = {.constant = draw(t, -8, 8), .is_strict = rng_flip(&t->random)};
    if (t->how == DIFFERENCES) {
        row.constant /= 3;
        row.coefficients[draw(t, 0, t->shape.integers + t->shape.reals - 1)] = draw(t, 0, 3) > 0;
        row.coefficients[draw(t, 0, t->shape.integers + t->shape.reals - 1)] -= 1;
        return row;
    }
    for (int v = 0; v < t->shape.integers + t->shape.reals; v++)
        row.coefficients[v] = draw(t, 0, 3) ? draw(t, -6, 6) : 0;
    return row;
}

/* Some atoms face the one before, to make equalities and thin slabs. */
static void add_clauses(trial *t, literal guard)
{
    for (int i = 0; i < ATOMS; i++) {
        t->atoms[i] = draw_inequality(t);
        if (i % 2 && draw(t, 0, 2)) {
            t->atoms[i] = oracle_negation(t->atoms[i - 1]);
            t->atoms[i].constant -= draw(t, 0, 1);
            t->atoms[i].is_strict = t->atoms[i - 1].is_strict;
        }
        t->literals[i] = literal_for(t, &t->atoms[i]);
    }
    for (int c = 0; c < CLAUSES; c++) {
        literal clause[WIDTH + 1] = {negate(guard)};
        for (int i = 0; i < WIDTH; i++) {
            int choice = i && draw(t, 0, 1) ? draw(t, 0, 2 * ATOMS - 1) : 2 * c;
            t->clauses[c][i] = choice;
            clause[i + 1] = negate_if(t->literals[choice / 2], choice % 2);
        }
        sat_add_clause(t->core, clause, WIDTH + 1);
    }
}

static bool expected_answer(const trial *t)
{
    for (int picks = 0; picks < 1 << CLAUSES; picks++) {
        conjunction c = t->shape;
        bool is_repeat = false;
        for (int i = 0; i < CLAUSES; i++) {
            int choice = t->clauses[i][picks >> i & 1];
            is_repeat |= (picks >> i & 1) && choice == t->clauses[i][0];
            c.rows[c.count++] =
                choice % 2 ? oracle_negation(t->atoms[choice / 2]) : t->atoms[choice / 2];
        }
        if (!is_repeat && oracle_is_feasible(&c))
            return true;
    }
    return false;
}

static num value_of(trial *t, const inequality *row)
{
    arith_sum sum = sum_of(t, row);
    num total = sum.constant;
    for (uint32_t i = 0; i < sum.count; i++)
        total = num_add_product(&t->numbers, total, sum.monomials[i].coefficient,
                                arith_value(t->theory, sum.monomials[i].var));
    return num_copy(&t->numbers, total);
}

static void check_model(trial *t)
{
    arith_fix_values(t->theory, NULL, 0);
    for (arith_var v = 0; v < (arith_var)t->shape.integers; v++)
        assert_true(num_is_int(arith_value(t->theory, v)));
    for (int i = 0; i < ATOMS; i++) {
        bool holds = num_sign(value_of(t, &t->atoms[i])) + t->atoms[i].is_strict <= 0;
        assert_int_equal(holds, sat_truth(t->core, t->literals[i]) == TRUTH_TRUE);
    }
}

/* Whether the assigned atoms let the objective be below `limit`, or at it. */
static bool can_reach(trial *t, inequality objective, num limit, bool is_strict)
{
    conjunction c = t->shape;
    for (int i = 0; i < ATOMS; i++) {
        bool is_true = sat_truth(t->core, t->literals[i]) == TRUTH_TRUE;
        c.rows[c.count++] = is_true ? t->atoms[i] : oracle_negation(t->atoms[i]);
    }
    int64_t scale = num_denominator(&t->numbers, limit).top;
    for (int v = 0; v < ORACLE_VARS; v++)
        objective.coefficients[v] *= scale;
    objective.constant = objective.constant * scale - num_numerator(&t->numbers, limit).top;
    objective.is_strict = is_strict;
    c.rows[c.count++] = objective;
    return oracle_is_feasible(&c);
}

static void check_descent(trial *t)
{
    inequality objective = draw_inequality(t);
    num before = value_of(t, &objective);
    arith_optimum best = arith_minimize(t->theory, sum_of(t, &objective));
    num reached = num_copy(&t->numbers, best.reached);
    check_model(t);
    if (best.unbounded) {
        assert_true(can_reach(t, objective, num_of(-1000000), false));
        return;
    }
    assert_int_equal(num_compare(value_of(t, &objective), reached) > 0, best.strict);
    assert_false(num_less(before, reached));
    if (t->shape.integers == 0) {
        assert_false(can_reach(t, objective, reached, true));
        assert_int_equal(can_reach(t, objective, reached, false), !best.strict);
    }
}

static bool check_one_scope(trial *t)
{
    sat_push(t->core);
    literal guard = literal_of(sat_new_var(t->core));
    add_clauses(t, guard);
    bool expected = expected_answer(t);
    assert_int_equal(sat_solve(t->core, &guard, 1), expected ? ANSWER_SAT : ANSWER_UNSAT);
    if (expected) {
        check_model(t);
        arith_shuffle(t->theory, &t->random);
        check_model(t);
        check_descent(t);
    }
    sat_backtrack_to_root(t->core);
    sat_pop(t->core);
    return expected;
}

/* Every other problem runs with some techniques off, so that the others get their turn. */
static void vary_options(trial *t, options *o)
{
    *o = options_default();
    o->arith_closure_density = o->arith_closure_delay = 0;
    if (rng_flip(&t->random))
        return;
    o->arith_phase = draw(t, 0, 1);
    o->arith_propagate_length *= draw(t, 0, 1);
    o->arith_lazy_pivots = draw(t, 0, 1);
    o->arith_guess_cells *= draw(t, 0, 1);
    o->arith_bold_pivots = draw(t, 0, 2);
    o->arith_cube_period = draw(t, 0, 2);
    o->arith_gomory_period = draw(t, 0, 2);
    o->arith_lattice_period = draw(t, 1, 2);
    o->arith_thin_period = draw(t, 0, 2);
    o->arith_eliminate_after = draw(t, 0, 1);
    o->arith_drop_columns = draw(t, 0, 1);
}

static void compare_with_oracle(pool *parent, int integers, int reals, disguise how)
{
    trial t = {.random = rng_seeded(how, (uint64_t)integers * ORACLE_VARS + (uint64_t)reals)};
    int satisfiable = 0;
    for (int i = 0; i < PROBLEMS; i++) {
        pool *p = pool_new(parent);
        vary_options(&t, &p->env->options);
        budget_start(&p->env->budget, 0, 100000000);
        start(&t, p, integers, reals, how);
        for (int scope = 0; scope < SCOPES; scope++)
            satisfiable += check_one_scope(&t);
        pool_free(p);
    }
    assert_in_range(satisfiable, PROBLEMS * SCOPES / 20, PROBLEMS * SCOPES * 19 / 20);
}

static void reals_agree_with_elimination(void **state)
{
    compare_with_oracle(*state, 0, 2, PLAIN);
}

static void integers_agree_with_enumeration(void **state)
{
    compare_with_oracle(*state, 3, 0, PLAIN);
}

static void mixed_problems_agree_with_both(void **state)
{
    compare_with_oracle(*state, 2, 1, PLAIN);
    compare_with_oracle(*state, 1, 2, PLAIN);
}

static void differences_agree_with_enumeration(void **state)
{
    compare_with_oracle(*state, 3, 0, DIFFERENCES);
    compare_with_oracle(*state, 0, 2, DIFFERENCES);
}

static void unbounded_integers_end_with_the_right_answer(void **state)
{
    compare_with_oracle(*state, 3, 0, SHEARED);
    compare_with_oracle(*state, 2, 1, SHEARED);
}

static void huge_coefficients_change_no_answer(void **state)
{
    compare_with_oracle(*state, 2, 0, SHEARED_HUGELY);
    compare_with_oracle(*state, 2, 1, SHEARED_HUGELY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(reals_agree_with_elimination),
        pool_test(integers_agree_with_enumeration),
        pool_test(mixed_problems_agree_with_both),
        pool_test(differences_agree_with_enumeration),
        pool_test(unbounded_integers_end_with_the_right_answer),
        pool_test(huge_coefficients_change_no_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

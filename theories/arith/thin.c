/* Integer problems that are thin in some direction, such as `c <= sum <= c + 1`.
 *
 * Branching on single variables hardly narrows those. A basis that is reduced against the widths of
 * the bounds (Lenstra, 1983) gives sums with few values to branch on, and makes rounding work.
 * Only the bounds that the encoder stated count, since earlier branches were blind.
 */
#include "theories/arith/hermite.h"
#include "theories/arith/reduction.h"

#include "base/real.h"

enum {
    MOST_VARIABLES = 120,
    MOST_SUMS = 400,
    LEAST_THIN_COEFFICIENT = 4,
    COEFFICIENT_BITS = 44,
    FREE_TICKS = 1 << 20, /* that a turn may take beyond the work so far, */
    DENSE_SHARE = 4,      /* if the sums have one in this many variables; */
    SPARSE_SHARE = 8, /* otherwise branching does well, and a turn gets this part of that work */
    EQUATION_SQUEEZE = 64, /* an equation counts as this much thinner than one value */
    LEAST_OPEN_WIDTH = 64,
    WIDE = 1 << 24, /* a range of more values counts as open */
};

/* A sum with more values than about the inverse root of this is not worth a branch. */
static const double least_height = 1e-4;

typedef struct {
    arith *arith;
    pool *pool;
    index_vec variables, sums; /* the coordinates */
    uint32_t *coordinate_of;   /* by original that is not constant */
    num *origin;               /* by variable: its value at the rounded originals */
    double open_width;         /* that a variable without two bounds is taken to have */
    box_basis basis;
} thin_problem;

typedef struct {
    bool has_end[2];
    num ends[2];
} stated_range;

static stated_range stated_range_of(arith *a, arith_var v)
{
    const atom *stated[2];
    atoms_find_stated(a, v, stated);
    stated_range range = {0};
    for (bound_side s = LOWER; s <= UPPER; s++) {
        range.has_end[s] = stated[s] != NULL;
        if (stated[s])
            range.ends[s] = atom_bound(a, stated[s], s).at;
    }
    return range;
}

static bool is_constant_var(arith *a, arith_var v)
{
    if (!is_fixed_var(a, v))
        return false;
    stated_range range = stated_range_of(a, v);
    return range.has_end[LOWER] && range.has_end[UPPER] &&
           num_equal(range.ends[LOWER], range.ends[UPPER]);
}

/* Whether the smallest step of one variable can cross the sum's whole range. */
static bool is_thin_sum(arith *a, arith_var slack)
{
    arena *n = &a->numbers;
    stated_range range = stated_range_of(a, slack);
    if (!range.has_end[LOWER] || !range.has_end[UPPER])
        return false;
    num width = num_sub(n, range.ends[UPPER], range.ends[LOWER]);
    width = num_max(width, num_of(LEAST_THIN_COEFFICIENT));
    vec_each (m, &arith_var_at(a, slack)->terms)
        if (!num_less(num_abs(n, m->coefficient), width) && !is_fixed_var(a, m->var))
            return true;
    return false;
}

static bool has_short_coefficients(const arith_variable *slack)
{
    vec_each (m, &slack->terms)
        if (num_bits(m->coefficient) > COEFFICIENT_BITS)
            return false;
    return true;
}

/* False if the variables around the fractions are not a thin problem of a fit size. */
static bool choose_coordinates(thin_problem *t, const index_vec *members)
{
    arith *a = t->arith;
    bool is_thin = false;
    vec_each (v, members) {
        const arith_variable *x = arith_var_at(a, *v);
        if (x->is_slack) {
            stated_range range = stated_range_of(a, *v);
            if (!has_short_coefficients(x) || !(range.has_end[LOWER] || range.has_end[UPPER]))
                continue;
            vec_push(t->pool, &t->sums, *v);
            is_thin = is_thin || is_thin_sum(a, *v);
        } else if (!is_constant_var(a, *v)) {
            if (!x->is_integer)
                return false;
            vec_push(t->pool, &t->variables, *v);
        }
    }
    return is_thin && t->variables.count <= MOST_VARIABLES && t->sums.count <= MOST_SUMS;
}

static box_side side_for(thin_problem *t, arith_var v)
{
    arith *a = t->arith;
    stated_range range = stated_range_of(a, v);
    double ends[2] = {-INFINITY, INFINITY};
    for (bound_side s = LOWER; s <= UPPER; s++)
        if (range.has_end[s])
            ends[s] = num_to_double(num_sub(&a->numbers, range.ends[s], t->origin[v]));
    box_side side = {.low = ends[LOWER], .high = ends[UPPER]};
    double width = side.high - side.low + 1;
    if (width <= WIDE) {
        side.middle = (side.low + side.high) / 2;
        width = width == 1 ? 1.0 / EQUATION_SQUEEZE : width;
    } else if (arith_var_at(a, v)->is_slack) {
        return side;
    } else {
        width = t->open_width;
        side.middle = side.low + width / 2 > 0 ? side.low + width / 2 : 0;
        side.middle = side.high - width / 2 < side.middle ? side.high - width / 2 : side.middle;
    }
    side.weight = 1 / (width * width);
    return side;
}

/* Other bounds may close the open sides, about as far out as the current values are. If they do
 * not, more room makes rounding easier. So the turns try both. */
static double guess_open_width(thin_problem *t)
{
    static const double growths[] = {1, 0x1p12, 0x1p2, 0x1p18, 0x1p6};
    arith *a = t->arith;
    double reach = LEAST_OPEN_WIDTH;
    vec_each (v, &t->variables) {
        stated_range range = stated_range_of(a, *v);
        if (range.has_end[LOWER] == range.has_end[UPPER])
            continue;
        num end = range.ends[range.has_end[LOWER] ? LOWER : UPPER];
        double distance = fabs(num_to_double(num_sub(&a->numbers, simplex_value(a, *v).real, end)));
        reach = distance > reach && distance < WIDE ? distance : reach;
    }
    return reach * growths[a->thin_turns % (sizeof growths / sizeof *growths)];
}

static void add_sum_coordinate(thin_problem *t, arith_var slack, uint32_t coordinate)
{
    arith *a = t->arith;
    arith_sum sum = slack_sum(arith_var_at(a, slack));
    for (const monomial *m = sum.monomials; m != sum.monomials + sum.count; m++) {
        bool is_fixed = is_constant_var(a, m->var);
        num at = is_fixed ? bound_of(a, m->var, LOWER)->at : t->origin[m->var];
        t->origin[slack] = num_add_product(&a->numbers, t->origin[slack], m->coefficient, at);
        if (!is_fixed)
            box_vector(&t->basis, t->coordinate_of[m->var])[coordinate] =
                num_to_double(m->coefficient);
    }
    t->basis.sides[coordinate] = side_for(t, slack);
}

static void fill_basis(thin_problem *t)
{
    arith *a = t->arith;
    uint32_t count = t->variables.count;
    t->basis = box_basis_new(t->pool, count, count + t->sums.count);
    t->open_width = guess_open_width(t);
    t->coordinate_of = pool_array(t->pool, uint32_t, a->vars.count);
    t->origin = pool_array(t->pool, num, a->vars.count);
    for (uint32_t i = 0; i < count; i++) {
        arith_var v = t->variables.items[i];
        t->coordinate_of[v] = i;
        t->origin[v] = nearest_integer(&a->numbers, simplex_value(a, v).real);
        t->basis.sides[i] = side_for(t, v);
    }
    for (uint32_t i = 0; i < t->sums.count; i++)
        add_sum_coordinate(t, t->sums.items[i], count + i);
}

static void set_to_point(thin_problem *t, const double *point)
{
    arith *a = t->arith;
    for (uint32_t i = 0; i < t->variables.count; i++) {
        arith_var v = t->variables.items[i];
        simplex_set(a, v, delta_of(num_add(&a->numbers, t->origin[v], num_of((int64_t)point[i]))));
    }
}

static bool holds_at_root(arith *a)
{
    bound_ref end = a->level_starts.count > 0 ? a->level_starts.items[0] : a->bounds.count;
    for (const arith_bound *b = a->bounds.items + 1; b != a->bounds.items + end; b++)
        if (excess_over(b, simplex_value(a, b->var)) > 0)
            return false;
    return true;
}

/* A branch may have cut the point off. Then the search starts again from the root with the point
 * as its values, and decides each atom as they have it. */
static integer_progress adopt_coordinates(thin_problem *t, const double *point)
{
    arith *a = t->arith;
    set_to_point(t, point);
    if (integers_keep_if_solved(a))
        return INTEGERS_SOLVED;
    set_to_point(t, point);
    if (!holds_at_root(a)) {
        simplex_revert(a);
        return INTEGERS_STUCK;
    }
    simplex_commit(a);
    a->checked = 1;
    literal restart = literal_of(sat_new_var(a->core)); /* a new fact sends the core to the root */
    sat_add_clause(a->core, &restart, 1);
    return INTEGERS_REFINED;
}

/* Appends the dual and an end mark, unless its coefficients are too long. */
static void keep_direction(thin_problem *t, const double *dual)
{
    arith *a = t->arith;
    for (uint32_t i = 0; i < t->variables.count; i++)
        if (!(fabs(dual[i]) < (double)((uint64_t)1 << COEFFICIENT_BITS)))
            return;
    for (uint32_t i = 0; i < t->variables.count; i++)
        if (dual[i] != 0)
            vec_push(a->pool, &a->directions,
                     (monomial){num_of((int64_t)dual[i]), t->variables.items[i]});
    vec_push(a->pool, &a->directions, (monomial){NUM_ZERO, NO_VAR});
}

static bool is_dense(const thin_problem *t)
{
    uint64_t terms = 0;
    vec_each (v, &t->sums)
        terms += slack_sum(arith_var_at(t->arith, *v)).count;
    return DENSE_SHARE * terms >= (uint64_t)t->sums.count * t->variables.count;
}

static integer_progress reduce_and_round(thin_problem *t)
{
    arith *a = t->arith;
    fill_basis(t);
    uint64_t began = a->env->budget.work;
    uint64_t allowance = is_dense(t) ? FREE_TICKS + (began - a->first_work)
                                     : 1 + (began - a->first_work) / SPARSE_SHARE;
    a->thin_turns++;
    a->env->counters.arith_reductions++;
    if (!box_basis_reduce(&t->basis, quota_of(a->env, allowance)))
        return INTEGERS_STUCK;
    a->directions.count = 0;
    for (uint32_t i = t->basis.count; i-- > 0 && t->basis.heights[i] > least_height;)
        keep_direction(t, box_dual(&t->basis, i));
    uint64_t search_ticks = (a->env->budget.work - began) * a->thin_turns;
    const double *point = box_basis_find_point(&t->basis, quota_of(a->env, search_ticks));
    return point ? adopt_coordinates(t, point) : INTEGERS_STUCK;
}

integer_progress thin_solve(arith *a)
{
    hermite *h = hermite_new(a);
    thin_problem t = {.arith = a, .pool = h->pool};
    integer_progress progress =
        choose_coordinates(&t, &h->members) ? reduce_and_round(&t) : INTEGERS_STUCK;
    pool_free(h->pool);
    a->env->counters.arith_roundings += progress != INTEGERS_STUCK;
    return progress;
}

bool thin_branch(arith *a)
{
    arith_sum sum = {.monomials = a->directions.items};
    vec_each (m, &a->directions) {
        if (m->var != NO_VAR) {
            sum.count++;
            continue;
        }
        if (!delta_is_int(simplex_evaluate(a, sum))) {
            integers_branch(a, sum);
            a->env->counters.arith_proof_cuts++;
            return true;
        }
        sum = (arith_sum){.monomials = m + 1};
    }
    return false;
}

/* The analytic centre of a lattice's forms: the point that maximises the product of their distances
 * to the ends of their spans. Newton's method from an infeasible start, as in Boyd and
 * Vandenberghe's Convex Optimization. Floating point is safe here, since the centre only guides.
 */
#include "sampler/circuit/lattice.h"

#include "base/real.h"

enum { MAX_ROUNDS = 60, MAX_COLUMNS = 400 }; /* a round takes the cube of the columns */

static const double STEP_SHARE = 0.9;   /* of the way to the nearest side */
static const double CLOSE_ENOUGH = 0.2; /* the greatest relative change of a slack */

/* A form between two ends. Its slacks `below` and `above` are always positive; the steps bring them
 * ever closer to the true distances from its value to `low` and to `high`. */
typedef struct {
    const uint32_t *columns;
    const double *factors;
    uint32_t count;
    double low, high, below, above;
    double more_below, more_above; /* the next step */
} slab;

typedef struct {
    uint32_t size;
    vec(slab) slabs;
    double *centre, *step, *hessian;
} newton;

static double slab_value(const slab *s, const double *at)
{
    double sum = 0;
    for (uint32_t i = 0; i < s->count; i++)
        sum += s->factors[i] * at[s->columns[i]];
    return sum;
}

/* Half a step beyond each end gives every integer solution some room around it. */
static void read_slab(const lattice *l, const lattice_form *f, newton *n, arena *a)
{
    slab s = {.count = 0};
    for (uint32_t j = 0; j < l->columns; j++)
        s.count += f->row[j] != 0;
    if (s.count == 0)
        return;
    uint32_t *columns = arena_array(a, uint32_t, s.count);
    double *factors = arena_array(a, double, s.count);
    for (uint32_t j = 0, i = 0; j < l->columns; j++) {
        if (f->row[j] != 0) {
            columns[i] = j;
            factors[i++] = (double)f->row[j];
        }
    }
    s.columns = columns;
    s.factors = factors;
    s.low = (double)(f->span.low - lattice_constant(l, f->row)) - 0.5;
    s.high = (double)(f->span.high - lattice_constant(l, f->row)) + 0.5;
    s.below = s.above = (double)(f->span.high - f->span.low + 1) / 2;
    vec_push(l->pool, &n->slabs, s);
}

/* Fills in the lower triangle of the Hessian, and the right-hand side in `step`. */
static uint64_t set_up_step(newton *n)
{
    uint64_t work = 0;
    memset(n->hessian, 0, (size_t)n->size * n->size * sizeof(double));
    memset(n->step, 0, n->size * sizeof(double));
    vec_each (s, &n->slabs) {
        double value = slab_value(s, n->centre);
        double from_below = 1 / (s->below * s->below), from_above = 1 / (s->above * s->above);
        double pull = from_below * (2 * s->below - (value - s->low)) -
                      from_above * (2 * s->above - (s->high - value));
        for (uint32_t i = 0; i < s->count; i++) {
            double *row = n->hessian + (size_t)s->columns[i] * n->size;
            double weight = (from_below + from_above) * s->factors[i];
            n->step[s->columns[i]] += pull * s->factors[i];
            for (uint32_t k = 0; k <= i; k++)
                row[s->columns[k]] += weight * s->factors[k];
        }
        work += (uint64_t)s->count * s->count;
    }
    return work;
}

/* By Cholesky's method. A direction that rounding has wiped out is left alone. */
static void solve_step(newton *n)
{
    double *x = n->step;
    for (uint32_t i = 0; i < n->size; i++) {
        double *row = n->hessian + (size_t)i * n->size;
        for (uint32_t j = 0; j <= i; j++) {
            const double *other = n->hessian + (size_t)j * n->size;
            double rest = row[j];
            for (uint32_t k = 0; k < j; k++)
                rest -= row[k] * other[k];
            if (j < i)
                row[j] = rest / other[j];
            else
                row[i] = rest > row[i] * 0x1p-48 ? real_sqrt(rest) : INFINITY;
        }
        for (uint32_t k = 0; k < i; k++)
            x[i] -= row[k] * x[k];
        x[i] /= row[i];
    }
    for (uint32_t i = n->size; i-- > 0;) {
        const double *row = n->hessian + (size_t)i * n->size;
        x[i] /= row[i];
        for (uint32_t k = 0; k < i; k++)
            x[k] -= row[k] * x[i];
    }
}

static double greater(double a, double b)
{
    return a > b ? a : b;
}

/* Returns the greatest relative change that a full step makes to a slack. */
static double take_step(newton *n)
{
    double shrinking = 0, growing = 0;
    vec_each (s, &n->slabs) {
        double value = slab_value(s, n->centre) + slab_value(s, n->step);
        s->more_below = value - s->low - s->below;
        s->more_above = s->high - value - s->above;
        double below = s->more_below / s->below, above = s->more_above / s->above;
        shrinking = greater(shrinking, greater(-below, -above));
        growing = greater(growing, greater(below, above));
    }
    double length = shrinking > STEP_SHARE ? STEP_SHARE / shrinking : 1;
    vec_each (s, &n->slabs) {
        s->below += length * s->more_below;
        s->above += length * s->more_above;
    }
    for (uint32_t j = 0; j < n->size; j++)
        n->centre[j] += length * n->step[j];
    return greater(shrinking, growing);
}

static bool is_inside(const newton *n)
{
    vec_each (s, &n->slabs) {
        double value = slab_value(s, n->centre);
        if (!(s->low <= value && value <= s->high))
            return false;
    }
    return true;
}

double *lattice_centre(const lattice *l)
{
    if (l->columns > MAX_COLUMNS)
        return NULL;
    arena a = arena_in(l->pool);
    newton n = {.size = l->columns};
    n.centre = pool_array(l->pool, double, n.size + 1);
    n.step = pool_array(l->pool, double, n.size + 1);
    n.hessian = pool_array(l->pool, double, 1 + n.size * n.size);
    vec_each (f, &l->forms)
        read_slab(l, f, &n, &a);
    for (uint32_t round = 0; round < MAX_ROUNDS; round++) {
        uint64_t work = set_up_step(&n);
        env_charge(l->pool->env,
                   8 * n.slabs.count + (work + (uint64_t)n.size * n.size * n.size) / 8);
        solve_step(&n);
        if (take_step(&n) < CLOSE_ENOUGH)
            break;
    }
    return is_inside(&n) ? n.centre : NULL;
}

/* Lemmas that a square is not negative.
 *
 * Take some power products, and the matrix of the model's values for the product of each two. It
 * gives a value to the square of any combination of them. Lattice reduction (Lenstra, Lenstra and
 * Lovász, 1982) with that matrix as the inner product makes the values small, and ends at a
 * negative one if there is any. Unlike an eigenvector, that combination has small whole
 * coefficients, as the square in a proof mostly has. Floating point only guides this; the value is
 * then computed exactly.
 */
#include "smt/nonlinear/internal.h"

#include <math.h>

enum { MAX_ROOTS = 12, MAX_REDUCTION_STEPS = 200, MAX_COEFFICIENT = 1 << 20 };

/* This share of its diagonal is added to the matrix, so that a square of value 0 counts as
 * positive. */
#define DIAGONAL_MARGIN 1e-9
#define LOVASZ_FACTOR 0.9

typedef struct {
    uint32_t count;
    double basis[MAX_ROOTS][MAX_ROOTS]; /* whole coefficients of the roots */
    double gram[MAX_ROOTS][MAX_ROOTS];  /* of the basis */
    double along[MAX_ROOTS][MAX_ROOTS]; /* the Gram-Schmidt coefficients, */
    double norms[MAX_ROOTS];            /* and squared lengths */
} square_lattice;

static void orthogonalize_row(square_lattice *l, uint32_t k)
{
    l->norms[k] = l->gram[k][k];
    for (uint32_t j = 0; j < k; j++) {
        double product = l->gram[k][j];
        for (uint32_t i = 0; i < j; i++)
            product -= l->along[j][i] * l->along[k][i] * l->norms[i];
        l->along[k][j] = product / l->norms[j];
        l->norms[k] -= l->along[k][j] * product;
    }
}

/* Takes the nearest whole multiple of row j from row k. False if a coefficient grows too large. */
static bool subtract_row(square_lattice *l, uint32_t k, uint32_t j)
{
    double ratio = l->along[k][j];
    if (isnan(ratio) || fabs(ratio) > MAX_COEFFICIENT)
        return false;
    double times = (double)(int32_t)(ratio < 0 ? ratio - 0.5 : ratio + 0.5);
    bool is_small = true;
    for (uint32_t i = 0; i < l->count; i++) {
        l->basis[k][i] -= times * l->basis[j][i];
        l->gram[k][i] -= times * l->gram[j][i];
        is_small &= fabs(l->basis[k][i]) <= MAX_COEFFICIENT;
    }
    for (uint32_t i = 0; i < l->count; i++)
        l->gram[i][k] -= times * l->gram[i][j];
    return is_small;
}

static void swap_doubles(double *a, double *b)
{
    double first = *a;
    *a = *b;
    *b = first;
}

static void swap_with_previous(square_lattice *l, uint32_t k)
{
    for (uint32_t i = 0; i < l->count; i++) {
        swap_doubles(&l->basis[k][i], &l->basis[k - 1][i]);
        swap_doubles(&l->gram[k][i], &l->gram[k - 1][i]);
    }
    for (uint32_t i = 0; i < l->count; i++)
        swap_doubles(&l->gram[i][k], &l->gram[i][k - 1]);
}

/* The coefficients of a combination whose square seems negative, or null. */
static const double *reduce_to_negative(env *e, square_lattice *l)
{
    for (uint32_t k = 0, steps = 0; k < l->count && steps < MAX_REDUCTION_STEPS; steps++) {
        env_charge(e, 4 + (uint64_t)k * k * k / 4);
        orthogonalize_row(l, k);
        for (uint32_t j = k; j-- > 0 && l->gram[k][k] >= 0;) {
            if (!subtract_row(l, k, j))
                return NULL;
            orthogonalize_row(l, k);
        }
        if (l->gram[k][k] < 0)
            return l->basis[k];
        double shared = k > 0 ? l->along[k][k - 1] * l->along[k][k - 1] : 0;
        if (k > 0 && l->norms[k] < (LOVASZ_FACTOR - shared) * l->norms[k - 1])
            swap_with_previous(l, k--);
        else
            k++;
    }
    return NULL;
}

/* Takes the root from the ring's draft. */
static bool add_square_if_negative(linear_relaxation *x)
{
    polynomial_ring *r = &x->ring;
    polynomial root = polynomial_take(r);
    polynomial square = polynomial_times(r, root, root);
    if (num_sign(polynomial_value(r, square)) >= 0)
        return false;
    term zero = term_int(x->terms, 0);
    vec_push(x->pool, &x->lemmas, term_ge(x->terms, polynomial_to_term(r, square), zero));
    return true;
}

/* The commonest squares need no search: those of a sum or difference of two roots. */
static bool try_binomials(linear_relaxation *x, const power_product *roots, uint32_t count)
{
    polynomial_ring *r = &x->ring;
    bool has_found = false;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t k = 0; k <= i; k++) {
            power_product both = power_times(r, roots[i], roots[k]);
            if (!power_at(r, both)->variable)
                continue;
            bool adds = i == k || num_sign(power_value(r, both)) < 0;
            polynomial_add_part(r, NUM_ONE, roots[i]);
            polynomial_add_part(r, adds ? NUM_ONE : NUM_MINUS_ONE, roots[k]);
            has_found |= add_square_if_negative(x);
        }
    }
    return has_found;
}

static bool try_combinations(linear_relaxation *x, const power_product *roots, uint32_t count)
{
    polynomial_ring *r = &x->ring;
    square_lattice l = {.count = count};
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t k = 0; k < count; k++)
            l.gram[i][k] = num_to_double(power_value(r, power_times(r, roots[i], roots[k])));
        l.gram[i][i] += DIAGONAL_MARGIN * (1 + fabs(l.gram[i][i]));
        l.basis[i][i] = 1;
    }
    const double *coefficients = reduce_to_negative(x->pool->env, &l);
    if (!coefficients)
        return false;
    for (uint32_t i = 0; i < count; i++)
        polynomial_add_part(r, num_of((int64_t)coefficients[i]), roots[i]);
    return add_square_if_negative(x);
}

/* NO_PRODUCT if it is no square. */
static power_product square_root(polynomial_ring *r, power_product square)
{
    power_product_node node = *power_at(r, square);
    power_product root = EMPTY_PRODUCT;
    for (uint32_t i = 0; i < node.degree; i += 2) {
        if (i + 1 == node.degree || node.leaves[i] != node.leaves[i + 1])
            return NO_PRODUCT;
        root = power_times(r, root, power_of_leaf(r, node.leaves[i]));
    }
    return root;
}

static void add_root(index_vec *roots, polynomial_ring *r, power_product root)
{
    vec_each (known, roots)
        if (*known == root)
            return;
    if (root != NO_PRODUCT && roots->count < MAX_ROOTS)
        vec_push(r->pool, roots, root);
}

/* Adds the roots of the named squares of a degree, and what multiplies those to a product of the
 * formulas. */
static void add_roots(linear_relaxation *x, uint32_t degree, index_vec *roots)
{
    polynomial_ring *r = &x->ring;
    uint32_t first = roots->count;
    env_charge(x->pool->env, r->named.count);
    vec_each (square, &r->named)
        if (power_at(r, *square)->degree == degree && is_in_focus(x, *square))
            add_root(roots, r, square_root(r, *square));
    for (uint32_t k = first, end = roots->count; k < end && degree > 2; k++)
        for (uint32_t i = 0; i < x->stated_products; i++)
            if (power_at(r, r->named.items[i])->degree == degree)
                add_root(roots, r, power_over(r, r->named.items[i], roots->items[k]));
}

/* Roots of one degree are tried before all together, since their squares hold at every scale. */
void find_negative_squares(linear_relaxation *x)
{
    index_vec roots = {0};
    add_root(&roots, &x->ring, EMPTY_PRODUCT);
    bool has_found = false;
    for (uint32_t degree = 2; degree <= x->degree + 1; degree += 2) {
        uint32_t first = roots.count;
        add_roots(x, degree, &roots);
        has_found |= try_binomials(x, roots.items + first, roots.count - first) ||
                     try_combinations(x, roots.items + first, roots.count - first);
    }
    if (!has_found && !try_binomials(x, roots.items, roots.count))
        try_combinations(x, roots.items, roots.count);
    vec_free(x->pool, &roots);
}

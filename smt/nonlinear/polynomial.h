/* Polynomials in normal form, over the leaves of terms/linear.h.
 *
 * A *power product* such as x * x * y is an index into its ring; equal products have equal indices.
 * One that has a `variable` is *named*: a linear term can then speak of it. A product of one leaf
 * is named by that leaf. Polynomials are immutable, and last until the ring's next model.
 */
#ifndef SONDE_SMT_NONLINEAR_POLYNOMIAL_H
#define SONDE_SMT_NONLINEAR_POLYNOMIAL_H

#include "base/env.h"
#include "terms/linear.h"
#include "terms/model.h"

enum { MAX_POLYNOMIAL_DEGREE = 12 };

typedef uint32_t power_product;

enum { EMPTY_PRODUCT }; /* the number 1 */

#define NO_PRODUCT UINT32_MAX

typedef struct {
    uint32_t degree;
    term leaves[MAX_POLYNOMIAL_DEGREE]; /* ascending, with repeats */
    term variable;                      /* or NO_TERM */
    uint32_t valued_in;                 /* the number of the model for which `value` holds */
    num value;
} power_product_node;

typedef struct {
    num coefficient;
    power_product product;
} polynomial_part;

/* By ascending product, with no zero coefficient. */
typedef struct {
    const polynomial_part *items;
    uint32_t count;
} polynomial;

typedef struct {
    pool *pool;
    term_store *terms;
    arena numbers;
    vec(power_product_node) products;
    index_vec named; /* those of degree 2 or more */
    map by_hash, by_factors, by_variable;
    vec(polynomial_part) draft;
    linear sum;
    model *model;
    uint32_t model_number;
} polynomial_ring;

polynomial_ring polynomial_ring_in(pool *p, term_store *ts);

/* Values are read from this model from now on. Ends the life of all polynomials. */
void ring_use_model(polynomial_ring *r, model *m);

/* Valid until the next new product. */
static inline const power_product_node *power_at(const polynomial_ring *r, power_product x)
{
    return &r->products.items[x];
}

power_product power_of_leaf(polynomial_ring *r, term leaf); /* or of the variable that names it */
power_product power_times(polynomial_ring *r, power_product x, power_product y);
power_product power_over(polynomial_ring *r, power_product x, power_product y); /* or NO_PRODUCT */

bool power_is_integer(const polynomial_ring *r, power_product x);

/* The product of the leaves' values, and the value of the variable if there is one. */
num power_true_value(polynomial_ring *r, power_product x);
num power_value(polynomial_ring *r, power_product x);

/* A polynomial is built by adding parts to the ring's draft, and then taking it. */
void polynomial_add_part(polynomial_ring *r, num coefficient, power_product x);
void polynomial_add(polynomial_ring *r, num factor, polynomial p);
polynomial polynomial_take(polynomial_ring *r);

polynomial polynomial_of_power(polynomial_ring *r, power_product x);
polynomial polynomial_of_sum(polynomial_ring *r, const linear *sum);
polynomial polynomial_of_term(polynomial_ring *r, term t);

/* p + factor * q */
polynomial polynomial_plus(polynomial_ring *r, polynomial p, num factor, polynomial q);

/* The degrees must add up to at most MAX_POLYNOMIAL_DEGREE, here and in `power_times`. */
polynomial polynomial_times(polynomial_ring *r, polynomial p, polynomial q);

/* Cancels the multiples of `head`, a part of the divisor, for a limited number of steps. Returns
 * the quotient, and leaves the rest in `p`. */
polynomial polynomial_divide(polynomial_ring *r, polynomial *p, polynomial divisor,
                             polynomial_part head);

uint32_t polynomial_degree(const polynomial_ring *r, polynomial p);
num polynomial_value(polynomial_ring *r, polynomial p);

/* Names its products. */
term polynomial_to_term(polynomial_ring *r, polynomial p);

#endif

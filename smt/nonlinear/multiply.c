/* Lemmas from products of hypotheses: `p >= 0` and `q >= 0` give `p * q >= 0`, and `p = 0` gives
 * `p * q = 0` for any power product q.
 *
 * A power product without a variable counts with its true value. So a lemma that brings in new ones
 * is taken only if it corrects an old one, and those that bring in the fewest go first.
 */
#include "base/sort.h"
#include "smt/nonlinear/internal.h"

enum {
    FIRST_LEMMAS = 12, /* in the first round; each round takes one more, */
    MOST_LEMMAS = 40,  /* up to this */
    EXTRA_DEGREE = 2,  /* of a lemma, over that of the formulas */
    NEW_POWER_COST = 2,
    EXTRA_DEGREE_COST = 3,
    PARTS_PER_COST = 4,
};

typedef struct {
    const hypothesis *first;
    const hypothesis *second; /* null if the first is an equation */
    polynomial product;
    uint32_t cost;
} broken_product;

typedef struct {
    linear_relaxation *relaxation;
    polynomial_ring *ring;
    vec(broken_product) found;
} product_search;

static polynomial_sign sign_of_product(const hypothesis *first, const hypothesis *second)
{
    if (!second)
        return SIGN_IS_ZERO;
    return first->sign == second->sign ? first->sign : SIGN_IS_NOT_NEGATIVE;
}

/* The model's value of the multiplied-out form, without building that. */
static num value_of_product(polynomial_ring *r, polynomial p, polynomial q)
{
    num total = NUM_ZERO;
    env_charge(r->pool->env, 4 * (uint64_t)p.count * q.count);
    vec_each (x, &p) {
        num row = NUM_ZERO;
        vec_each (y, &q)
            row = num_add_product(&r->numbers, row, y->coefficient,
                                  power_value(r, power_times(r, x->product, y->product)));
        total = num_add_product(&r->numbers, total, x->coefficient, row);
    }
    return total;
}

static void try_product(product_search *s, const hypothesis *first, const hypothesis *second,
                        polynomial factor)
{
    polynomial_ring *r = s->ring;
    uint32_t usual = s->relaxation->degree;
    uint32_t degree = first->degree + polynomial_degree(r, factor);
    if (degree > usual + EXTRA_DEGREE || degree > MAX_POLYNOMIAL_DEGREE)
        return;
    int actual = num_sign(value_of_product(r, first->polynomial, factor));
    polynomial_sign wanted = sign_of_product(first, second);
    if (actual == 0 ? wanted != SIGN_IS_POSITIVE : actual > 0 && wanted != SIGN_IS_ZERO)
        return;
    polynomial product = polynomial_times(r, first->polynomial, factor);
    uint32_t cost = first->cost + (second ? second->cost : 0) + product.count / PARTS_PER_COST;
    if (degree > usual)
        cost += EXTRA_DEGREE_COST * (degree - usual);
    vec_each (part, &product)
        if (part->product != EMPTY_PRODUCT && !power_at(r, part->product)->variable)
            cost += NEW_POWER_COST;
    vec_push(r->pool, &s->found, (broken_product){first, second, product, cost});
}

/* By each leaf, and by whatever turns a part of the equation into a named product. */
static void multiply_equation(product_search *s, const hypothesis *equation)
{
    polynomial_ring *r = s->ring;
    index_vec factors = {0};
    vec_append(r->pool, &factors, s->relaxation->focus.items, s->relaxation->focus.count);
    vec_each (part, &equation->polynomial) {
        for (uint32_t i = 0; i < r->named.count && part->product != EMPTY_PRODUCT; i++) {
            power_product quotient = power_over(r, r->named.items[i], part->product);
            if (quotient != NO_PRODUCT && quotient != EMPTY_PRODUCT)
                vec_push(r->pool, &factors, quotient);
        }
    }
    factors.count = sort_unique(factors.items, factors.count);
    vec_each (factor, &factors)
        try_product(s, equation, NULL, polynomial_of_power(r, *factor));
    vec_free(r->pool, &factors);
}

static term compared_with_zero(polynomial_ring *r, polynomial p, polynomial_sign sign)
{
    term sum = polynomial_to_term(r, p);
    term zero = term_int(r->terms, 0);
    if (sign == SIGN_IS_ZERO)
        return term_eq(r->terms, sum, zero);
    return sign == SIGN_IS_POSITIVE ? term_gt(r->terms, sum, zero) : term_ge(r->terms, sum, zero);
}

static term lemma_of_product(polynomial_ring *r, const broken_product *b)
{
    term premise = compared_with_zero(r, b->first->polynomial, b->first->sign);
    if (b->second)
        premise = term_and(r->terms, premise,
                           compared_with_zero(r, b->second->polynomial, b->second->sign));
    polynomial_sign sign = sign_of_product(b->first, b->second);
    if (b->first == b->second && sign == SIGN_IS_NOT_NEGATIVE)
        premise = TRUE_TERM;
    return term_implies(r->terms, premise, compared_with_zero(r, b->product, sign));
}

static int by_cost(const void *a, const void *b, void *context)
{
    (void)context;
    uint32_t x = ((const broken_product *)a)->cost;
    uint32_t y = ((const broken_product *)b)->cost;
    return (x > y) - (x < y);
}

void multiply_hypotheses(linear_relaxation *x)
{
    product_search s = {.relaxation = x, .ring = &x->ring};
    vec_each (first, &x->hypotheses) {
        if (first->sign == SIGN_IS_ZERO) {
            multiply_equation(&s, first);
            continue;
        }
        for (const hypothesis *second = x->hypotheses.items; second <= first; second++)
            if (second->sign != SIGN_IS_ZERO)
                try_product(&s, first, second, second->polynomial);
    }
    sort_items(x->pool, s.found.items, s.found.count, sizeof(broken_product), by_cost, NULL);
    for (uint32_t i = 0; i < s.found.count && i < FIRST_LEMMAS + x->round && i < MOST_LEMMAS; i++)
        vec_push(x->pool, &x->lemmas, lemma_of_product(s.ring, &s.found.items[i]));
    vec_free(x->pool, &s.found);
}

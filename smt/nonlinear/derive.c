/* Hypotheses that no formula states.
 *
 * Most give the model's sign to a polynomial, and so split into cases: to each factor of a product,
 * to what is left of a comparison once a common factor is taken out, and to the difference of two
 * factors.
 */
#include "smt/nonlinear/internal.h"

enum { MAX_HYPOTHESES = 160, MAX_HYPOTHESIS_PARTS = 16, MAX_RESOLVENTS = 16 };

hypothesis hypothesis_on_sign(polynomial_ring *r, polynomial p, uint32_t cost)
{
    int sign = num_sign(polynomial_value(r, p));
    if (sign < 0) {
        polynomial_add(r, NUM_MINUS_ONE, p);
        p = polynomial_take(r);
    }
    return (hypothesis){p, sign ? SIGN_IS_POSITIVE : SIGN_IS_ZERO, .cost = cost};
}

/* Makes the coefficients coprime integers. Over integers, `p > 0` becomes `p - 1 >= 0`. */
static hypothesis normalized(polynomial_ring *r, hypothesis h)
{
    arena *a = &r->numbers;
    num top = NUM_ZERO;
    num bottom = NUM_ONE;
    num constant = NUM_ZERO;
    bool is_integer = h.sign != SIGN_IS_ZERO;
    vec_each (part, &h.polynomial) {
        if (part->product == EMPTY_PRODUCT) {
            constant = part->coefficient;
            continue;
        }
        is_integer &= power_is_integer(r, part->product);
        top = num_gcd(a, top, num_numerator(a, part->coefficient));
        bottom = num_lcm(a, bottom, num_denominator(a, part->coefficient));
    }
    num factor = num_div(a, bottom, top);
    if (h.sign == SIGN_IS_ZERO && num_sign(vec_last(&h.polynomial).coefficient) < 0)
        factor = num_neg(a, factor);
    polynomial_add(r, factor, h.polynomial);
    if (is_integer) {
        constant = num_mul(a, factor, constant);
        num whole = h.sign == SIGN_IS_POSITIVE ? num_sub(a, num_ceil(a, constant), NUM_ONE)
                                               : num_floor(a, constant);
        polynomial_add_part(r, num_sub(a, whole, constant), EMPTY_PRODUCT);
        h.sign = SIGN_IS_NOT_NEGATIVE;
    }
    h.polynomial = polynomial_take(r);
    return h;
}

static bool is_usable(linear_relaxation *rx, polynomial p)
{
    bool touches_focus = false;
    env_charge(rx->pool->env, 8 * (uint64_t)p.count);
    vec_each (part, &p)
        touches_focus |= leaves_in_focus(rx, part->product) > 0;
    return touches_focus && p.count <= MAX_HYPOTHESIS_PARTS;
}

static bool has_room(const linear_relaxation *rx)
{
    return rx->hypotheses.count < MAX_HYPOTHESES;
}

/* One whose hash has been seen is dropped, which can at worst lose a lemma. */
void add_hypothesis(linear_relaxation *rx, hypothesis h)
{
    if (!has_room(rx) || !is_usable(rx, h.polynomial))
        return;
    h = normalized(&rx->ring, h);
    h.degree = polynomial_degree(&rx->ring, h.polynomial);
    uint64_t hash = h.sign;
    vec_each (part, &h.polynomial)
        hash = hash_mix(hash_mix(hash, part->product), num_hash(part->coefficient));
    if (map_get(&rx->known_hypotheses, hash) != MAP_NONE)
        return;
    map_add(rx->pool, &rx->known_hypotheses, hash, 0);
    vec_push(rx->pool, &rx->hypotheses, h);
}

static void split_on_sign(linear_relaxation *rx, polynomial p, uint32_t cost)
{
    if (has_room(rx) && is_usable(rx, p))
        add_hypothesis(rx, hypothesis_on_sign(&rx->ring, p, cost));
}

/* For each leaf x, the q in p = x * q + rest. */
static void split_on_cofactors(linear_relaxation *rx, polynomial p, uint32_t cost)
{
    polynomial_ring *r = &rx->ring;
    if (polynomial_degree(r, p) < 2)
        return;
    vec_each (leaf, &rx->focus) {
        vec_each (part, &p) {
            power_product quotient = power_over(r, part->product, *leaf);
            if (quotient != NO_PRODUCT)
                polynomial_add_part(r, part->coefficient, quotient);
        }
        polynomial cofactor = polynomial_take(r);
        split_on_sign(rx, cofactor, cost);
        /* Its constant often comes from rounding, and hides a bound on a ratio. */
        if (cofactor.count > 2 && cofactor.items[0].product == EMPTY_PRODUCT)
            split_on_sign(rx, (polynomial){cofactor.items + 1, cofactor.count - 1}, cost + 1);
    }
}

/* Two comparisons of different products with the same thing compare the products. */
static void split_on_resolvent(linear_relaxation *rx, hypothesis g, hypothesis h)
{
    polynomial_ring *r = &rx->ring;
    bool has_equation = g.sign == SIGN_IS_ZERO || h.sign == SIGN_IS_ZERO;
    env_charge(rx->pool->env, (uint64_t)g.polynomial.count * h.polynomial.count);
    vec_each (x, &g.polynomial) {
        vec_each (y, &h.polynomial) {
            if (x->product != y->product || x->product == EMPTY_PRODUCT ||
                (!has_equation && num_sign(x->coefficient) == num_sign(y->coefficient)))
                continue;
            polynomial_add(r, y->coefficient, g.polynomial);
            polynomial_add(r, num_neg(&r->numbers, x->coefficient), h.polynomial);
            split_on_cofactors(rx, polynomial_take(r), DIFFERENCE_COST);
        }
    }
}

static bool have_common_leaf(const polynomial_ring *r, power_product x, power_product y)
{
    for (uint32_t i = 0; i < power_at(r, x)->degree; i++)
        for (uint32_t k = 0; k < power_at(r, y)->degree; k++)
            if (power_at(r, x)->leaves[i] == power_at(r, y)->leaves[k])
                return true;
    return false;
}

/* Uses an equation that has leaves of the divisor to replace what has none. */
static polynomial rewritten_toward(polynomial_ring *r, polynomial p, polynomial equation,
                                   power_product divisor)
{
    bool is_related = false;
    vec_each (part, &equation)
        is_related |= have_common_leaf(r, part->product, divisor);
    for (uint32_t i = equation.count; is_related && i-- > 0;) {
        polynomial_part head = equation.items[i];
        polynomial rest = p;
        if (head.product != EMPTY_PRODUCT && !have_common_leaf(r, head.product, divisor) &&
            polynomial_divide(r, &rest, equation, head).count > 0)
            return rest;
    }
    return p;
}

/* A remainder is small, so the multiple of the divisor in a comparison of remainders must be 0. */
static void split_on_quotient(linear_relaxation *rx, polynomial p, polynomial divisor,
                              uint32_t stated)
{
    if (polynomial_degree(&rx->ring, divisor) == 0 || !is_usable(rx, divisor))
        return;
    polynomial_part head = vec_last(&divisor);
    for (uint32_t i = 0; i < stated && p.count <= MAX_HYPOTHESIS_PARTS; i++) {
        const hypothesis *h = &rx->hypotheses.items[i];
        if (h->sign == SIGN_IS_ZERO && h->degree > 1)
            p = rewritten_toward(&rx->ring, p, h->polynomial, head.product);
    }
    split_on_sign(rx, polynomial_divide(&rx->ring, &p, divisor, head), COFACTOR_COST);
}

static void split_on_sum_and_difference(linear_relaxation *rx, power_product x, power_product y)
{
    for (int sign = -1; sign <= 1; sign += 2) {
        polynomial_add_part(&rx->ring, NUM_ONE, x);
        polynomial_add_part(&rx->ring, num_of(sign), y);
        split_on_sign(rx, polynomial_take(&rx->ring), DIFFERENCE_COST);
    }
}

/* Whether x and y are both squared, or both multiplied by one leaf. */
static bool have_common_role(linear_relaxation *rx, power_product x, power_product y)
{
    polynomial_ring *r = &rx->ring;
    env_charge(rx->pool->env, 4 * (uint64_t)rx->focus.count);
    vec_each (leaf, &rx->focus) {
        power_product with_x = power_times(r, x, *leaf);
        power_product with_y = power_times(r, y, *leaf == x ? y : *leaf);
        power_product both = power_times(r, y, *leaf);
        if (power_at(r, with_x)->variable &&
            (power_at(r, with_y)->variable || power_at(r, both)->variable))
            return true;
    }
    return false;
}

/* The sum of two inequalities in which a leaf that is in no product cancels. */
static void add_resolvent(linear_relaxation *rx, hypothesis g, hypothesis h)
{
    polynomial_ring *r = &rx->ring;
    if (g.sign == SIGN_IS_ZERO || h.sign == SIGN_IS_ZERO || (g.degree < 2 && h.degree < 2))
        return;
    env_charge(rx->pool->env, (uint64_t)g.polynomial.count * h.polynomial.count);
    vec_each (x, &g.polynomial) {
        vec_each (y, &h.polynomial) {
            if (x->product != y->product || power_at(r, x->product)->degree != 1 ||
                num_sign(x->coefficient) == num_sign(y->coefficient) || is_in_focus(rx, x->product))
                continue;
            num factor = num_abs(&r->numbers, num_div(&r->numbers, x->coefficient, y->coefficient));
            polynomial sum = polynomial_plus(r, g.polynomial, factor, h.polynomial);
            polynomial_sign sign = g.sign == h.sign ? g.sign : SIGN_IS_POSITIVE;
            add_hypothesis(rx, (hypothesis){sum, sign, .cost = POWER_COST});
        }
    }
}

static void add_resolvents(linear_relaxation *rx)
{
    uint32_t stated = rx->hypotheses.count;
    for (uint32_t i = 0; i < rx->hypotheses.count; i++)
        for (uint32_t k = 0; k < i && k < stated; k++)
            if (rx->hypotheses.count < stated + MAX_RESOLVENTS)
                add_resolvent(rx, rx->hypotheses.items[k], rx->hypotheses.items[i]);
}

void derive_hypotheses(linear_relaxation *rx)
{
    add_resolvents(rx);
    polynomial_ring *r = &rx->ring;
    uint32_t stated = rx->hypotheses.count;
    vec_each (leaf, &rx->focus)
        split_on_sign(rx, polynomial_of_power(r, *leaf), STATED_COST);
    vec_each (factor, &rx->factors)
        split_on_sign(rx, polynomial_of_term(r, *factor), POWER_COST);
    for (uint32_t i = 0; i < stated; i++)
        split_on_cofactors(rx, rx->hypotheses.items[i].polynomial, COFACTOR_COST);
    vec_each (divisor, &rx->divisors)
        for (uint32_t i = 0; i < stated && has_room(rx); i++)
            if (rx->hypotheses.items[i].degree > 1)
                split_on_quotient(rx, rx->hypotheses.items[i].polynomial,
                                  polynomial_of_term(r, *divisor), stated);
    for (uint32_t i = 0; i < stated; i++)
        for (uint32_t k = 0; k < i && has_room(rx); k++)
            if (rx->hypotheses.items[i].degree > 1 || rx->hypotheses.items[k].degree > 1)
                split_on_resolvent(rx, rx->hypotheses.items[k], rx->hypotheses.items[i]);
    for (uint32_t i = 0; i < rx->focus.count; i++)
        for (uint32_t k = 0; k < i && has_room(rx); k++)
            if (have_common_role(rx, rx->focus.items[k], rx->focus.items[i]))
                split_on_sum_and_difference(rx, rx->focus.items[k], rx->focus.items[i]);
    vec_each (product, &r->named)
        if (power_at(r, *product)->degree == 2 && is_in_focus(rx, *product))
            split_on_sign(rx, polynomial_of_power(r, *product), DIFFERENCE_COST);
}

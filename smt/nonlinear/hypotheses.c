/* The comparisons that are worth multiplying, given a model.
 *
 * First come those that make the formulas true. The others give the model's sign to a polynomial
 * that no formula compares, and so split into cases: to each factor of a product, to what is left
 * of a comparison once a common factor is taken out, and to the difference of two factors.
 */
#include "smt/nonlinear/internal.h"

enum {
    MAX_FOCUS = 14,
    MAX_STATED = 60, /* hypotheses from the formulas */
    MAX_HYPOTHESES = 160,
    MAX_HYPOTHESIS_PARTS = 16,
    MAX_RESOLVENTS = 16,
    MAX_NESTED_CHOICES = 8, /* `ite`s inside each other that give way to their branches */
    MAX_COMPARED = 8,       /* operands of a `distinct` */
};

enum { STATED_COST, POWER_COST, COFACTOR_COST, DIFFERENCE_COST };

typedef struct {
    linear_relaxation *relaxation;
    polynomial_ring *ring;
    pool *pool;
    term_vec pending; /* formulas whose truth values need a reason */
    map seen;
    vec(hypothesis) stated;
    map by_hash; /* of the relaxation's hypotheses */
    linear sums[2];
} hypothesis_finder;

/* ---- What the formulas state ---- */

static void justify(hypothesis_finder *f, term formula)
{
    if (map_get(&f->seen, formula) != MAP_NONE)
        return;
    map_add(f->pool, &f->seen, formula, 0);
    vec_push(f->pool, &f->pending, formula);
}

static term chosen_branch(hypothesis_finder *f, term choice)
{
    const term *args = term_args(f->ring->terms, choice);
    justify(f, args[0]);
    return model_holds(f->ring->model, args[0]) ? args[1] : args[2];
}

/* What a leaf amounts to in the model, in terms that may be products. */
static term open_leaf(hypothesis_finder *f, term leaf)
{
    term_store *ts = f->ring->terms;
    if (kind_of(ts, leaf) == TERM_ITE)
        return chosen_branch(f, leaf);
    if (kind_of(ts, leaf) != TERM_INT_DIV && kind_of(ts, leaf) != TERM_MOD)
        return leaf;
    const term *args = term_args(ts, leaf);
    term quotient = term_divide(ts, TERM_INT_DIV, args[0], args[1]);
    term rest = term_sub(ts, args[0], term_mul(ts, args[1], quotient));
    justify(f, term_ge(ts, rest, term_int(ts, 0)));
    justify(f, term_lt(ts, rest, term_abs(ts, args[1])));
    return leaf == quotient ? leaf : rest;
}

static polynomial read_difference(hypothesis_finder *f, term a, term b)
{
    linear *sum = &f->sums[0];
    linear *next = &f->sums[1];
    linear_read(sum, a, b);
    for (uint32_t depth = 0; depth < MAX_NESTED_CHOICES; depth++) {
        bool has_opened = false;
        linear_clear(next);
        linear_add(next, num_copy(&next->numbers, sum->constant), term_int(f->ring->terms, 1));
        vec_each (part, &sum->parts) {
            term opened = open_leaf(f, part->leaf);
            has_opened |= opened != part->leaf;
            linear_add(next, num_copy(&next->numbers, part->coefficient), opened);
        }
        if (!has_opened)
            break;
        linear_finish(next);
        linear *earlier = sum;
        sum = next;
        next = earlier;
    }
    return polynomial_of_sum(f->ring, sum);
}

static hypothesis with_its_sign(polynomial_ring *r, polynomial p, uint32_t cost)
{
    int sign = num_sign(polynomial_value(r, p));
    if (sign < 0) {
        polynomial_add(r, NUM_MINUS_ONE, p);
        p = polynomial_take(r);
    }
    return (hypothesis){p, sign ? SIGN_IS_POSITIVE : SIGN_IS_ZERO, .cost = cost};
}

static void state_order(hypothesis_finder *f, term atom)
{
    const term *sides = term_args(f->ring->terms, atom);
    bool holds = model_holds(f->ring->model, atom);
    polynomial gap = read_difference(f, sides[holds], sides[!holds]);
    vec_push(f->pool, &f->stated,
             (hypothesis){.polynomial = gap, holds ? SIGN_IS_NOT_NEGATIVE : SIGN_IS_POSITIVE});
}

static void state_differences(hypothesis_finder *f, const term *args, uint32_t count)
{
    for (uint32_t i = 0; i < count && count <= MAX_COMPARED; i++) {
        for (uint32_t k = 0; k < i; k++) {
            polynomial gap = read_difference(f, args[k], args[i]);
            vec_push(f->pool, &f->stated, with_its_sign(f->ring, gap, STATED_COST));
        }
    }
}

static void explain_truth(hypothesis_finder *f, term t)
{
    const term_store *ts = f->ring->terms;
    model *m = f->ring->model;
    term_kind kind = kind_of(ts, t);
    const term *args = term_args(ts, t);
    uint32_t arity = term_arity(ts, t);
    env_charge(ts->env, 10 + arity);
    if (kind == TERM_LE) {
        state_order(f, t);
    } else if (kind == TERM_ITE) {
        justify(f, chosen_branch(f, t));
    } else if ((kind == TERM_EQ || kind == TERM_DISTINCT) &&
               sort_is_numeric(sort_of(ts, args[0]))) {
        state_differences(f, args, arity);
    } else if ((kind == TERM_AND || kind == TERM_OR) && model_holds(m, t) == (kind == TERM_OR)) {
        uint32_t i = 0;
        while (model_holds(m, args[i]) != (kind == TERM_OR))
            i++;
        justify(f, args[i]);
    } else {
        for (uint32_t i = 0; i < arity; i++)
            if (sort_of(ts, args[i]) == SORT_BOOL)
                justify(f, args[i]);
    }
}

static void explain_pending(hypothesis_finder *f)
{
    while (f->pending.count > 0)
        explain_truth(f, vec_pop(&f->pending));
}

/* ---- The focus ---- */

static uint32_t leaves_in_focus(const linear_relaxation *x, power_product product)
{
    const power_product_node *node = power_at(&x->ring, product);
    uint32_t count = 0;
    for (uint32_t i = 0; i < node->degree; i++)
        vec_each (leaf, &x->focus)
            count += power_at(&x->ring, *leaf)->variable == node->leaves[i];
    return count;
}

bool is_in_focus(const linear_relaxation *x, power_product product)
{
    return leaves_in_focus(x, product) == power_at(&x->ring, product)->degree;
}

/* Starts somewhere else in each round, so that every product of a large problem gets its turn. */
static void focus_on(hypothesis_finder *f, const index_vec *products)
{
    linear_relaxation *x = f->relaxation;
    for (uint32_t i = 0; i < products->count && x->focus.count < MAX_FOCUS; i++) {
        power_product product = products->items[(i + x->round * MAX_FOCUS) % products->count];
        for (uint32_t k = 0; k < power_at(f->ring, product)->degree; k++) {
            power_product leaf = power_of_leaf(f->ring, power_at(f->ring, product)->leaves[k]);
            if (!is_in_focus(x, leaf))
                vec_push(x->pool, &x->focus, leaf);
        }
    }
}

static bool is_wrong_power(polynomial_ring *r, power_product x)
{
    return !num_equal(power_value(r, x), power_true_value(r, x));
}

/* Wrong products come first. Those that no comparison shows may be operands of functions. */
static bool choose_focus(hypothesis_finder *f)
{
    index_vec wrong = {0};
    index_vec right = {0};
    vec_each (h, &f->stated)
        vec_each (part, &h->polynomial)
            if (power_at(f->ring, part->product)->degree > 1)
                vec_push(f->pool, is_wrong_power(f->ring, part->product) ? &wrong : &right,
                         part->product);
    index_vec hidden = {0};
    vec_each (product, &f->ring->named)
        if (wrong.count == 0 && is_wrong_power(f->ring, *product))
            vec_push(f->pool, &hidden, *product);
    focus_on(f, &wrong);
    focus_on(f, &hidden);
    focus_on(f, &right);
    return wrong.count > 0 || hidden.count > 0;
}

/* ---- Hypotheses ---- */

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

static bool is_usable(hypothesis_finder *f, polynomial p)
{
    bool touches_focus = false;
    env_charge(f->pool->env, 8 * (uint64_t)p.count);
    vec_each (part, &p)
        touches_focus |= leaves_in_focus(f->relaxation, part->product) > 0;
    return touches_focus && p.count <= MAX_HYPOTHESIS_PARTS;
}

static bool has_room(const hypothesis_finder *f)
{
    return f->relaxation->hypotheses.count < MAX_HYPOTHESES;
}

/* One whose hash has been seen is dropped, which can at worst lose a lemma. */
static void add_hypothesis(hypothesis_finder *f, hypothesis h)
{
    if (!has_room(f) || !is_usable(f, h.polynomial))
        return;
    h = normalized(f->ring, h);
    h.degree = polynomial_degree(f->ring, h.polynomial);
    uint64_t hash = h.sign;
    vec_each (part, &h.polynomial)
        hash = hash_mix(hash_mix(hash, part->product), num_hash(part->coefficient));
    if (map_get(&f->by_hash, hash) != MAP_NONE)
        return;
    map_add(f->pool, &f->by_hash, hash, 0);
    vec_push(f->relaxation->pool, &f->relaxation->hypotheses, h);
}

static void split_on_sign(hypothesis_finder *f, polynomial p, uint32_t cost)
{
    if (has_room(f) && is_usable(f, p))
        add_hypothesis(f, with_its_sign(f->ring, p, cost));
}

/* For each leaf x, the q in p = x * q + rest. */
static void split_on_cofactors(hypothesis_finder *f, polynomial p, uint32_t cost)
{
    polynomial_ring *r = f->ring;
    if (polynomial_degree(r, p) < 2)
        return;
    vec_each (leaf, &f->relaxation->focus) {
        vec_each (part, &p) {
            power_product quotient = power_over(r, part->product, *leaf);
            if (quotient != NO_PRODUCT)
                polynomial_add_part(r, part->coefficient, quotient);
        }
        polynomial cofactor = polynomial_take(r);
        split_on_sign(f, cofactor, cost);
        /* Its constant often comes from rounding, and hides a bound on a ratio. */
        if (cofactor.count > 2 && cofactor.items[0].product == EMPTY_PRODUCT)
            split_on_sign(f, (polynomial){cofactor.items + 1, cofactor.count - 1}, cost + 1);
    }
}

/* Two comparisons of different products with the same thing compare the products. */
static void split_on_resolvent(hypothesis_finder *f, hypothesis g, hypothesis h)
{
    polynomial_ring *r = f->ring;
    bool has_equation = g.sign == SIGN_IS_ZERO || h.sign == SIGN_IS_ZERO;
    env_charge(f->pool->env, (uint64_t)g.polynomial.count * h.polynomial.count);
    vec_each (x, &g.polynomial) {
        vec_each (y, &h.polynomial) {
            if (x->product != y->product || x->product == EMPTY_PRODUCT ||
                (!has_equation && num_sign(x->coefficient) == num_sign(y->coefficient)))
                continue;
            polynomial_add(r, y->coefficient, g.polynomial);
            polynomial_add(r, num_neg(&r->numbers, x->coefficient), h.polynomial);
            split_on_cofactors(f, polynomial_take(r), DIFFERENCE_COST);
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
static void split_on_quotient(hypothesis_finder *f, polynomial p, polynomial divisor,
                              uint32_t stated)
{
    if (polynomial_degree(f->ring, divisor) == 0 || !is_usable(f, divisor))
        return;
    polynomial_part head = vec_last(&divisor);
    for (uint32_t i = 0; i < stated && p.count <= MAX_HYPOTHESIS_PARTS; i++) {
        const hypothesis *h = &f->relaxation->hypotheses.items[i];
        if (h->sign == SIGN_IS_ZERO && h->degree > 1)
            p = rewritten_toward(f->ring, p, h->polynomial, head.product);
    }
    split_on_sign(f, polynomial_divide(f->ring, &p, divisor, head), COFACTOR_COST);
}

static void split_on_sum_and_difference(hypothesis_finder *f, power_product x, power_product y)
{
    for (int sign = -1; sign <= 1; sign += 2) {
        polynomial_add_part(f->ring, NUM_ONE, x);
        polynomial_add_part(f->ring, num_of(sign), y);
        split_on_sign(f, polynomial_take(f->ring), DIFFERENCE_COST);
    }
}

/* Whether x and y are both squared, or both multiplied by one leaf. */
static bool have_common_role(hypothesis_finder *f, power_product x, power_product y)
{
    polynomial_ring *r = f->ring;
    env_charge(f->pool->env, 4 * (uint64_t)f->relaxation->focus.count);
    vec_each (leaf, &f->relaxation->focus) {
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
static void add_resolvent(hypothesis_finder *f, hypothesis g, hypothesis h)
{
    polynomial_ring *r = f->ring;
    if (g.sign == SIGN_IS_ZERO || h.sign == SIGN_IS_ZERO || (g.degree < 2 && h.degree < 2))
        return;
    env_charge(f->pool->env, (uint64_t)g.polynomial.count * h.polynomial.count);
    vec_each (x, &g.polynomial) {
        vec_each (y, &h.polynomial) {
            if (x->product != y->product || power_at(r, x->product)->degree != 1 ||
                num_sign(x->coefficient) == num_sign(y->coefficient) ||
                is_in_focus(f->relaxation, x->product))
                continue;
            num factor = num_abs(&r->numbers, num_div(&r->numbers, x->coefficient, y->coefficient));
            polynomial sum = polynomial_plus(r, g.polynomial, factor, h.polynomial);
            polynomial_sign sign = g.sign == h.sign ? g.sign : SIGN_IS_POSITIVE;
            add_hypothesis(f, (hypothesis){sum, sign, .cost = POWER_COST});
        }
    }
}

static void add_resolvents(hypothesis_finder *f)
{
    linear_relaxation *x = f->relaxation;
    uint32_t stated = x->hypotheses.count;
    for (uint32_t i = 0; i < x->hypotheses.count; i++)
        for (uint32_t k = 0; k < i && k < stated; k++)
            if (x->hypotheses.count < stated + MAX_RESOLVENTS)
                add_resolvent(f, x->hypotheses.items[k], x->hypotheses.items[i]);
}

static void add_case_splits(hypothesis_finder *f)
{
    linear_relaxation *x = f->relaxation;
    polynomial_ring *r = f->ring;
    uint32_t stated = x->hypotheses.count;
    vec_each (leaf, &x->focus)
        split_on_sign(f, polynomial_of_power(r, *leaf), STATED_COST);
    vec_each (factor, &x->factors)
        split_on_sign(f, polynomial_of_term(r, *factor), POWER_COST);
    for (uint32_t i = 0; i < stated; i++)
        split_on_cofactors(f, x->hypotheses.items[i].polynomial, COFACTOR_COST);
    vec_each (divisor, &x->divisors)
        for (uint32_t i = 0; i < stated && has_room(f); i++)
            if (x->hypotheses.items[i].degree > 1)
                split_on_quotient(f, x->hypotheses.items[i].polynomial,
                                  polynomial_of_term(r, *divisor), stated);
    for (uint32_t i = 0; i < stated; i++)
        for (uint32_t k = 0; k < i && has_room(f); k++)
            if (x->hypotheses.items[i].degree > 1 || x->hypotheses.items[k].degree > 1)
                split_on_resolvent(f, x->hypotheses.items[k], x->hypotheses.items[i]);
    for (uint32_t i = 0; i < x->focus.count; i++)
        for (uint32_t k = 0; k < i && has_room(f); k++)
            if (have_common_role(f, x->focus.items[k], x->focus.items[i]))
                split_on_sum_and_difference(f, x->focus.items[k], x->focus.items[i]);
    vec_each (product, &r->named)
        if (power_at(r, *product)->degree == 2 && is_in_focus(x, *product))
            split_on_sign(f, polynomial_of_power(r, *product), DIFFERENCE_COST);
}

bool gather_hypotheses(linear_relaxation *x)
{
    pool *p = pool_new(x->pool);
    hypothesis_finder f = {.relaxation = x, .ring = &x->ring, .pool = p};
    f.sums[0] = f.sums[1] = linear_in(p, x->terms);
    x->focus.count = x->hypotheses.count = 0;
    vec_each (formula, &x->formulas)
        justify(&f, *formula);
    explain_pending(&f);
    bool has_wrong_product = choose_focus(&f);
    vec_each (leaf, &x->focus) {
        polynomial opened = read_difference(&f, power_at(f.ring, *leaf)->variable, NO_TERM);
        polynomial_add(f.ring, NUM_MINUS_ONE, opened);
        polynomial_add_part(f.ring, NUM_ONE, *leaf);
        vec_push(p, &f.stated, (hypothesis){.polynomial = polynomial_take(f.ring), SIGN_IS_ZERO});
    }
    explain_pending(&f);
    for (uint32_t i = 0; i < f.stated.count && x->hypotheses.count < MAX_STATED; i++)
        add_hypothesis(&f, f.stated.items[(i + x->round * MAX_STATED) % f.stated.count]);
    add_resolvents(&f);
    add_case_splits(&f);
    pool_free(p);
    return has_wrong_product;
}

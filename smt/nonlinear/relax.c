/* From formulas with products to linear ones, which have at least the same solutions. */
#include "smt/nonlinear/internal.h"

enum {
    MAX_EXPANDED_PARTS = 400, /* a product with more is a mere variable */
    MAX_LIFTED_CHOICES = 3,   /* each doubles the cases of a product */
};

static void note_once(linear_relaxation *x, term_vec *list, term t)
{
    env_charge(x->pool->env, list->count / 8);
    vec_each (known, list)
        if (*known == t)
            return;
    vec_push(x->pool, list, t);
}

static term multiply_out(linear_relaxation *x, polynomial p, polynomial q, sort result)
{
    polynomial_ring *r = &x->ring;
    uint32_t degree = polynomial_degree(r, p) + polynomial_degree(r, q);
    if (degree > MAX_POLYNOMIAL_DEGREE || (uint64_t)p.count * q.count > MAX_EXPANDED_PARTS)
        return term_var(x->terms, result, NULL);
    x->degree = degree > x->degree ? degree : x->degree;
    note_once(x, &x->factors, polynomial_to_term(r, p));
    note_once(x, &x->factors, polynomial_to_term(r, q));
    return term_coerce(x->terms, polynomial_to_term(r, polynomial_times(r, p, q)), result);
}

/* An `ite` that is a part by itself, or NO_TERM. */
static term choice_in(const polynomial_ring *r, polynomial p)
{
    vec_each (part, &p) {
        const power_product_node *node = power_at(r, part->product);
        if (node->degree == 1 && kind_of(r->terms, node->variable) == TERM_ITE)
            return node->variable;
    }
    return NO_TERM;
}

/* With one branch in the place of each `ite` on the condition. */
static polynomial in_case(polynomial_ring *r, polynomial p, term condition, bool holds)
{
    polynomial result = p;
    vec_each (part, &p) {
        term leaf = power_at(r, part->product)->variable;
        if (!leaf || kind_of(r->terms, leaf) != TERM_ITE ||
            term_arg(r->terms, leaf, 0) != condition)
            continue;
        term change = term_sub(r->terms, term_arg(r->terms, leaf, holds ? 1 : 2), leaf);
        result = polynomial_plus(r, result, part->coefficient, polynomial_of_term(r, change));
    }
    return result;
}

/* An `ite` would hide its branches from the normal form, and every `abs` or `mod` is one. */
static term multiply_cases(linear_relaxation *x, polynomial p, polynomial q, sort result,
                           uint32_t depth)
{
    polynomial_ring *r = &x->ring;
    term choice = choice_in(r, p) ? choice_in(r, p) : choice_in(r, q);
    if (choice == NO_TERM || depth == MAX_LIFTED_CHOICES)
        return multiply_out(x, p, q, result);
    term condition = term_arg(x->terms, choice, 0);
    term cases[2];
    for (int holds = 0; holds < 2; holds++) {
        polynomial first = in_case(r, p, condition, holds);
        cases[holds] = multiply_cases(x, first, in_case(r, q, condition, holds), result, depth + 1);
    }
    return term_ite(x->terms, condition, cases[true], cases[false]);
}

static term relax_product(linear_relaxation *x, term a, term b, sort result)
{
    polynomial first = polynomial_of_term(&x->ring, a);
    return multiply_cases(x, first, polynomial_of_term(&x->ring, b), result, 0);
}

static void define_when(linear_relaxation *x, term condition, term formula)
{
    vec_push(x->pool, &x->lemmas, term_implies(x->terms, condition, formula));
}

static void bound_remainder(linear_relaxation *x, term rest, term divisor)
{
    term_store *ts = x->terms;
    term zero = term_int(ts, 0);
    note_once(x, &x->divisors, divisor);
    define_when(x, term_ne(ts, divisor, zero), term_ge(ts, rest, zero));
    define_when(x, term_gt(ts, divisor, zero), term_lt(ts, rest, divisor));
    define_when(x, term_lt(ts, divisor, zero), term_lt(ts, rest, term_neg(ts, divisor)));
}

/* A quotient is a new variable, and a remainder is what that leaves of the dividend. */
static term relax_division(linear_relaxation *x, term_kind kind, term dividend, term divisor)
{
    term_store *ts = x->terms;
    sort result = kind == TERM_DIV ? SORT_REAL : SORT_INT;
    uint64_t key = map_pair(dividend, divisor);
    map_cursor known = map_find(&x->quotients, key);
    term quotient = map_next(&known);
    while (quotient != MAP_NONE && sort_of(ts, quotient) != result)
        quotient = map_next(&known);
    if (quotient == MAP_NONE) {
        quotient = term_var(ts, result, NULL);
        map_add(x->pool, &x->quotients, key, quotient);
    }
    term zero = term_int(ts, 0);
    term taken = relax_product(x, divisor, quotient, result);
    term rest = term_sub(ts, dividend, taken);
    define_when(x, term_eq(ts, divisor, zero),
                term_and(ts, term_eq(ts, quotient, zero), term_eq(ts, taken, zero)));
    if (kind == TERM_DIV)
        define_when(x, term_ne(ts, divisor, zero), term_eq(ts, rest, zero));
    else
        bound_remainder(x, rest, divisor);
    return kind == TERM_MOD ? rest : quotient;
}

static term relax_term(linear_relaxation *x, term t, const term *args)
{
    term_store *ts = x->terms;
    term_kind kind = kind_of(ts, t);
    if (kind == TERM_MUL && !term_is_constant(ts, args[0]) && !term_is_constant(ts, args[1]))
        return relax_product(x, args[0], args[1], sort_of(ts, t));
    if ((kind == TERM_DIV || kind == TERM_INT_DIV || kind == TERM_MOD) &&
        !term_is_constant(ts, args[1]))
        return relax_division(x, kind, args[0], args[1]);
    if (kind == TERM_MOD)
        note_modulus(x, term_number_value(ts, args[1]));
    return term_rebuild(ts, t, args);
}

term relax_formula(linear_relaxation *x, term formula)
{
    term_store *ts = x->terms;
    term_vec args = {0};
    walker_add(&x->walker, formula);
    for (term t; (t = walker_next(&x->walker)) != NO_TERM;) {
        args.count = 0;
        for (uint32_t i = 0; i < term_arity(ts, t); i++)
            vec_push(x->pool, &args, term_map_get(&x->relaxed, term_arg(ts, t, i), NO_TERM));
        env_charge(ts->env, 10 + args.count);
        term_map_set(x->pool, &x->relaxed, t, args.count ? relax_term(x, t, args.items) : t);
    }
    vec_free(x->pool, &args);
    return term_map_get(&x->relaxed, formula, NO_TERM);
}

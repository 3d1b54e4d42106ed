#include "sampler/circuit/definitions.h"

#include "analysis/edges.h"

#include <math.h>

num without_decimal_factors(arena *a, num n)
{
    for (num common; !num_is_one(common = num_gcd(a, n, num_of(1000000000)));)
        n = num_div(a, n, common);
    return n;
}

static bool is_decimal_factor(arena *a, num integer)
{
    return num_is_one(without_decimal_factors(a, num_abs(a, integer)));
}

typedef struct {
    double low, high;
} rough_bounds;

typedef struct {
    pool *pool;
    const term_store *terms;
    linear sum;
    term_map bounded; /* a variable's index in `bounds` */
    vec(rough_bounds) bounds;
    term_map chosen;
} definition_chooser;

static void note_bound(definition_chooser *c, term formula)
{
    const term_store *ts = c->terms;
    bool negated = kind_of(ts, formula) == TERM_NOT;
    term atom = negated ? term_arg(ts, formula, 0) : formula;
    if (kind_of(ts, atom) != TERM_LE)
        return;
    linear_read(&c->sum, term_arg(ts, atom, 0), term_arg(ts, atom, 1));
    if (c->sum.parts.count != 1)
        return;
    linear_part only = c->sum.parts.items[0];
    if (!term_map_has(&c->bounded, only.leaf)) {
        term_map_set(c->pool, &c->bounded, only.leaf, c->bounds.count);
        vec_push(c->pool, &c->bounds, (rough_bounds){-INFINITY, INFINITY});
    }
    rough_bounds *b = &c->bounds.items[term_map_get(&c->bounded, only.leaf, 0)];
    double bound = -num_to_double(c->sum.constant) / num_to_double(only.coefficient);
    if ((num_sign(only.coefficient) > 0) != negated)
        b->high = bound < b->high ? bound : b->high;
    else
        b->low = bound > b->low ? bound : b->low;
}

static double width_of(const definition_chooser *c, term variable)
{
    if (!term_map_has(&c->bounded, variable))
        return INFINITY;
    rough_bounds b = c->bounds.items[term_map_get(&c->bounded, variable, 0)];
    return b.high - b.low;
}

static bool is_undefined_variable(const definition_chooser *c, term t)
{
    return kind_of(c->terms, t) == TERM_VAR && !term_map_has(&c->chosen, t);
}

/* An Int must come out whole, and a Real as a decimal unless the equation rules that out. */
static bool can_solve_for(definition_chooser *c, linear_part candidate, bool all_whole)
{
    arena *a = &c->sum.numbers;
    if (!is_undefined_variable(c, candidate.leaf))
        return false;
    if (sort_of(c->terms, candidate.leaf) == SORT_INT)
        return all_whole && num_is_one(num_abs(a, candidate.coefficient));
    return is_decimal_factor(a, candidate.coefficient) ||
           !is_decimal_factor(a, num_denominator(a, c->sum.constant));
}

/* A variable that stands alone on its side is the one that the user meant to define. Otherwise the
 * widest is the one whose bounds are least likely to be broken. */
static term choose_in_equation(definition_chooser *c, term equation)
{
    term left = term_arg(c->terms, equation, 0), right = term_arg(c->terms, equation, 1);
    linear_read(&c->sum, left, right);
    linear_make_primitive(&c->sum);
    bool all_whole = linear_has_int_leaves(&c->sum) && num_is_int(c->sum.constant);
    term best = NO_TERM;
    vec_each (candidate, &c->sum.parts) {
        if (!can_solve_for(c, *candidate, all_whole))
            continue;
        term leaf = candidate->leaf;
        bool is_alone = leaf == left || leaf == right;
        bool best_is_alone = best == left || best == right;
        if (best == NO_TERM ||
            (is_alone == best_is_alone ? width_of(c, leaf) > width_of(c, best) : is_alone))
            best = leaf;
    }
    return best;
}

static term choose_in_equivalence(const definition_chooser *c, term equation)
{
    for (uint32_t side = 0; side < 2; side++)
        if (is_undefined_variable(c, term_arg(c->terms, equation, side)))
            return term_arg(c->terms, equation, side);
    return NO_TERM;
}

term_map choose_definitions(pool *p, const part *of)
{
    const term_store *ts = of->terms;
    definition_chooser c = {.pool = p, .terms = ts, .sum = linear_in(p, ts)};
    bool has_bounds = false;
    for (uint32_t i = 0; i < of->formula_count; i++) {
        term formula = of->formulas[i];
        if (kind_of(ts, formula) != TERM_EQ)
            continue;
        for (uint32_t j = 0; !has_bounds && j < of->formula_count; j++)
            note_bound(&c, of->formulas[j]);
        has_bounds = true;
        term variable = is_comparison(ts, formula) ? choose_in_equation(&c, formula)
                                                   : choose_in_equivalence(&c, formula);
        if (variable != NO_TERM)
            term_map_set(p, &c.chosen, variable, formula);
    }
    return c.chosen;
}

/* ---- The grid ---- */

/* How many times thinner than 1 a region with this side can be: two parallel sides are at least one
 * over the constants' denominator apart, measured along a normal of this length. */
static double thinness(linear *sum)
{
    double normal = 0;
    vec_each (addend, &sum->parts)
        if (sort_of(sum->terms, addend->leaf) == SORT_REAL)
            normal += fabs(num_to_double(addend->coefficient));
    return normal * num_to_double(num_denominator(&sum->numbers, sum->constant));
}

int64_t choose_grid(pool *p, const part *of, num also)
{
    static const int64_t least_steps = 1000000, most_steps = 1000000000000000000;
    const term_store *ts = of->terms;
    arena a = arena_in(p);
    linear sum = linear_in(p, ts);
    term_vec subterms = part_subterms(p, of);
    double thinnest = 1;
    vec_each (t, &subterms) {
        if (!is_comparison(ts, *t))
            continue;
        linear_read(&sum, term_arg(ts, *t, 0), term_arg(ts, *t, 1));
        linear_make_primitive(&sum);
        if (linear_has_int_leaves(&sum))
            continue;
        double thin = thinness(&sum);
        thinnest = thin > thinnest ? thin : thinnest;
        if (kind_of(ts, *t) == TERM_EQ)
            also = num_copy(&a, num_lcm(&a, also, num_denominator(&a, sum.constant)));
    }
    num odd = without_decimal_factors(&a, also);
    if (num_less(num_of(most_steps / least_steps), odd))
        return 0;
    int64_t unit = odd.top * least_steps;
    for (int64_t finer = 1; (double)finer < thinnest; finer *= 10) {
        if (unit > most_steps / 10)
            return 0;
        unit *= 10;
    }
    return unit;
}

/* What one row of the tableau says about integers: the GCD test and Gomory's mixed-integer cut. */
#include "theories/arith/certify.h"

/* The limit on coefficients rises by one bit in this many rounds, so that no cut is out of reach.
 */
enum { ROUNDS_PER_BIT = 64 };

bool cuts_are_small(const arith *a, arith_sum sum)
{
    uint64_t limit = (uint64_t)a->env->options.arith_cut_bits + a->integer_rounds / ROUNDS_PER_BIT;
    for (uint32_t i = 0; i < sum.count; i++)
        if (num_bits(sum.monomials[i].coefficient) > limit)
            return false;
    return true;
}

bool cuts_pass_gcd_test(arith *a, arith_var basic)
{
    arena *n = &a->numbers;
    const sparse_row *row = &a->tableau.rows.items[basic];
    num common = row->denominator;
    num fixed_part = NUM_ZERO;
    vec_each (e, &row->entries) {
        if (is_fixed_var(a, e->var))
            fixed_part =
                num_add_product(n, fixed_part, e->coefficient, bound_of(a, e->var, LOWER)->at);
        else if (!arith_var_at(a, e->var)->is_integer)
            return true;
        else if (!num_is_one(common))
            common = num_gcd(n, common, e->coefficient);
    }
    if (num_is_int(divided_by(n, fixed_part, common)))
        return true;
    vec_each (e, &row->entries)
        if (!arith_var_at(a, e->var)->is_integer ||
            !num_is_int(divided_by(n, e->coefficient, common)))
            explain_cite_fixed(a, e->var);
    CERTIFY(certify_split(a, basic, common));
    return explain_conflict(a);
}

static num fraction_of(arena *n, num x)
{
    return num_sub(n, x, num_floor(n, x));
}

/* The bound on which a variable stands, give or take δ, or null. */
static const arith_bound *bound_underfoot(arith *a, arith_var v)
{
    for (bound_side s = LOWER; s <= UPPER; s++) {
        const arith_bound *b = bound_of(a, v, s);
        if (b && num_equal(b->at, simplex_value(a, v).real))
            return b;
    }
    return NULL;
}

/* A whole multiple of an integer does not change the fraction of the basic variable. */
static bool affects_fraction(arith *a, const sparse_row *row, const row_entry *e)
{
    return !arith_var_at(a, e->var)->is_integer || !delta_is_int(simplex_value(a, e->var)) ||
           !num_is_int(divided_by(&a->numbers, e->coefficient, row->denominator));
}

/* How much of the way to an integer a step off the bound takes a basic variable whose fraction is
 * `above`, if the step changes it by `rate`. */
static num gomory_weight(arena *n, num rate, num above, bool is_integer)
{
    num below = num_sub(n, NUM_ONE, above);
    if (is_integer) {
        rate = fraction_of(n, rate);
        if (num_less(below, rate))
            rate = num_sub(n, rate, NUM_ONE);
    }
    return num_sign(rate) > 0 ? num_div(n, rate, below) : num_div(n, num_neg(n, rate), above);
}

/* The cut is `sum >= 0`. Its terms are in `a->row`. */
static arith_sum derive_cut(arith *a, const sparse_row *row, num fraction)
{
    arena *n = &a->numbers;
    num constant = NUM_MINUS_ONE;
    combination_start(&a->row);
    vec_each (e, &row->entries) {
        if (!affects_fraction(a, row, e) || is_fixed_var(a, e->var))
            continue;
        const arith_bound *b = bound_underfoot(a, e->var);
        num away = b->side == LOWER ? NUM_ONE : NUM_MINUS_ONE;
        num rate = num_mul(n, away, divided_by(n, e->coefficient, row->denominator));
        bool is_integer = arith_var_at(a, e->var)->is_integer;
        num weight = num_mul(n, away, gomory_weight(n, rate, fraction, is_integer));
        atoms_add_in_originals(a, &a->row, weight, e->var);
        constant = num_sub(n, constant, num_mul(n, weight, b->at));
        CERTIFY(checker_hint_weight(a->checker, e->var, weight, b->at));
    }
    combination_finish(&a->row);
    combination_reduce(&a->row);
    return (arith_sum){a->row.terms.items, a->row.terms.count,
                       num_mul(n, constant, a->row.denominator)};
}

bool cuts_add_gomory(arith *a, arith_var basic)
{
    const sparse_row *row = &a->tableau.rows.items[basic];
    num fraction = fraction_of(&a->numbers, simplex_value(a, basic).real);
    if (num_is_zero(fraction))
        return false;
    vec_each (e, &row->entries)
        if (affects_fraction(a, row, e) && !bound_underfoot(a, e->var))
            return false;
    CERTIFY(certify_split(a, basic, row->denominator));
    arith_sum cut = derive_cut(a, row, fraction);
    if (!cuts_are_small(a, cut))
        return false;
    vec_each (e, &row->entries) {
        if (!affects_fraction(a, row, e))
            continue;
        if (is_fixed_var(a, e->var))
            explain_cite_fixed(a, e->var);
        else
            explain_cite(a, arith_var_at(a, e->var)->bounds[bound_underfoot(a, e->var)->side]);
    }
    explain_lemma(a, arith_at_least_zero(a, cut));
    a->env->counters.arith_gomory_cuts++;
    return true;
}

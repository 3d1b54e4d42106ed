#include "analysis/univariate.h"

/* Goes one level down, and says whether the limits allow the term there to be read. */
static bool descend(univariate *u, uint32_t steps)
{
    u->steps_left -= steps;
    if (++u->depth <= u->max_depth && u->steps_left >= 0)
        return true;
    u->was_cut = true;
    return false;
}

/* ---- Numbers ---- */

static bool add_operator(univariate *u, affine_form *sum, num factor, term t)
{
    const term_store *ts = u->terms;
    const term *args = term_args(ts, t);
    if (kind_of(ts, t) == TERM_MUL && kind_of(ts, args[0]) == TERM_NUMBER)
        return univariate_add(u, sum, num_mul(u->data, factor, term_number_value(ts, args[0])),
                              args[1]);
    if (kind_of(ts, t) != TERM_ADD && kind_of(ts, t) != TERM_TO_REAL)
        return u->add_leaf(u, sum, factor, t);
    for (uint32_t i = 0; i < term_arity(ts, t); i++)
        if (!univariate_add(u, sum, factor, args[i]))
            return false;
    return true;
}

bool univariate_add(univariate *u, affine_form *sum, num factor, term t)
{
    if (kind_of(u->terms, t) == TERM_NUMBER) {
        sum->offset = num_add_product(u->data, sum->offset, factor, term_number_value(u->terms, t));
        return true;
    }
    if (t == u->unknown) {
        sum->slope = num_add(u->data, sum->slope, factor);
        return true;
    }
    if (kind_of(u->terms, t) == TERM_VAR)
        return u->add_leaf(u, sum, factor, t);
    bool is_affine = descend(u, term_arity(u->terms, t)) ? add_operator(u, sum, factor, t)
                                                         : u->add_leaf(u, sum, factor, t);
    u->depth--;
    return is_affine;
}

num affine_root(arena *a, num coefficient, num rest)
{
    if (num_equal(coefficient, NUM_MINUS_ONE))
        return rest;
    rest = num_neg(a, rest);
    return num_is_one(coefficient) ? rest : num_div(a, rest, coefficient);
}

/* ---- Formulas ---- */

static interval_set solve_comparison(univariate *u, term comparison, bool wanted)
{
    const term *args = term_args(u->terms, comparison);
    bool is_equation = kind_of(u->terms, comparison) == TERM_EQ;
    bool rises = args[0] == u->unknown;
    num root;
    /* Most comparisons are of the unknown with a number, and need no arithmetic. */
    term other = rises ? args[1] : args[0];
    if ((rises || args[1] == u->unknown) && kind_of(u->terms, other) == TERM_NUMBER) {
        root = term_number_value(u->terms, other);
    } else {
        affine_form difference = {0};
        if (!univariate_add(u, &difference, NUM_ONE, args[0]) ||
            !univariate_add(u, &difference, NUM_MINUS_ONE, args[1]))
            return u->atom_set(u, comparison, wanted);
        int sign = num_sign(difference.offset);
        if (num_is_zero(difference.slope))
            return intervals_all_or_none(wanted == (is_equation ? sign == 0 : sign <= 0));
        root = affine_root(u->data, difference.slope, difference.offset);
        rises = num_sign(difference.slope) > 0;
    }
    if (u->small_ends && !is_small_end(u->data, root))
        return u->atom_set(u, comparison, wanted);
    if (is_equation)
        return intervals_at(u->data, root, wanted, u->whole);
    end_kind end = wanted ? END_CLOSED : END_OPEN;
    bool up_to_root = rises == wanted;
    interval ray = {root, root, up_to_root ? END_INFINITE : end, up_to_root ? end : END_INFINITE};
    return intervals_of(u->data, ray, u->whole);
}

/* Where all the formulas have the truth value, or where any has. Halving keeps this n log n. */
static interval_set combine(univariate *u, const term *formulas, uint32_t count, bool wanted,
                            bool all)
{
    if (count == 1)
        return univariate_solve(u, formulas[0], wanted);
    interval_set x = combine(u, formulas, count / 2, wanted, all);
    if (all && x.count == 0)
        return x;
    interval_set y = combine(u, formulas + count / 2, count - count / 2, wanted, all);
    return all ? intervals_intersect(u->data, x, y) : intervals_unite(u->data, x, y, u->whole);
}

/* Given where a formula has a truth value, where it has the other one. */
static interval_set solve_opposite(univariate *u, term formula, bool truth, interval_set given)
{
    return u->is_inexact ? univariate_solve(u, formula, !truth)
                         : intervals_complement(u->data, given, u->whole);
}

/* `then` where the condition holds, and `otherwise` elsewhere. */
static interval_set choose(univariate *u, term condition, interval_set then, interval_set otherwise)
{
    interval_set holds = univariate_solve(u, condition, true);
    interval_set fails = solve_opposite(u, condition, true, holds);
    return intervals_unite(u->data, intervals_intersect(u->data, holds, then),
                           intervals_intersect(u->data, fails, otherwise), u->whole);
}

static interval_set solve_operator(univariate *u, term formula, bool wanted)
{
    const term_store *ts = u->terms;
    const term *args = term_args(ts, formula);
    term_kind kind = kind_of(ts, formula);
    if (kind == TERM_LE || (kind == TERM_EQ && sort_is_numeric(sort_of(ts, args[0]))))
        return solve_comparison(u, formula, wanted);
    if (kind == TERM_NOT)
        return univariate_solve(u, args[0], !wanted);
    if (kind == TERM_AND || kind == TERM_OR)
        return combine(u, args, term_arity(ts, formula), wanted, wanted == (kind == TERM_AND));
    if (kind == TERM_ITE) {
        interval_set then = univariate_solve(u, args[1], wanted);
        return choose(u, args[0], then, univariate_solve(u, args[2], wanted));
    }
    if (kind == TERM_EQ && sort_of(ts, args[0]) == SORT_BOOL) {
        interval_set same = univariate_solve(u, args[1], wanted);
        return choose(u, args[0], same, solve_opposite(u, args[1], wanted, same));
    }
    return u->atom_set(u, formula, wanted);
}

interval_set univariate_solve(univariate *u, term formula, bool wanted)
{
    if (formula == u->unknown)
        return intervals_at(u->data, num_of(wanted), true, true);
    interval_set result =
        descend(u, 1) ? solve_operator(u, formula, wanted) : u->atom_set(u, formula, wanted);
    u->depth--;
    return result;
}

interval_set univariate_solve_all(univariate *u, const term *formulas, uint32_t count)
{
    return count > 0 ? combine(u, formulas, count, true, true) : intervals_all_or_none(true);
}

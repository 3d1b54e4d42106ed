/* What follows from a sum that is always zero: bounds, by Farkas's lemma, and cuts. */
#include "base/sort.h"
#include "checkers/arith/internal.h"

#ifndef NDEBUG

static int by_order(const void *x, const void *y, void *context)
{
    (void)context;
    uint32_t first = ((const hinted_row *)x)->order, second = ((const hinted_row *)y)->order;
    return (first > second) - (first < second);
}

static void bound_last_term(arith_checker *ch, checked_form row)
{
    arena *n = &ch->scratch;
    const form_term *last = &row.terms[row.count - 1];
    for (int others_upper = 0; others_upper < 2; others_upper++) {
        checked_end end = end_of_form(ch, row, last, others_upper);
        end.at = num_neg(n, num_div(n, end.at, last->coefficient));
        end_tighten(ch, last->var, others_upper == (num_sign(last->coefficient) < 0), end);
    }
}

void apply_rows(arith_checker *ch)
{
    sort_items(ch->pool, ch->rows.items, ch->rows.count, sizeof(hinted_row), by_order, NULL);
    vec_each (row, &ch->rows)
        if (!ch->is_refuted && row->sum.count > 0 && form_vanishes(ch, row->sum))
            bound_last_term(ch, row->sum);
}

/* ---- Intersection cuts (Balas, 1971) ----
 *
 * Each variable with a weight is some distance t >= 0 off its bound. Then a constant with a
 * fraction f, plus a rate times each t, is an integer. Whole multiples of an integer t may be left
 * out. If each rate lies between `-f * weight` and `(1 - f) * weight`, and the weighted distances
 * add up to less than 1, that sum stays strictly between two integers. So they add up to 1 or more.
 */

/* The weights are in the order of the row. Null if the next one is not for this variable. */
static const hinted_weight *take_weight(const arith_checker *ch, uint32_t var, uint32_t *next)
{
    bool is_there = *next < ch->weights.count && ch->weights.items[*next].var == var;
    return is_there ? &ch->weights.items[(*next)++] : NULL;
}

/* False if a term has no weight, and is neither fixed nor whole. */
static bool find_split_constant(arith_checker *ch, num *constant)
{
    arena *n = &ch->scratch;
    uint32_t next = 0;
    *constant = NUM_ZERO;
    for (const form_term *t = ch->split.terms; t != ch->split.terms + ch->split.count; t++) {
        num rate = num_div(n, t->coefficient, ch->split.constant);
        const hinted_weight *w = take_weight(ch, t->var, &next);
        if (!w && checked_var(ch, t->var)->is_integer && num_is_int(rate))
            continue;
        if (!w && !ends_meet(ch, t->var))
            return false;
        *constant =
            num_add_product(n, *constant, rate, w ? w->at : checked_var(ch, t->var)->ends[0].at);
    }
    return next == ch->weights.count;
}

static bool is_heavy_enough(arith_checker *ch, const hinted_weight *w, num rate, num fraction)
{
    arena *n = &ch->scratch;
    bool is_upper = num_sign(w->weight) < 0;
    checked_end end = checked_var(ch, w->var)->ends[is_upper];
    if (!end.exists || (is_upper ? num_less(w->at, end.at) : num_less(end.at, w->at)))
        return false;
    num weight = num_abs(n, w->weight);
    num greatest = num_add_product(n, is_upper ? num_neg(n, rate) : rate, fraction, weight);
    num least = num_sub(n, greatest, weight);
    if (checked_var(ch, w->var)->is_integer && num_is_int(w->at))
        return !num_less(num_floor(n, greatest), least);
    return num_sign(least) <= 0 && num_sign(greatest) >= 0;
}

static bool is_valid_cut(arith_checker *ch)
{
    arena *n = &ch->scratch;
    num constant;
    if (!form_vanishes(ch, ch->split) || !find_split_constant(ch, &constant) ||
        num_is_int(constant))
        return false;
    num fraction = num_sub(n, constant, num_floor(n, constant));
    uint32_t next = 0;
    for (const form_term *t = ch->split.terms; t != ch->split.terms + ch->split.count; t++) {
        const hinted_weight *w = take_weight(ch, t->var, &next);
        if (w && !is_heavy_enough(ch, w, num_div(n, t->coefficient, ch->split.constant), fraction))
            return false;
    }
    return true;
}

void apply_split(arith_checker *ch)
{
    arena *n = &ch->scratch;
    if (ch->split.count == 0 || !is_valid_cut(ch))
        return;
    num least = NUM_ONE;
    form_begin(ch);
    vec_each (w, &ch->weights) {
        form_add_variable(ch, w->weight, w->var);
        least = num_add_product(n, least, w->weight, w->at);
    }
    checked_form cut = form_end(ch);
    num scale;
    if (cut.count == 0)
        ch->is_refuted |= num_sign(least) > 0;
    else if (form_is_multiple(ch, cut, ch->subject, &scale))
        end_tighten(ch, ch->subject, num_sign(scale) < 0, closed_end(num_div(n, least, scale)));
}

#endif

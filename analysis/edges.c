#include "analysis/edges.h"

/* For bit-vectors, that holds only while `low` is no greater, in either of their orders. */
static term gap_between(term_store *ts, term low, term high)
{
    if (term_width(ts, low) == 0)
        return term_sub(ts, high, low);
    return term_bits_to_int(ts, term_bits_op(ts, BITS_SUB, high, low));
}

uint32_t unequal_sides(term_store *ts, term a, term b, edge_side sides[2])
{
    bool are_bits = term_width(ts, a) > 0;
    uint32_t count = 0;
    for (int is_above = 0; is_above < 2; is_above++) {
        term low = is_above ? b : a, high = is_above ? a : b;
        term less =
            are_bits ? term_not(ts, term_bits_op(ts, BITS_ULE, high, low)) : term_lt(ts, low, high);
        if (!are_bits || less != FALSE_TERM)
            sides[count++] = (edge_side){less, gap_between(ts, low, high)};
    }
    return count;
}

uint32_t comparison_sides(term_store *ts, term comparison, bool truth, edge_side sides[2])
{
    term a = term_arg(ts, comparison, 0);
    term b = term_arg(ts, comparison, 1);
    if (kind_of(ts, comparison) == TERM_EQ && !truth)
        return unequal_sides(ts, a, b, sides);
    sides[0].formula = term_signed(ts, comparison, truth);
    sides[0].slack = truth ? gap_between(ts, a, b) : gap_between(ts, b, a);
    return 1;
}

bool edge_read(linear *sum, term_store *ts, term atom, comparison_edge *e)
{
    if (!is_comparison(ts, atom))
        return false;
    linear_read(sum, term_arg(ts, atom, 0), term_arg(ts, atom, 1));
    if (sum->parts.count == 0)
        return false;
    linear_make_primitive(sum);
    arena *a = &sum->numbers;
    bool is_whole = linear_has_int_leaves(sum);
    num limit = num_neg(a, sum->constant);
    limit = is_whole ? num_floor(a, limit) : limit;
    int sign = num_sign(sum->parts.items[0].coefficient);
    sum->constant = NUM_ZERO;
    vec_each (part, &sum->parts)
        part->coefficient = num_mul(a, num_of(sign), part->coefficient);
    *e = (comparison_edge){linear_to_term(sum, ts), num_mul(a, num_of(sign), limit), sign, is_whole,
                           kind_of(ts, atom) == TERM_EQ};
    return true;
}

term edge_equation(const comparison_edge *e, term_store *ts, arena *a, num distance)
{
    num place = num_add_product(a, e->limit, num_of(e->outward), distance);
    return term_eq(ts, e->measure, term_number(ts, e->is_whole ? SORT_INT : SORT_REAL, place));
}

term without_scale(const term_store *ts, term t)
{
    for (;;) {
        if (kind_of(ts, t) == TERM_TO_REAL)
            t = term_arg(ts, t, 0);
        else if (kind_of(ts, t) == TERM_MUL && kind_of(ts, term_arg(ts, t, 0)) == TERM_NUMBER &&
                 num_sign(term_number_value(ts, term_arg(ts, t, 0))) > 0)
            t = term_arg(ts, t, 1);
        else
            return t;
    }
}

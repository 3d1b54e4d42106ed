/* The range that is known for each variable. */
#include "checkers/arith/internal.h"

#ifndef NDEBUG

checked_end end_rounded(arith_checker *ch, uint32_t var, bool is_upper, checked_end end)
{
    arena *n = &ch->scratch;
    if (!end.exists || !checked_var(ch, var)->is_integer)
        return end;
    if (!num_is_int(end.at))
        return closed_end(is_upper ? num_floor(n, end.at) : num_ceil(n, end.at));
    return end.is_strict ? closed_end(num_add(n, end.at, num_of(is_upper ? -1 : 1))) : end;
}

static bool says_more(checked_end end, checked_end than, bool is_upper)
{
    if (!end.exists || !than.exists)
        return end.exists;
    if (num_equal(end.at, than.at))
        return end.is_strict && !than.is_strict;
    return num_less(end.at, than.at) == is_upper;
}

static bool is_empty_range(checked_end lower, checked_end upper)
{
    if (!lower.exists || !upper.exists)
        return false;
    if (num_equal(lower.at, upper.at))
        return lower.is_strict || upper.is_strict;
    return num_less(upper.at, lower.at);
}

void end_tighten(arith_checker *ch, uint32_t var, bool is_upper, checked_end end)
{
    checked_end *ends = checked_var(ch, var)->ends;
    end = end_rounded(ch, var, is_upper, end);
    if (!says_more(end, ends[is_upper], is_upper))
        return;
    vec_push(ch->pool, &ch->changes, (end_change){ends[is_upper], var, is_upper});
    ends[is_upper] = end;
    ch->is_refuted |= is_empty_range(ends[0], ends[1]);
}

void end_undo(arith_checker *ch, uint32_t changes)
{
    while (ch->changes.count > changes) {
        end_change change = vec_pop(&ch->changes);
        checked_var(ch, change.var)->ends[change.is_upper] = change.old;
    }
}

bool ends_meet(const arith_checker *ch, uint32_t var)
{
    const checked_end *ends = checked_var(ch, var)->ends;
    return ends[0].exists && ends[1].exists && num_equal(ends[0].at, ends[1].at);
}

checked_end end_of_form(arith_checker *ch, checked_form f, const form_term *omitted, bool is_upper)
{
    checked_end total = closed_end(f.constant);
    for (uint32_t i = 0; i < f.count && total.exists; i++) {
        const form_term *t = &f.terms[i];
        if (t == omitted)
            continue;
        checked_end end = checked_var(ch, t->var)->ends[is_upper == (num_sign(t->coefficient) > 0)];
        total.at = num_add_product(&ch->scratch, total.at, t->coefficient, end.at);
        total.exists = end.exists;
        total.is_strict |= end.is_strict;
    }
    return total;
}

#endif

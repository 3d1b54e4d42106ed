/* Integers that differ: they need a value each, no two are equal, and their sum is not too small.
 */
#include "base/sort.h"
#include "checkers/arith/internal.h"

#ifndef NDEBUG

typedef struct {
    arith_checker *checker;
    pool *pool;
    map assumed; /* the negations of the clause's literals */
    map values;  /* that some member can take */
} census;

static bool is_given(const census *c, uint32_t literal)
{
    return map_get(&c->assumed, literal) != MAP_NONE ||
           c->checker->is_fact(c->checker->context, literal);
}

static const checked_member *counted_member(const arith_checker *ch, uint32_t i)
{
    return &ch->members.items[ch->counted.items[i]];
}

static bool members_must_differ(const census *c)
{
    arith_checker *ch = c->checker;
    ch->counted.count = sort_unique(ch->counted.items, ch->counted.count);
    for (uint32_t i = 0; i < ch->counted.count; i++) {
        const checked_member *m = counted_member(ch, i);
        if (m->group != counted_member(ch, 0)->group || !is_given(c, m->in_use))
            return false;
    }
    return is_given(c, counted_member(ch, 0)->holds);
}

/* ---- Counting values. Each function raises a lower end `from` past values that a variable cannot
 * take, and returns false if none is left. ---- */

static bool raise_end(checked_end *from, checked_end to)
{
    bool rises = to.exists && (!from->exists || num_less(from->at, to.at));
    if (rises)
        *from = to;
    return rises;
}

static bool gap_covers(const checked_gap *gap, checked_end from)
{
    if (!from.exists)
        return !gap->first.exists;
    return !(gap->first.exists && num_less(from.at, gap->first.at)) &&
           !(gap->last.exists && num_less(gap->last.at, from.at));
}

static bool skip_gaps(const census *c, uint32_t var, checked_end *from)
{
    arith_checker *ch = c->checker;
    const checked_variable *x = checked_var(ch, var);
    raise_end(from, x->ends[0]);
    for (bool has_risen = true; has_risen;) {
        has_risen = false;
        for (uint32_t i = x->newest_gap; i != NOBODY; i = ch->gaps.items[i].previous) {
            const checked_gap *gap = &ch->gaps.items[i];
            if (!gap_covers(gap, *from) || !is_given(c, gap->when))
                continue;
            if (!gap->last.exists)
                return false;
            has_risen = raise_end(from, closed_end(num_add(&ch->scratch, gap->last.at, NUM_ONE)));
        }
    }
    return !(from->exists && x->ends[1].exists && num_less(x->ends[1].at, from->at));
}

/* For a sum of integers, by the least multiple that one of its terms can be. */
static bool skip_by_term(const census *c, checked_form sum, const form_term *t, checked_end *from)
{
    arith_checker *ch = c->checker;
    arena *n = &ch->scratch;
    checked_end most = end_of_form(ch, sum, t, true), least = end_of_form(ch, sum, t, false);
    num size = num_abs(n, t->coefficient);
    checked_end times = {0};
    if (from->exists && most.exists)
        times = closed_end(num_ceil(n, num_div(n, num_sub(n, from->at, most.at), size)));
    if (num_sign(t->coefficient) > 0) {
        if (!skip_gaps(c, t->var, &times))
            return false;
    } else {
        const checked_end *ends = checked_var(ch, t->var)->ends;
        if (ends[1].exists)
            raise_end(&times, closed_end(num_neg(n, ends[1].at)));
        if (times.exists && ends[0].exists && num_less(num_neg(n, ends[0].at), times.at))
            return false;
    }
    if (times.exists && least.exists)
        raise_end(from, closed_end(num_add_product(n, least.at, size, times.at)));
    return true;
}

static bool skip_to_value(const census *c, uint32_t var, checked_end *from)
{
    checked_form sum = checked_var(c->checker, var)->definition;
    checked_end before;
    do {
        before = *from;
        if (!skip_gaps(c, var, from))
            return false;
        for (uint32_t i = 0; sum.count > 1 && i < sum.count; i++)
            if (!skip_by_term(c, sum, &sum.terms[i], from))
                return false;
    } while (raise_end(&before, *from));
    return true;
}

/* These two are false once the values may be enough for all members. */
static bool note_value(census *c, num x)
{
    if (!num_is_small_int(x))
        return false;
    map_put(c->pool, &c->values, (uint64_t)x.top, 0);
    return c->values.count < c->checker->counted.count;
}

static bool note_values(census *c, const checked_member *m)
{
    arith_checker *ch = c->checker;
    arena *n = &ch->scratch;
    num scale;
    if (m->value.count == 0)
        return note_value(c, m->value.constant);
    if (!form_is_multiple(ch, m->value, m->var, &scale) || !checked_var(ch, m->var)->is_integer)
        return false;
    for (checked_end at = {0}; skip_to_value(c, m->var, &at); at.at = num_add(n, at.at, NUM_ONE))
        if (!at.exists || !note_value(c, num_add_product(n, m->value.constant, scale, at.at)))
            return false;
    return true;
}

static bool has_too_few_values(census *c)
{
    for (uint32_t i = 0; i < c->checker->counted.count; i++)
        if (!note_values(c, counted_member(c->checker, i)))
            return false;
    return true;
}

/* ---- Pairs and sums ---- */

static bool is_equal_pair(arith_checker *ch)
{
    if (ch->counted.count != 2)
        return false;
    checked_form gap =
        form_combine(ch, counted_member(ch, 0)->value, NUM_MINUS_ONE, counted_member(ch, 1)->value);
    num scale;
    if (gap.count == 0)
        return num_is_zero(gap.constant);
    if (!form_is_multiple(ch, gap, ch->subject, &scale) || !ends_meet(ch, ch->subject))
        return false;
    num at = checked_var(ch, ch->subject)->ends[0].at;
    return num_is_zero(num_add_product(&ch->scratch, gap.constant, scale, at));
}

static int by_magnitude(const void *x, const void *y, void *context)
{
    int order = num_compare(*(const num *)x, *(const num *)y);
    return *(const bool *)context ? -order : order;
}

/* The least or greatest sum of the members. Open unless each has an end on that side. */
static checked_end end_of_members(const census *c, bool is_upper)
{
    arith_checker *ch = c->checker;
    arena *n = &ch->scratch;
    num *ends = arena_array(n, num, ch->counted.count);
    for (uint32_t i = 0; i < ch->counted.count; i++) {
        checked_end end = end_of_form(ch, counted_member(ch, i)->value, NULL, is_upper);
        if (!end.exists)
            return end;
        ends[i] = end.at;
    }
    sort_items(c->pool, ends, ch->counted.count, sizeof(num), by_magnitude, &is_upper);
    num total = ends[0];
    for (uint32_t i = 1; i < ch->counted.count; i++) {
        if (by_magnitude(&ends[i], &ends[i - 1], &is_upper) <= 0)
            ends[i] = num_add(n, ends[i - 1], num_of(is_upper ? -1 : 1));
        total = num_add(n, total, ends[i]);
    }
    return closed_end(total);
}

/* The total is some multiple of the members' sum, plus the rest. */
static void bound_total(const census *c)
{
    arith_checker *ch = c->checker;
    arena *n = &ch->scratch;
    checked_form total = checked_var(ch, ch->total)->definition;
    num factor = form_coefficient(total, counted_member(ch, 0)->addend);
    form_begin(ch);
    form_add(ch, NUM_ONE, total);
    for (uint32_t i = 0; i < ch->counted.count; i++) {
        uint32_t addend = counted_member(ch, i)->addend;
        if (addend == NOBODY || !checked_var(ch, addend)->is_integer)
            return;
        form_add_variable(ch, num_neg(n, factor), addend);
    }
    checked_form rest = form_end(ch);
    for (int is_upper = 0; is_upper < 2; is_upper++) {
        checked_end members = end_of_members(c, is_upper == (num_sign(factor) > 0));
        checked_end end = end_of_form(ch, rest, NULL, is_upper);
        end.at = num_add_product(n, end.at, factor, members.at);
        if (members.exists)
            end_tighten(ch, ch->total, is_upper, end);
    }
}

void apply_distinct(arith_checker *ch)
{
    if (ch->counted.count == 0)
        return;
    census c = {.checker = ch, .pool = pool_new(ch->pool)};
    for (uint32_t i = 0; i < ch->clause_size; i++)
        map_put(c.pool, &c.assumed, ch->clause[i] ^ 1, 0);
    if (members_must_differ(&c)) {
        if (ch->total != NOBODY)
            bound_total(&c);
        ch->is_refuted = ch->is_refuted || is_equal_pair(ch) || has_too_few_values(&c);
    }
    pool_free(c.pool);
}

#endif

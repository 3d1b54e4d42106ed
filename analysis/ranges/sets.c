/* A disjunction such as `x = 1 or x = 5 or 7 <= x <= 9` as one node, which moves the ends of `x`
 * across the gaps by binary search. */
#include "analysis/ranges/internal.h"
#include "base/sort.h"

/* ---- Reading ---- */

/* Narrows the run to what a comparison of the subject with a number allows. False for any other
 * formula. */
static bool read_end(const term_store *ts, term t, term *subject, range_pair *run)
{
    if (kind_of(ts, t) != TERM_EQ && kind_of(ts, t) != TERM_LE)
        return false;
    const term *sides = term_args(ts, t);
    bool number_first = kind_of(ts, sides[0]) == TERM_NUMBER;
    if (kind_of(ts, sides[!number_first]) != TERM_NUMBER ||
        (*subject != NO_TERM && *subject != sides[number_first]))
        return false;
    *subject = sides[number_first];
    range_end end = closed_at(term_number_value(ts, sides[!number_first]));
    for (range_side s = LOW; s <= HIGH; s++)
        if (kind_of(ts, t) == TERM_EQ || (s == LOW) == number_first)
            run->ends[s] = tighter_end(run->ends[s], end, s);
    return true;
}

static bool read_run(const term_store *ts, term t, term *subject, range_pair *run)
{
    *run = (range_pair){{MISSING_END, MISSING_END}};
    bool is_conjunction = kind_of(ts, t) == TERM_AND;
    for (uint32_t i = 0; i < (is_conjunction ? term_arity(ts, t) : 1); i++)
        if (!read_end(ts, is_conjunction ? term_arg(ts, t, i) : t, subject, run))
            return false;
    return !leaves_nothing(run->ends[LOW], run->ends[HIGH]);
}

term subject_of_set(const term_store *ts, term t)
{
    enum { LEAST_RUNS = 3 };
    term subject = NO_TERM;
    range_pair run;
    if (kind_of(ts, t) != TERM_OR || term_arity(ts, t) < LEAST_RUNS)
        return NO_TERM;
    for (uint32_t i = 0; i < term_arity(ts, t); i++)
        if (!read_run(ts, term_arg(ts, t, i), &subject, &run))
            return NO_TERM;
    return subject;
}

static int by_low_end(const void *x, const void *y, void *context)
{
    (void)context;
    range_end a = ((const range_pair *)x)->ends[LOW], b = ((const range_pair *)y)->ends[LOW];
    return is_tighter(a, b, LOW) - is_tighter(b, a, LOW);
}

/* Whether no value of the subject lies between a run and a later one. */
static bool leaves_no_gap(ranges *r, range_end high, range_end low, bool whole)
{
    if (whole && high.kind == RANGE_CLOSED && num_is_int(high.at))
        high.at = num_add(&r->numbers, high.at, NUM_ONE);
    return !leaves_nothing(low, high);
}

range_set read_range_set(ranges *r, term t)
{
    uint32_t arity = term_arity(r->terms, t), count = 1;
    range_pair *runs = arena_array(&r->numbers, range_pair, arity);
    term subject = NO_TERM;
    for (uint32_t i = 0; i < arity; i++)
        read_run(r->terms, term_arg(r->terms, t, i), &subject, &runs[i]);
    sort_items(r->pool, runs, arity, sizeof *runs, by_low_end, NULL);
    for (uint32_t i = 1; i < arity; i++) {
        range_end *high = &runs[count - 1].ends[HIGH];
        if (!leaves_no_gap(r, *high, runs[i].ends[LOW], sort_of(r->terms, subject) == SORT_INT))
            runs[count++] = runs[i];
        else
            *high = looser_end(*high, runs[i].ends[HIGH], HIGH);
    }
    return (range_set){runs, count};
}

/* ---- Narrowing ---- */

/* The run nearest to an end of the subject, of those that are not wholly beyond it; or null. */
static const range_pair *outermost_run(range_set set, const range_end ends[2], range_side side)
{
    uint32_t passed = 0;
    for (uint32_t most = set.count; passed < most;) {
        uint32_t middle = (passed + most) / 2;
        const range_pair *run = &set.runs[side == LOW ? middle : set.count - 1 - middle];
        if (side == LOW ? leaves_nothing(ends[LOW], run->ends[HIGH])
                        : leaves_nothing(run->ends[LOW], ends[HIGH]))
            passed = middle + 1;
        else
            most = middle;
    }
    return passed == set.count ? NULL : &set.runs[side == LOW ? passed : set.count - 1 - passed];
}

static bool reaches(const range_pair *run, const range_end ends[2], range_side side)
{
    return !is_tighter(run->ends[side], ends[side], side);
}

void narrow_set_node(ranges *r, uint32_t node)
{
    const range_node *n = range_node_at(r, node);
    const range_end *ends = ends_of_part(r, n, 0);
    const range_pair *run = outermost_run(n->set, ends, LOW);
    if (!run || are_apart(run->ends, ends))
        ranges_fix(r, node, NUM_ZERO);
    else if (reaches(run, ends, LOW) && reaches(run, ends, HIGH))
        ranges_fix(r, node, NUM_ONE);
}

void narrow_set_subject(ranges *r, const range_link *link)
{
    const range_node *n = range_node_at(r, link->owner);
    const range_end *ends = range_node_at(r, link->part)->ends;
    for (range_side s = LOW; s <= HIGH; s++) {
        const range_pair *run = outermost_run(n->set, ends, s);
        if (run && is_surely(n->ends, true))
            ranges_narrow(r, link->part, s, run->ends[s]);
        else if (run && is_surely(n->ends, false) && reaches(run, ends, s) &&
                 run->ends[!s].kind != RANGE_ENDLESS)
            ranges_narrow(r, link->part, s, beyond(run->ends[!s]));
    }
}

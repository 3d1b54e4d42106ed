/* Counting for a `distinct`: its members must be matched to values that their bounds and gaps allow
 * (Régin, 1994). Pairs alone take exponential time to see that 13 values do not fit into 12.
 */
#include "base/sort.h"
#include "theories/arith/certify.h"

/* A bound or a constant that is longer is not counted with, nor is a longer scale. */
enum { COUNTED_BITS = 44, SCALE_BITS = 16 };

/* A key with more gaps is taken to have none. */
enum { MOST_KEY_GAPS = 256 };

/* Where a variable without a bound is taken to end. No count of members comes near it, so long as
 * gaps leave most of the values on the way there. */
static const int64_t far_away = (int64_t)1 << (COUNTED_BITS + 1);

static bool is_counted(num x, uint32_t bits)
{
    return num_is_small_int(x) && num_bits(x) <= bits;
}

void arith_note_gap(arith *a, literal when, arith_var v, value_run values)
{
    arith_variable *x = arith_var_at(a, v);
    if (values.first > values.last)
        return;
    vec_push(a->pool, &a->gaps, (value_gap){values, when, v, x->newest_gap});
    x->newest_gap = a->gaps.count;
    CERTIFY(certify_gap(a, far_away));
}

void arith_note_not_equal(arith *a, literal when, arith_var v, num value)
{
    if (is_counted(value, COUNTED_BITS))
        arith_note_gap(a, when, v, (value_run){value.top, value.top});
}

void arith_note_one_of(arith *a, literal when, arith_var v, const num *values, uint32_t count)
{
    if (!is_counted(values[0], COUNTED_BITS) || !is_counted(values[count - 1], COUNTED_BITS))
        return;
    for (uint32_t i = 0; i <= count; i++)
        arith_note_gap(a, when, v,
                       (value_run){i > 0 ? values[i - 1].top + 1 : -far_away,
                                   i < count ? values[i].top - 1 : far_away});
}

/* The tightest end that a fact states. Where rules are assumptions, the facts only say that a date
 * is in the calendar, and the outermost of the undecided atoms is the better guess. */
static bool usual_end(arith *a, arith_var v, bound_side s, num *end)
{
    enum { USUAL_BITS = 16 };
    bool has_fact = false;
    uint32_t undecided = 0;
    num guess = NUM_ZERO;
    vec_each (index, &arith_var_at(a, v)->atoms) {
        const atom *t = &a->atoms.items[*index];
        num at = atom_bound(a, t, s).at;
        truth known = sat_truth(a->core, negate_if(t->literal, s == LOWER));
        if (known == TRUTH_UNKNOWN)
            guess = undecided++ == 0 ? at : (s == LOWER ? num_min : num_max)(guess, at);
        if (known == TRUTH_TRUE)
            *end = !has_fact ? at : (s == LOWER ? num_max : num_min)(*end, at);
        has_fact |= known == TRUTH_TRUE;
    }
    if (undecided > 1 && (!has_fact || num_bits(num_sub(&a->numbers, *end, guess)) > USUAL_BITS))
        *end = guess;
    return has_fact || undecided > 1;
}

bool arith_usual_values(arith *a, arith_sum sum, value_run *values)
{
    num ends[] = {sum.constant, sum.constant};
    for (const monomial *m = sum.monomials; m != sum.monomials + sum.count; m++) {
        for (bound_side s = LOWER; s <= UPPER; s++) {
            num own;
            if (!usual_end(a, m->var, side_times(s, m->coefficient), &own))
                return false;
            ends[s] = num_add_product(&a->numbers, ends[s], m->coefficient, own);
        }
    }
    *values = (value_run){ends[LOWER].top, ends[UPPER].top};
    return is_counted(ends[LOWER], COUNTED_BITS) && is_counted(ends[UPPER], COUNTED_BITS);
}

/* ---- Domains, as they were at some level of the search ---- */

const arith_bound *bound_at_level(const arith *a, arith_var v, bound_side s, uint32_t level)
{
    bound_ref end = level < a->level_starts.count ? a->level_starts.items[level] : a->bounds.count;
    bound_ref b = arith_var_at(a, v)->bounds[s];
    for (; b >= end; b = a->bounds.items[b].previous)
        a->env->budget.work++;
    return b ? &a->bounds.items[b] : NULL;
}

/* A bound on the sum of a slack's parts but `omitted`, which may be null. False if it has none. */
static bool bound_by_parts(arith *a, arith_var slack, const monomial *omitted, bound_side s,
                           uint32_t level, num *total)
{
    arith_sum sum = slack_sum(arith_var_at(a, slack));
    *total = NUM_ZERO;
    for (const monomial *m = sum.monomials; m != sum.monomials + sum.count; m++) {
        const arith_bound *b = bound_at_level(a, m->var, side_times(s, m->coefficient), level);
        if (m == omitted)
            continue;
        if (!b)
            return false;
        *total = num_add_product(&a->numbers, *total, m->coefficient, b->at);
    }
    return true;
}

void cite_at_level(arith *a, arith_var v, bound_side s, uint32_t level)
{
    explain_cite(a, (bound_ref)(bound_at_level(a, v, s, level) - a->bounds.items));
}

static void cite_parts(arith *a, arith_var slack, const monomial *omitted, bound_side s,
                       uint32_t level)
{
    arith_sum sum = slack_sum(arith_var_at(a, slack));
    for (const monomial *m = sum.monomials; m != sum.monomials + sum.count; m++)
        if (m != omitted)
            cite_at_level(a, m->var, side_times(s, m->coefficient), level);
}

static num end_of_domain(arith *a, arith_var v, bound_side s, uint32_t level, bool cites)
{
    const arith_bound *own = bound_at_level(a, v, s, level);
    num derived;
    if (arith_var_at(a, v)->is_slack && bound_by_parts(a, v, NULL, s, level, &derived) &&
        (!own || num_less(derived, own->at) == (s == UPPER))) {
        if (cites)
            cite_parts(a, v, NULL, s, level);
        return derived;
    }
    if (own && cites)
        cite_at_level(a, v, s, level);
    return own ? own->at : num_of(s == LOWER ? -far_away : far_away);
}

/* False if the domain lies too far out to be counted with. */
static bool find_hull(arith *a, arith_var v, uint32_t level, bool cites, value_run *hull)
{
    int64_t ends[2];
    for (bound_side s = LOWER; s <= UPPER; s++) {
        num end = end_of_domain(a, v, s, level, cites);
        if (is_counted(end, COUNTED_BITS))
            ends[s] = end.top;
        else if ((num_sign(end) < 0) == (s == LOWER))
            ends[s] = s == LOWER ? -far_away : far_away;
        else
            return false;
    }
    *hull = (value_run){ends[LOWER], ends[UPPER]};
    return true;
}

static int by_first_value(const void *x, const void *y, void *context)
{
    (void)context;
    int64_t p = ((const value_gap *)x)->values.first, q = ((const value_gap *)y)->values.first;
    return (p > q) - (p < q);
}

static bool is_open(arith *a, const value_gap *gap, uint32_t level)
{
    a->env->budget.work++;
    return sat_truth(a->core, gap->when) == TRUTH_TRUE &&
           sat_level_of(a->core, var_of(gap->when)) <= level;
}

/* The keys that only the gaps of the weightiest part could give, with the others within `rest`. */
static void add_gaps_of_digit(arith *a, monomial top, value_run rest, uint32_t level)
{
    int64_t period = top.coefficient.top;
    if (period < 0 || !is_counted(top.coefficient, SCALE_BITS))
        return;
    for (uint32_t at = arith_var_at(a, top.var)->newest_gap; at;
         at = a->gaps.items[at - 1].previous) {
        value_gap gap = a->gaps.items[at - 1];
        gap.values = (value_run){period * (gap.values.first - 1) + rest.last + 1,
                                 period * (gap.values.last + 1) + rest.first - 1};
        if (gap.values.first <= gap.values.last && is_open(a, &gap, level))
            vec_push(a->pool, &a->open_gaps, gap);
    }
}

/* A key such as `6 * row + column` has a gap in each row if some columns are ruled out. */
static void add_gaps_of_key(arith *a, arith_var slack, value_run hull, uint32_t level, bool cites)
{
    arena *n = &a->numbers;
    arith_sum sum = slack_sum(arith_var_at(a, slack));
    const monomial *top = sum.monomials;
    for (const monomial *m = top; m != sum.monomials + sum.count; m++)
        top = num_less(num_abs(n, top->coefficient), num_abs(n, m->coefficient)) ? m : top;
    num rest[2], period = num_abs(n, top->coefficient);
    for (bound_side s = LOWER; s <= UPPER; s++)
        if (!bound_by_parts(a, slack, top, s, level, &rest[s]) ||
            !is_counted(rest[s], COUNTED_BITS))
            return;
    int64_t filled = rest[UPPER].top - rest[LOWER].top + 1;
    bool is_cut_off = hull.first == -far_away || hull.last == far_away;
    if (is_cut_off || !is_counted(period, COUNTED_BITS) ||
        (hull.last - hull.first) / period.top > MOST_KEY_GAPS)
        return;
    int64_t start = hull.first - num_mod(n, num_of(hull.first - rest[LOWER].top), period).top;
    for (; filled < period.top && start + filled <= hull.last; start += period.top)
        vec_push(a->pool, &a->open_gaps,
                 (value_gap){{start + filled, start + period.top - 1}, LITERAL_TRUE, slack, 0});
    add_gaps_of_digit(a, *top, (value_run){rest[LOWER].top, rest[UPPER].top}, level);
    a->env->budget.work += a->open_gaps.count;
    for (bound_side s = LOWER; s <= UPPER && cites && a->open_gaps.count > 0; s++)
        cite_parts(a, slack, top, s, level);
}

/* Lists in `a->open_gaps`, in order, those that hold and reach into the hull. */
static void find_gaps(arith *a, arith_var v, value_run hull, uint32_t level, bool cites)
{
    a->open_gaps.count = 0;
    if (arith_var_at(a, v)->is_slack)
        add_gaps_of_key(a, v, hull, level, cites);
    for (uint32_t at = arith_var_at(a, v)->newest_gap; at; at = a->gaps.items[at - 1].previous) {
        value_gap gap = a->gaps.items[at - 1];
        if (is_open(a, &gap, level) && gap.values.last >= hull.first &&
            gap.values.first <= hull.last)
            vec_push(a->pool, &a->open_gaps, gap);
    }
    for (uint32_t i = 0; cites && i < a->open_gaps.count; i++)
        explain_cite_literal(a, a->open_gaps.items[i].when);
    sort_items(a->pool, a->open_gaps.items, a->open_gaps.count, sizeof(value_gap), by_first_value,
               NULL);
}

static void add_scaled_run(arith *a, const distinct_member *m, int64_t first, int64_t last)
{
    if (first > last)
        return;
    int64_t scale = m->scale.top, offset = m->offset.top;
    matching_add_run(&a->matching, offset + scale * (scale < 0 ? last : first),
                     offset + scale * (scale < 0 ? first : last));
}

/* Says whether the member could be added to the matching. */
static bool add_domain(arith *a, const distinct_member *m, uint32_t level)
{
    value_run hull = {0, 0};
    if (!is_counted(m->scale, SCALE_BITS) || !is_counted(m->offset, COUNTED_BITS) ||
        (m->var != NO_VAR && !find_hull(a, m->var, level, false, &hull)))
        return false;
    num now = distinct_member_value(a, m).real;
    int64_t stride = m->var == NO_VAR ? 1 : num_abs(&a->numbers, m->scale).top;
    matching_add_variable(&a->matching, num_is_small_int(now) ? now.top : 0, stride);
    a->open_gaps.count = 0;
    if (m->var != NO_VAR)
        find_gaps(a, m->var, hull, level, false);
    vec_each (gap, &a->open_gaps) {
        add_scaled_run(a, m, hull.first,
                       gap->values.first > hull.last ? hull.last : gap->values.first - 1);
        hull.first = gap->values.last >= hull.first ? gap->values.last + 1 : hull.first;
    }
    add_scaled_run(a, m, hull.first, hull.last);
    return true;
}

/* ---- Matching ---- */

static bool match_at_level(arith *a, const distinct_group *g, uint32_t level)
{
    matching_clear(&a->matching);
    a->matched.count = 0;
    for (uint32_t i = g->first_member; i < g->first_member + g->member_count; i++)
        if (distinct_member_counts(a, &a->members.items[i]) &&
            add_domain(a, &a->members.items[i], level))
            vec_push(a->pool, &a->matched, i);
    env_spend(a->env, 2 * (uint64_t)g->member_count);
    return matching_complete(&a->matching);
}

bool hall_match(arith *a, const distinct_group *g)
{
    return match_at_level(a, g, sat_level(a->core));
}

static void cite_domain(arith *a, const distinct_member *m, uint32_t level)
{
    value_run hull;
    distinct_cite_member(a, m);
    if (m->var != NO_VAR && find_hull(a, m->var, level, true, &hull))
        find_gaps(a, m->var, hull, level, true);
}

/* The domains of the lowest level that has no matching give the most general conflict. */
bool hall_report_conflict(arith *a, const distinct_group *g)
{
    uint32_t low = 0;
    for (uint32_t high = sat_level(a->core); low < high;) {
        uint32_t middle = (low + high) / 2;
        if (match_at_level(a, g, middle))
            low = middle + 1;
        else
            high = middle;
    }
    bool is_matched = match_at_level(a, g, low);
    assert(!is_matched);
    (void)is_matched;
    explain_cite_literal(a, g->holds);
    vec_each (variable, &a->matching.met)
        cite_domain(a, &a->members.items[a->matched.items[*variable]], low);
    a->env->counters.arith_hall_conflicts++;
    return explain_conflict(a);
}

/* A *window* on a natural number x is (x mod high) div low: some of its digits, in any base. Where
 * the ends of all the windows on x divide one another, x is a sum of digits between those ends, and
 * each window is a sum of a few of them. A rule on the digits then needs no division.
 */
#include "sampler/enumerate/inequalities.h"
#include "sampler/recoding/restatement.h"
#include "terms/build.h"
#include "terms/linear.h"

enum {
    LEAST_CUTS = 3,     /* with fewer, a lattice over the quotients draws as well */
    LEAST_PERIODS = 64, /* in the range of a number whose residue is worth a variable */
};

typedef struct {
    term term, variable;
    num low, high; /* `high` is 0 if no digits are cut off above */
} digit_window;

typedef struct {
    restatement *restatement;
    pool *pool;
    arena numbers;
    uint32_t least_cuts;
    vec(digit_window) windows;
    term_map window_of;
    vec(num) cuts;   /* of the variable at hand: 1, and then the ends of its windows, ascending */
    term_vec digits; /* one from each cut to the next */
    substitution sums;
} digit_splitter;

/* False unless the term is a quotient or remainder of a window, and a window again. */
static bool find_window(digit_splitter *d, term t, digit_window *found)
{
    const term_store *ts = d->restatement->terms;
    term_kind kind = kind_of(ts, t);
    if ((kind != TERM_INT_DIV && kind != TERM_MOD) ||
        kind_of(ts, term_arg(ts, t, 1)) != TERM_NUMBER)
        return false;
    term dividend = term_arg(ts, t, 0);
    num divisor = term_number_value(ts, term_arg(ts, t, 1));
    if (kind_of(ts, dividend) == TERM_VAR)
        *found = (digit_window){t, dividend, NUM_ONE, NUM_ZERO};
    else if (term_map_has(&d->window_of, dividend))
        *found = d->windows.items[term_map_get(&d->window_of, dividend, 0)];
    else
        return false;
    num cut = num_mul(&d->numbers, found->low, divisor);
    if (num_sign(cut) <= 0 || !num_is_zero(num_mod(&d->numbers, found->high, cut)))
        return false;
    found->term = t;
    *(kind == TERM_MOD ? &found->high : &found->low) = cut;
    return true;
}

static void find_windows(digit_splitter *d)
{
    part whole = restated_part(d->restatement);
    term_vec subterms = part_subterms(d->pool, &whole);
    digit_window found;
    d->windows.count = 0;
    term_map_clear(&d->window_of);
    vec_each (t, &subterms) {
        if (!find_window(d, *t, &found))
            continue;
        term_map_set(d->pool, &d->window_of, *t, d->windows.count);
        vec_push(d->pool, &d->windows, found);
    }
}

/* False if the cuts are few, or one does not divide the next. */
static bool find_cuts(digit_splitter *d, term variable)
{
    env_charge(d->pool->env, d->windows.count);
    d->cuts.count = 0;
    vec_push(d->pool, &d->cuts, NUM_ONE);
    vec_each (w, &d->windows) {
        if (w->variable != variable)
            continue;
        vec_push(d->pool, &d->cuts, w->low);
        vec_push(d->pool, &d->cuts, num_is_zero(w->high) ? w->low : w->high);
    }
    num *cuts = d->cuts.items;
    sort_numbers(d->pool, cuts, d->cuts.count);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < d->cuts.count; i++) {
        if (!num_is_zero(num_mod(&d->numbers, cuts[i], cuts[kept - 1])))
            return false;
        if (!num_equal(cuts[i], cuts[kept - 1]))
            cuts[kept++] = cuts[i];
    }
    d->cuts.count = kept;
    return kept > d->least_cuts;
}

static term sum_of_digits(digit_splitter *d, num low, num high)
{
    term_store *ts = d->restatement->terms;
    term_vec addends = {0};
    for (uint32_t i = 0; i < d->cuts.count; i++) {
        num cut = d->cuts.items[i];
        if (!num_less(cut, low) && (num_is_zero(high) || num_less(cut, high)))
            vec_push(d->pool, &addends,
                     term_scale(ts, num_div(&d->numbers, cut, low), d->digits.items[i]));
    }
    term sum = addends.count > 0 ? term_sum(ts, addends.items, addends.count) : term_int(ts, 0);
    vec_free(d->pool, &addends);
    return sum;
}

/* The leading digit is the first variable, since it does most to settle a bound on the whole. */
static void split_into_digits(digit_splitter *d, term variable, num greatest)
{
    restatement *r = d->restatement;
    arena *a = &d->numbers;
    vec_extend(d->pool, &d->digits, d->cuts.count);
    for (uint32_t i = d->cuts.count; i-- > 0;) {
        num most = num_int_div(a, greatest, d->cuts.items[i]);
        if (i + 1 < d->cuts.count)
            most = num_min(most,
                           num_sub(a, num_div(a, d->cuts.items[i + 1], d->cuts.items[i]), NUM_ONE));
        term digit = d->digits.items[i] = term_var(r->terms, SORT_INT, NULL);
        vec_push(r->pool, &r->variables, digit);
        vec_push(r->pool, &r->formulas, term_le(r->terms, term_int(r->terms, 0), digit));
        vec_push(r->pool, &r->formulas,
                 term_le(r->terms, digit, term_number(r->terms, SORT_INT, most)));
    }
    substitution_bind(&d->sums, variable, sum_of_digits(d, NUM_ONE, NUM_ZERO));
    vec_each (w, &d->windows)
        if (w->variable == variable)
            substitution_bind(&d->sums, w->term, sum_of_digits(d, w->low, w->high));
}

static bool split_variables(digit_splitter *d)
{
    restatement *r = d->restatement;
    bool has_split = false;
    find_windows(d);
    for (uint32_t i = 0, count = r->variables.count; i < count; i++) {
        num low, high;
        if (find_cuts(d, r->variables.items[i]) &&
            stated_bounds(r, r->variables.items[i], &low, &high) && num_sign(low) >= 0) {
            split_into_digits(d, r->variables.items[i], high);
            has_split = true;
        }
    }
    return has_split;
}

bool restate_as_digits(restatement *r)
{
    pool *p = pool_new(r->pool);
    digit_splitter d = {r, p, arena_in(p), LEAST_CUTS, .sums = substitution_in(p, r->terms)};
    find_windows(&d);
    bool has_digits = false;
    for (uint32_t i = 0; i < r->variables.count && d.windows.count >= LEAST_CUTS; i++)
        has_digits |= find_cuts(&d, r->variables.items[i]);
    if (has_digits)
        restate_with_bounds(r);
    has_digits = has_digits && split_variables(&d);
    if (has_digits) {
        restate_by(r, &d.sums);
        restate_with_bounds(r);
    }
    pool_free(p);
    return has_digits;
}

/* ---- Residues ---- */

static bool has_many_periods(digit_splitter *d, term leaf, num modulus)
{
    num low, high;
    return kind_of(d->restatement->terms, leaf) == TERM_VAR &&
           stated_bounds(d->restatement, leaf, &low, &high) && num_sign(low) >= 0 &&
           num_less(num_mul(&d->numbers, modulus, num_of(LEAST_PERIODS)),
                    num_sub(&d->numbers, high, low));
}

/* The same remainder, with small factors and with windows on the wide variables. */
static term reduced_remainder(digit_splitter *d, linear *sum, term remainder, bool *has_wide)
{
    term_store *ts = d->restatement->terms;
    term divisor = term_arg(ts, remainder, 1);
    num modulus = term_number_value(ts, divisor);
    linear_read(sum, term_arg(ts, remainder, 0), NO_TERM);
    term dividend = term_number(ts, SORT_INT, num_mod(&d->numbers, sum->constant, modulus));
    vec_each (addend, &sum->parts) {
        term leaf = addend->leaf;
        if (has_many_periods(d, leaf, modulus)) {
            leaf = term_divide(ts, TERM_MOD, leaf, divisor);
            *has_wide = true;
        }
        num factor = num_mod(&d->numbers, addend->coefficient, modulus);
        dividend = term_add(ts, dividend, term_scale(ts, factor, leaf));
    }
    return term_divide(ts, TERM_MOD, dividend, divisor);
}

bool restate_as_residues(restatement *r)
{
    term_store *ts = r->terms;
    pool *p = pool_new(r->pool);
    digit_splitter d = {r, p, arena_in(p), 1, .sums = substitution_in(p, ts)};
    part whole = restated_part(r);
    term_vec subterms = part_subterms(p, &whole);
    linear sum = linear_in(p, ts);
    bool has_wide = false;
    vec_each (t, &subterms)
        if (kind_of(ts, *t) == TERM_MOD && kind_of(ts, term_arg(ts, *t, 1)) == TERM_NUMBER &&
            num_sign(term_number_value(ts, term_arg(ts, *t, 1))) > 0)
            substitution_bind(&d.sums, *t, reduced_remainder(&d, &sum, *t, &has_wide));
    if (has_wide)
        restate_by(r, &d.sums);
    substitution_clear(&d.sums);
    has_wide = has_wide && split_variables(&d);
    if (has_wide)
        restate_by(r, &d.sums);
    pool_free(p);
    return has_wide;
}

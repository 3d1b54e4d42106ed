/* Integer reasoning on the lattice of solutions of the equalities: conflicts and tighter bounds
 * (Griggio, 2012), the unit cube test (Bromberger and Weidenbach, 2016), and cuts from proofs
 * (Dillig, Dillig and Aiken, 2009). These end problems on which branching alone runs for ever.
 */
#include "base/sort.h"
#include "theories/arith/hermite.h"

/* The last value within the bound that a discrete row can take. */
static num last_value(arena *n, const row_values *values, const arith_bound *b)
{
    delta_num periods =
        delta_div(n, delta_sub(n, bound_value(b), delta_of(values->offset)), values->period);
    num whole = b->side == UPPER ? delta_floor(n, periods) : delta_ceil(n, periods);
    return num_add_product(n, values->offset, whole, values->period);
}

/* False after a conflict. Originals go first, as pinning them changes nothing else. */
static bool pin_equalities(hermite *h, bool slacks)
{
    arith *a = h->arith;
    vec_each (v, &h->members) {
        if (arith_var_at(a, *v)->is_slack != slacks || !is_fixed_var(a, *v) || env_spend(a->env, 1))
            continue;
        arith_var p = hermite_pin(h, *v);
        if (p == NO_VAR || !arith_var_at(a, p)->is_integer || delta_is_int(h->parameters[p].value))
            continue;
        h->parameters[p].pinned_by = NO_VAR;
        hermite_cite(h, *v, hermite_values_of(h, *v).period);
        explain_cite_fixed(a, *v);
        return explain_conflict(a);
    }
    return true;
}

/* Adds a lemma if the variable is beyond the last value that it can take on one side. */
static bool tighten(hermite *h, arith_var v)
{
    arith *a = h->arith;
    row_values values = hermite_values_of(h, v);
    if (!values.is_discrete || num_is_zero(values.period))
        return false;
    for (bound_side s = LOWER; s <= UPPER; s++) {
        const arith_bound *b = bound_of(a, v, s);
        if (!b)
            continue;
        arith_bound tighter = {.at = last_value(&h->numbers, &values, b), .side = s};
        if (excess_over(&tighter, simplex_value(a, v)) <= 0)
            continue;
        hermite_cite(h, v, values.period);
        explain_cite(a, arith_var_at(a, v)->bounds[s]);
        explain_lemma(a, negate_if(atoms_literal(a, v, tighter.at, s == LOWER), s == LOWER));
        a->env->counters.arith_tightenings++;
        return true;
    }
    return false;
}

static bool tighten_all(hermite *h)
{
    bool any = false;
    vec_each (v, &h->members)
        if (has_bounds(arith_var_at(h->arith, *v)) && !is_fixed_var(h->arith, *v))
            any |= tighten(h, *v);
    return any;
}

/* Moves the variable's bounds in by as much as rounding the parameters can move it out. A discrete
 * row may overshoot by half a period, since it cannot end up between two of its values. */
static bool shrink(hermite *h, arith_var v)
{
    arith *a = h->arith;
    arena *n = &h->numbers;
    row_values values = hermite_values_of(h, v);
    if (num_is_zero(values.swing))
        return true;
    num spare = values.is_discrete ? values.period : NUM_ZERO;
    num margin = num_div(n, num_sub(n, values.swing, spare), num_of(2));
    for (bound_side s = LOWER; s <= UPPER; s++) {
        const arith_bound *b = bound_of(a, v, s);
        if (!b)
            continue;
        num at = values.is_discrete ? last_value(n, &values, b) : b->at;
        at = s == UPPER ? num_sub(n, at, margin) : num_add(n, at, margin);
        if (!bound_try(a, v, s, num_copy(&a->numbers, at), b->is_strict && !values.is_discrete))
            return false;
    }
    return true;
}

/* Rounds the current values, and keeps the result if it is a solution. */
static bool try_rounding(hermite *h)
{
    hermite_read_values(h);
    hermite_round(h);
    return integers_keep_if_solved(h->arith);
}

static bool find_cube(hermite *h)
{
    arith *a = h->arith;
    bound_ref before = a->bounds.count;
    bool fits = true;
    for (uint32_t i = 0; i < h->members.count && fits; i++)
        if (has_bounds(arith_var_at(a, h->members.items[i])))
            fits = shrink(h, h->members.items[i]);
    fits = fits && simplex_check(a) == SIMPLEX_FEASIBLE;
    bound_undo(a, before);
    if (!fits) {
        simplex_revert(a);
        return false;
    }
    return try_rounding(h);
}

/* The order in which rows are pinned in search of a proof. */
typedef enum { RANK_BOXED, RANK_STATED, RANK_LEARNED, RANK_UNUSED } row_rank;

typedef struct {
    arith_var var;
    row_rank rank;
    uint32_t width_bits;
} ranked_row;

/* Goes by the encoder's atoms alone, so that branches do not change the directions to branch in. */
static ranked_row rank_row(arith *a, arith_var v, bool with_boxes)
{
    const atom *stated[2];
    atoms_find_stated(a, v, stated);
    if (with_boxes && stated[LOWER] && stated[UPPER])
        return (ranked_row){v, RANK_BOXED,
                            num_bits(num_sub(&a->numbers, stated[UPPER]->at, stated[LOWER]->at))};
    if (simplex_has_room(a, v, LOWER) && simplex_has_room(a, v, UPPER))
        return (ranked_row){v, RANK_UNUSED, 0};
    return (ranked_row){v, stated[LOWER] || stated[UPPER] ? RANK_STATED : RANK_LEARNED, 0};
}

static int by_rank(const void *x, const void *y, void *context)
{
    (void)context;
    const ranked_row *r = x;
    const ranked_row *s = y;
    if (r->rank != s->rank)
        return r->rank < s->rank ? -1 : 1;
    return (r->width_bits > s->width_bits) - (r->width_bits < s->width_bits);
}

static bool is_fractional_parameter(const hermite *h, arith_var p)
{
    const arith_variable *x = arith_var_at(h->arith, p);
    return x->is_integer && !x->is_slack && !delta_is_int(h->parameters[p].value);
}

/* A fractional parameter that the tight rows pin proves that their face has no integer point. One
 * that rows with two bounds pin is better still: it has finitely many values to branch on. */
static arith_var find_proof(hermite *h, bool with_boxes, bool *is_boxed)
{
    arith *a = h->arith;
    vec(ranked_row) rows = {0};
    vec_each (v, &h->members)
        if (has_bounds(arith_var_at(a, *v)) && !is_fixed_var(a, *v))
            vec_push(h->pool, &rows, rank_row(a, *v, with_boxes));
    sort_items(h->pool, rows.items, rows.count, sizeof(ranked_row), by_rank, NULL);
    vec_each (row, &rows) {
        if (row->rank == RANK_UNUSED || env_spend(a->env, 1))
            break;
        arith_var p = hermite_pin(h, row->var);
        if (p == NO_VAR || !arith_var_at(a, p)->is_integer)
            continue;
        hermite_reduce(h, p);
        *is_boxed = row->rank == RANK_BOXED;
        if (is_fractional_parameter(h, p))
            return p;
    }
    *is_boxed = false;
    vec_each (p, &h->members)
        if (is_fractional_parameter(h, *p))
            return *p;
    return NO_VAR;
}

static bool branch_on_proof(hermite *h)
{
    /* One proof in this many uses only tight rows, in case branching on boxed ones goes nowhere. */
    enum { TIGHT_ONLY_PERIOD = 4 };
    arith *a = h->arith;
    bool is_boxed = false;
    arith_var p = find_proof(h, ++a->proof_count % TIGHT_ONLY_PERIOD != 0, &is_boxed);
    if (p == NO_VAR)
        return false;
    arith_sum sum = hermite_sum_of(h, p);
    if (!is_boxed && !cuts_are_small(a, sum))
        return false;
    integers_branch(a, sum);
    a->env->counters.arith_proof_cuts++;
    return true;
}

static integer_progress use_lattice(hermite *h, bool with_cube, bool with_proof)
{
    if (!pin_equalities(h, false) || !pin_equalities(h, true))
        return INTEGERS_REFINED;
    if (limits_reached(h->arith->env))
        return INTEGERS_STUCK;
    if (try_rounding(h) || (with_cube && find_cube(h))) {
        h->arith->env->counters.arith_roundings++;
        return INTEGERS_SOLVED;
    }
    hermite_read_values(h);
    bool refined = tighten_all(h);
    refined |= with_proof && branch_on_proof(h);
    return refined ? INTEGERS_REFINED : INTEGERS_STUCK;
}

integer_progress equalities_solve(arith *a, bool with_cube, bool with_proof)
{
    hermite *h = hermite_new(a);
    integer_progress progress = use_lattice(h, with_cube, with_proof);
    pool_free(h->pool);
    return progress;
}

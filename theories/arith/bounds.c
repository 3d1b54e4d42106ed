/* The trail of bounds, and what follows from them by the definitions of the slacks.
 *
 * Definitions are short and never change, unlike the rows of the tableau. So they are cheap to
 * visit, and a derived bound need only remember which one it came from.
 */
#include "theories/arith/certify.h"

/* An explanation follows derivations back to their start, so long chains of them cost too much. */
enum { MAX_DERIVATION_DEPTH = 100 };

bool bound_is_news(const arith *a, const arith_bound *b)
{
    const arith_bound *old = bound_of(a, b->var, b->side);
    if (!old)
        return true;
    int order = num_compare(b->at, old->at);
    return order ? (order < 0) == (b->side == UPPER) : b->is_strict > old->is_strict;
}

/* Whether it leaves its variable no value. */
static bool bound_crosses(const arith *a, const arith_bound *b)
{
    const arith_bound *other = bound_of(a, b->var, opposite_side(b->side));
    if (!other)
        return false;
    int order = num_compare(b->at, other->at);
    return order ? (order < 0) == (b->side == UPPER) : b->is_strict || other->is_strict;
}

bound_ref bound_push(arith *a, arith_bound b)
{
    bound_ref *current = &arith_var_at(a, b.var)->bounds[b.side];
    bound_ref added = a->bounds.count;
    b.previous = *current;
    vec_push(a->pool, &a->bounds, b);
    if (b.kind != BOUND_WITNESS && b.kind != BOUND_PATH)
        *current = added;
    CERTIFY(certify_bound(a));
    return added;
}

bool bound_try(arith *a, arith_var v, bound_side s, num at, bool is_strict)
{
    arith_bound b = {.at = at, .var = v, .side = s, .kind = BOUND_TRIAL, .is_strict = is_strict};
    if (bound_crosses(a, &b))
        return false;
    if (bound_is_news(a, &b))
        bound_push(a, b);
    return true;
}

void bound_undo(arith *a, bound_ref first_removed)
{
    while (a->bounds.count > first_removed) {
        const arith_bound *b = &vec_pop(&a->bounds);
        arith_var_at(a, b->var)->bounds[b->side] = b->previous;
    }
    if (a->closure)
        difference_undo(a, first_removed);
    if (a->checked > first_removed)
        a->checked = first_removed;
    if (a->propagated > first_removed)
        a->propagated = first_removed;
}

static bool report_crossing(arith *a, arith_bound b)
{
    explain_cite(a, arith_var_at(a, b.var)->bounds[opposite_side(b.side)]);
    explain_cite(a, bound_push(a, b));
    return explain_conflict(a);
}

/* Each atom is the reason for its neighbour, so that learned clauses get the weakest that will do.
 */
static void imply_weaker_atoms(arith *a, const atom *t, literal l)
{
    const arith_variable *x = arith_var_at(a, t->var);
    bool is_false = is_negated(l);
    uint32_t step = is_false ? UINT32_MAX : 1;
    for (uint32_t rank = t->rank + step; rank < x->atoms.count; rank += step) {
        literal next = negate_if(a->atoms.items[x->atoms.items[rank]].literal, is_false);
        if (sat_truth(a->core, next) != TRUTH_UNKNOWN)
            break;
        sat_imply(a->core, a->id, next, hint_of_literal(l));
        l = next;
    }
}

bool bound_assign(arith *a, literal l, uint32_t atom_index)
{
    if (a->unsorted.count)
        atoms_sort(a);
    const atom *t = &a->atoms.items[atom_index];
    arith_bound b = atom_bound(a, t, is_negated(l) ? LOWER : UPPER);
    if (bound_is_news(a, &b)) {
        if (bound_crosses(a, &b))
            return report_crossing(a, b);
        bound_push(a, b);
    }
    imply_weaker_atoms(a, t, l);
    return true;
}

bool bound_imply(arith *a, const atom *t, bound_ref b)
{
    if (!t || sat_truth(a->core, t->literal) != TRUTH_UNKNOWN)
        return false;
    literal l = a->bounds.items[b].side == UPPER ? t->literal : negate(t->literal);
    sat_imply(a->core, a->id, l, hint_of_bound(b));
    a->env->counters.arith_implied++;
    return true;
}

static bool has_long_history(const arith *a, const arith_bound *b)
{
    int32_t room = a->env->options.arith_bound_history;
    bound_ref at = arith_var_at(a, b->var)->bounds[b->side];
    for (; at != NO_BOUND && room > 0; at = a->bounds.items[at].previous)
        room--;
    return room == 0;
}

/* Whether a derived bound is to stay and imply others. Around a cycle of definitions, bounds can
 * creep for ever: within a round of propagation, or by a step after each branch. */
static bool is_worth_keeping(arith *a, const arith_bound *b)
{
    arith_variable *x = arith_var_at(a, b->var);
    if (b->depth > MAX_DERIVATION_DEPTH || x->is_slack ||
        !(x->is_integer || num_is_small_int(b->at)) || has_long_history(a, b))
        return false;
    if (x->derived_in != a->round) {
        x->derived_in = a->round;
        x->derived_count = 0;
    }
    return x->derived_count++ < (uint32_t)a->env->options.arith_derived_bounds;
}

static bool derive(arith *a, arith_bound b, bool *implied_any)
{
    if (arith_var_at(a, b.var)->is_integer && (b.is_strict || !num_is_small_int(b.at))) {
        delta_num exact = bound_value(&b);
        b.at = b.side == UPPER ? delta_floor(&a->numbers, exact) : delta_ceil(&a->numbers, exact);
        b.is_strict = false;
    }
    if (!bound_is_news(a, &b))
        return true;
    if (bound_crosses(a, &b))
        return report_crossing(a, b);

    const atom *t = atoms_implied_by(a, &b);
    bool implies = t && sat_truth(a->core, t->literal) == TRUTH_UNKNOWN;
    bool atom_says_all = false;
    if (implies) {
        arith_bound stated = atom_bound(a, t, b.side);
        atom_says_all = num_equal(stated.at, b.at) && stated.is_strict == b.is_strict;
    }
    if (atom_says_all || !is_worth_keeping(a, &b))
        b.kind = BOUND_WITNESS;
    if (implies || b.kind == BOUND_DERIVED)
        *implied_any |= bound_imply(a, t, bound_push(a, b));
    a->propagation_finds += implies;
    return true;
}

/* The sum of a definition's terms when each is as far to one side as its bound allows. */
typedef struct {
    num total;
    uint32_t strict_count, depth;
    const monomial *open; /* the one term that has no such bound, and is left out */
} row_extreme;

/* False if two terms are open. */
static bool find_extreme(arith *a, const monomial_vec *terms, bound_side s, row_extreme *e)
{
    *e = (row_extreme){0};
    for (const monomial *m = terms->items + terms->count; m-- != terms->items;) {
        const arith_bound *b = bound_of(a, m->var, side_times(s, m->coefficient));
        if (b) {
            e->total = num_add_product(&a->numbers, e->total, m->coefficient, b->at);
            e->strict_count += b->is_strict;
            e->depth = b->depth > e->depth ? b->depth : e->depth;
        } else if (e->open) {
            return false;
        } else {
            e->open = m;
        }
    }
    return true;
}

/* The terms sum to zero, so with the others at side `s`, each is limited on the opposite side. */
static bool visit_row(arith *a, arith_var slack, bound_side s, bool *implied_any)
{
    arena *n = &a->numbers;
    const monomial_vec *terms = &arith_var_at(a, slack)->terms;
    row_extreme e;
    if (!find_extreme(a, terms, s, &e))
        return true;
    const monomial *end = e.open ? e.open + 1 : terms->items + terms->count;
    for (const monomial *m = e.open ? e.open : terms->items; m != end; m++) {
        bound_side used = side_times(s, m->coefficient);
        arith_bound b = {
            .var = m->var, .reason = slack, .side = opposite_side(used), .kind = BOUND_DERIVED};
        b.depth = a->level_starts.count > 0 ? e.depth + 1 : 0;
        num others = e.total;
        b.is_strict = e.strict_count > 0;
        if (!e.open) {
            const arith_bound *own = bound_of(a, m->var, used);
            others = num_sub(n, others, num_mul(n, m->coefficient, own->at));
            b.is_strict = e.strict_count > own->is_strict;
            const arith_bound *old = bound_of(a, m->var, b.side);
            int gap = old ? num_sign(num_add_product(n, others, m->coefficient, old->at)) : 0;
            if (old && (gap ? (gap < 0) == (s == LOWER) : !b.is_strict))
                continue;
        }
        b.at = num_neg(n, divided_by(n, others, m->coefficient));
        if (!derive(a, b, implied_any))
            return false;
    }
    return true;
}

static inline void queue_row(arith *a, arith_var slack, bound_side s)
{
    arith_variable *x = arith_var_at(a, slack);
    if (x->is_queued[s] || x->terms.count > (uint32_t)a->env->options.arith_propagate_length)
        return;
    x->is_queued[s] = true;
    vec_push(a->pool, &a->rows_to_visit, slack << 1 | s);
}

static void queue_rows_of_new_bounds(arith *a)
{
    for (; a->propagated < a->bounds.count; a->propagated++) {
        const arith_bound *b = &a->bounds.items[a->propagated];
        const arith_variable *x = arith_var_at(a, b->var);
        if (x->bounds[b->side] != a->propagated)
            continue;
        if (x->is_slack) {
            queue_row(a, b->var, opposite_side(b->side));
            continue;
        }
        vec_each (m, &x->terms)
            if (b->kind == BOUND_ASSERTED || m->var != b->reason)
                queue_row(a, m->var, side_times(b->side, m->coefficient));
    }
}

/* Propagation only saves search, so its work is limited: to a share of all work, and to what it has
 * earned, which is a start, a bonus for each atom that it implied, and a small idle share. */
static bool is_over_budget(const arith *a)
{
    enum { FREE_TICKS = 100000, TICKS_PER_FIND = 500, IDLE_PERCENT = 1 };
    uint64_t total = a->env->budget.work - a->first_work + FREE_TICKS;
    uint64_t earned =
        FREE_TICKS + TICKS_PER_FIND * a->propagation_finds + total / 100 * IDLE_PERCENT;
    return a->propagation_work > earned ||
           a->propagation_work > total / 100 * (uint64_t)a->env->options.arith_propagate_share;
}

bool bound_propagate(arith *a, bool *implied_any)
{
    bool consistent = true;
    uint64_t work = 0;
    if (is_over_budget(a)) {
        a->propagated = a->bounds.count;
        return true;
    }
    a->round++;
    queue_rows_of_new_bounds(a);
    for (uint32_t i = 0; i < a->rows_to_visit.count; i++) {
        arith_var slack = a->rows_to_visit.items[i] >> 1;
        bound_side s = a->rows_to_visit.items[i] & 1;
        arith_var_at(a, slack)->is_queued[s] = false;
        if (!consistent)
            continue;
        work += arith_var_at(a, slack)->terms.count;
        consistent = visit_row(a, slack, s, implied_any);
        if (consistent)
            queue_rows_of_new_bounds(a);
    }
    a->rows_to_visit.count = 0;
    a->propagation_work += work;
    env_spend(a->env, work);
    return consistent;
}

/* ---- Reading bounds ---- */

static bool add_up_bounds(arith *a, arith_sum sum, bound_side s, num *total)
{
    *total = sum.constant;
    for (const monomial *m = sum.monomials; m != sum.monomials + sum.count; m++) {
        const arith_bound *b = bound_of(a, m->var, side_times(s, m->coefficient));
        if (!b)
            return false;
        *total = num_add_product(&a->numbers, *total, m->coefficient, b->at);
    }
    return true;
}

bool arith_end_of(arith *a, arith_sum sum, bool upper, num *end)
{
    bound_side s = upper ? UPPER : LOWER;
    bool by_parts = add_up_bounds(a, sum, s, end);
    if (sum.count < 2)
        return by_parts;
    monomial whole = atoms_normalize(a, sum);
    num own;
    if (!add_up_bounds(a, (arith_sum){&whole, 1, sum.constant}, s, &own))
        return by_parts;
    *end = by_parts ? (upper ? num_min : num_max)(*end, own) : own;
    return true;
}

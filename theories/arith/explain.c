/* From bounds back to the literals behind them.
 *
 * Every step is a Farkas combination: terms that always sum to zero, and bounds under which they
 * cannot. Where the bounds overshoot, older and weaker ones are cited.
 */
#include "theories/arith/certify.h"

static bool is_root_fact(const arith *a, bound_ref b)
{
    return a->level_starts.count == 0 || b < a->level_starts.items[0];
}

void explain_cite(arith *a, bound_ref b)
{
    if (is_root_fact(a, b) || a->bounds.items[b].is_cited)
        return;
    a->bounds.items[b].is_cited = true;
    vec_push(a->pool, &a->cited, b);
}

void explain_cite_fixed(arith *a, arith_var v)
{
    assert(is_fixed_var(a, v));
    explain_cite(a, arith_var_at(a, v)->bounds[LOWER]);
    explain_cite(a, arith_var_at(a, v)->bounds[UPPER]);
    CERTIFY(checker_hint_equation(a->checker, v));
}

void explain_cite_literal(arith *a, literal l)
{
    if (sat_level_of(a->core, var_of(l)) > 0)
        vec_push(a->pool, &a->cited_literals, l);
}

/* The bounds before `before` push the terms beyond zero, if each is at side `s`. */
typedef struct {
    const monomial_vec *terms;
    bound_side s;
    bound_ref before;
    const arith_bound *assumed; /* or null; used for its variable, and not cited */
} refutation;

static bound_ref bound_used(const arith *a, const refutation *r, const monomial *m)
{
    bound_ref b = arith_var_at(a, m->var)->bounds[side_times(r->s, m->coefficient)];
    for (; b >= r->before; b = a->bounds.items[b].previous)
        a->env->budget.work++;
    assert(b != NO_BOUND);
    return b;
}

static bool is_assumed(const refutation *r, const monomial *m)
{
    return r->assumed && r->assumed->var == m->var;
}

/* How far beyond zero. */
static num surplus_of(arith *a, const refutation *r)
{
    num total = NUM_ZERO;
    vec_each (m, r->terms) {
        const arith_bound *b =
            is_assumed(r, m) ? r->assumed : &a->bounds.items[bound_used(a, r, m)];
        total = num_add_product(&a->numbers, total, m->coefficient, b->at);
    }
    return r->s == LOWER ? total : num_neg(&a->numbers, total);
}

static void cite_refutation(arith *a, const refutation *r)
{
    arena *n = &a->numbers;
    num surplus = surplus_of(a, r);
    bool weaken = a->env->options.arith_weaken && !num_is_zero(surplus);
    vec_each (m, r->terms) {
        if (is_assumed(r, m))
            continue;
        bound_ref used = bound_used(a, r, m);
        while (weaken && !is_root_fact(a, used)) {
            const arith_bound *b = &a->bounds.items[used];
            if (b->is_cited || b->previous == NO_BOUND)
                break;
            num gap = num_sub(n, b->at, a->bounds.items[b->previous].at);
            num left = num_sub(n, surplus, num_abs(n, num_mul(n, m->coefficient, gap)));
            if (num_sign(left) <= 0)
                break;
            surplus = left;
            used = b->previous;
        }
        explain_cite(a, used);
    }
    CERTIFY(certify_row(a, r->terms, r->assumed ? r->assumed->var : NO_VAR, r->before));
    env_spend(a->env, r->terms->count);
}

void explain_cite_row(arith *a, const monomial_vec *terms)
{
    cite_refutation(a, &(refutation){.terms = terms, .s = LOWER, .before = a->bounds.count});
}

static arith_bound negation_of(arith *a, arith_bound b)
{
    if (arith_var_at(a, b.var)->is_integer)
        b.at = num_add(&a->numbers, b.at, b.side == UPPER ? NUM_ONE : NUM_MINUS_ONE);
    else
        b.is_strict = !b.is_strict;
    b.side = opposite_side(b.side);
    return b;
}

/* Cites what a derived bound rests on, as far as it is needed to rule out `denied`. */
static void cite_antecedents(arith *a, bound_ref derived, arith_bound denied)
{
    const monomial_vec *terms = &arith_var_at(a, a->bounds.items[derived].reason)->terms;
    const monomial *own = terms->items;
    while (own->var != denied.var)
        own++;
    bound_side s = side_times(denied.side, own->coefficient);
    cite_refutation(a, &(refutation){terms, s, derived, &denied});
}

static void explain_collect(arith *a)
{
    a->reasons.count = 0;
    while (a->cited_literals.count > 0)
        vec_push(a->pool, &a->reasons, vec_pop(&a->cited_literals));
    for (uint32_t i = 0; i < a->cited.count; i++) {
        bound_ref cited = a->cited.items[i];
        const arith_bound *b = &a->bounds.items[cited];
        assert(b->kind != BOUND_TRIAL);
        if (b->kind == BOUND_ASSERTED)
            vec_push(a->pool, &a->reasons, (literal){b->reason});
        else if (b->kind == BOUND_PATH)
            difference_cite(a, b);
        else
            cite_antecedents(a, cited, negation_of(a, *b));
    }
    vec_each (cited, &a->cited)
        a->bounds.items[*cited].is_cited = false;
    a->cited.count = 0;
}

bool explain_conflict(arith *a)
{
    explain_collect(a);
    a->env->counters.arith_conflicts++;
    difference_consider(a);
    return sat_conflict(a->core, a->reasons.items, a->reasons.count);
}

void explain_lemma(arith *a, literal conclusion)
{
    explain_collect(a);
    vec_each (l, &a->reasons)
        *l = negate(*l);
    vec_push(a->pool, &a->reasons, conclusion);
    sat_add_lemma(a->core, a->id, a->reasons.items, a->reasons.count);
}

void explain_literal(arith *a, literal l, uint32_t hint, literal_vec *reasons)
{
    if (hint & 1) {
        vec_push(sat_pool(a->core), reasons, (literal){hint >> 1});
        return;
    }
    bound_ref cause = hint >> 1;
    const arith_bound *b = &a->bounds.items[cause];
    const atom *t = atoms_implied_by(a, b);
    if ((b->kind == BOUND_DERIVED || b->kind == BOUND_WITNESS) && var_of(t->literal) == var_of(l))
        cite_antecedents(a, cause, atom_bound(a, t, opposite_side(b->side)));
    else
        explain_cite(a, cause);
    explain_collect(a);
    vec_append(sat_pool(a->core), reasons, a->reasons.items, a->reasons.count);
}

/* The invariants of the tableau and the values, for an assertion at each solution. */
#include "theories/arith/internal.h"

#ifndef NDEBUG

/* Whether the terms sum to zero by the definitions of the slacks alone. Once a variable has been
 * dropped, that is only checked at the current values. */
static bool audit_identity(arith *a, const monomial_vec *terms)
{
    combination *rest = &a->rates;
    combination_start(rest);
    vec_each (m, terms)
        atoms_add_in_originals(a, rest, m->coefficient, m->var);
    combination_finish(rest);
    if (a->dropped_under == NO_BOUND)
        return rest->terms.count == 0;
    /* What is left is a sum of dropped variables, and those are 0. */
    arith_sum left = {rest->terms.items, rest->terms.count, NUM_ZERO};
    return delta_sign(simplex_evaluate(a, left)) == 0;
}

static bool audit_row(arith *a, arith_var basic)
{
    const sparse_row *row = &a->tableau.rows.items[basic];
    monomial_vec terms = {0};
    bool holds = num_sign(row->denominator) > 0;
    vec_each (e, &row->entries) {
        column_entry at = a->tableau.columns.items[e->var].items[e->mirror];
        holds &= at.row == basic && &row->entries.items[at.mirror] == e;
        holds &= !arith_var_at(a, e->var)->is_basic && !num_is_zero(e->coefficient);
        vec_push(a->pool, &terms, (monomial){e->coefficient, e->var});
    }
    vec_push(a->pool, &terms, (monomial){num_neg(&a->numbers, row->denominator), basic});
    holds &= audit_identity(a, &terms);
    vec_free(a->pool, &terms);
    return holds;
}

static bool audit_variable(arith *a, arith_var v)
{
    const arith_variable *x = arith_var_at(a, v);
    delta_num value = x->is_slack ? simplex_evaluate(a, slack_sum(x)) : x->value;
    bool holds = x->is_stale || delta_compare(value, x->value) == 0;
    holds &= simplex_allows(a, v, value) && (!x->is_integer || delta_is_int(value));
    for (uint32_t rank = 0; rank < x->atoms.count; rank++) {
        const atom *t = &a->atoms.items[x->atoms.items[rank]];
        holds &= t->rank == rank && t->var == v;
        truth assigned = sat_truth(a->core, t->literal);
        arith_bound stated = atom_bound(a, t, assigned == TRUTH_TRUE ? UPPER : LOWER);
        holds &= assigned == TRUTH_UNKNOWN || excess_over(&stated, value) <= 0;
    }
    return holds && (x->is_slack || !x->is_basic || audit_row(a, v));
}

bool audit_state(arith *a)
{
    uint64_t work = a->env->budget.work;
    bool holds = a->checked == a->bounds.count && a->saved.count == 0;
    for (arith_var v = 0; v < a->vars.count; v++)
        holds &= audit_variable(a, v);
    a->env->budget.work = work;
    return holds;
}

#endif

/* The values and the basis, and the moves and pivots that change them. */
#include "theories/arith/certify.h"
#include "theories/arith/traced.h"

delta_num simplex_evaluate(arith *a, arith_sum sum)
{
    delta_num total = delta_of(sum.constant);
    for (const monomial *m = sum.monomials; m != sum.monomials + sum.count; m++)
        total =
            delta_add_product(&a->numbers, total, m->coefficient, arith_var_at(a, m->var)->value);
    a->env->budget.work += sum.count;
    if (num_is_big(total.real)) /* one pivot can then take too long to wait for its end */
        env_charge(a->env, 0);
    return total;
}

static void save_value(arith *a, arith_var v)
{
    arith_variable *x = arith_var_at(a, v);
    if (!x->is_saved)
        vec_push(a->pool, &a->saved, (saved_value){v, x->value});
    x->is_saved = true;
}

static void overwrite(arith *a, arith_variable *x, delta_num value)
{
    x->value = value;
    vec_each (m, &x->terms)
        arith_var_at(a, m->var)->is_stale = true;
}

void simplex_set(arith *a, arith_var v, delta_num value)
{
    save_value(a, v);
    overwrite(a, arith_var_at(a, v), value);
}

/* Within a move, the changes to the originals cancel in every other non-basic slack. */
static void shift_original(arith *a, arith_var v, num rate, delta_num step)
{
    arith_variable *x = arith_var_at(a, v);
    save_value(a, v);
    delta_num change = delta_add_product(&a->numbers, (delta_num){0}, rate, step);
    x->value = delta_add_product(&a->numbers, x->value, NUM_ONE, change);
    bound_side direction = delta_sign(change) > 0 ? UPPER : LOWER;
    /* Fractions are left to be summed once, when all the originals have moved. */
    bool is_cheap = num_is_small_int(change.real) && num_is_small_int(change.delta);
    vec_each (m, &x->terms) {
        arith_variable *slack = arith_var_at(a, m->var);
        if (!slack->is_basic)
            continue;
        if (is_cheap && !slack->is_stale && has_bounds(slack))
            slack->value = delta_add_product(&a->numbers, slack->value, m->coefficient, change);
        else
            slack->is_stale = true;
        if (slack->bounds[side_times(direction, m->coefficient)])
            simplex_suspect(a, m->var);
    }
    a->env->budget.work += x->terms.count;
}

void simplex_move(arith *a, arith_var v, delta_num step)
{
    arith_variable *x = arith_var_at(a, v);
    if (x->is_slack)
        x->value = delta_add_product(&a->numbers, simplex_value(a, v), NUM_ONE, step);
    else
        shift_original(a, v, NUM_ONE, step);
    sparse_column column = sparse_column_of(&a->tableau, v);
    vec_each (at, &column) {
        num rate = divided_by(&a->numbers, sparse_coefficient(&a->tableau, *at),
                              a->tableau.rows.items[at->row].denominator);
        shift_original(a, at->row, rate, step);
        simplex_suspect(a, at->row);
    }
}

static void end_trial(arith *a)
{
    vec_each (s, &a->saved)
        arith_var_at(a, s->var)->is_saved = false;
    vec_each (v, &a->suspects)
        arith_var_at(a, *v)->is_suspect = false;
    a->saved.count = a->suspects.count = 0;
    if (!heap_is_empty(&a->violated))
        heap_clear(&a->violated);
}

void simplex_commit(arith *a)
{
    a->checked = a->bounds.count;
    end_trial(a);
}

void simplex_revert(arith *a)
{
    /* A dropped variable cannot move, so values from before it was 0 are of no use. */
    if (a->checked <= a->dropped_under)
        a->checked = 1;
    else
        vec_each (s, &a->saved)
            overwrite(a, arith_var_at(a, s->var), s->value);
    end_trial(a);
}

void simplex_expand(arith *a, arith_sum sum)
{
    arena *n = &a->numbers;
    const sparse_row *rows = a->tableau.rows.items;
    const monomial *end = sum.monomials + sum.count;
    num common = NUM_ONE;
    for (const monomial *m = sum.monomials; m != end; m++)
        if (arith_var_at(a, m->var)->is_basic && !num_equal(rows[m->var].denominator, common))
            common = num_lcm(n, common, rows[m->var].denominator);

    combination_start(&a->row);
    for (const monomial *m = sum.monomials; m != end; m++) {
        if (!arith_var_at(a, m->var)->is_basic) {
            if (!arith_var_at(a, m->var)->is_dropped)
                combination_add(&a->row, num_mul(n, m->coefficient, common), m->var);
            continue;
        }
        num factor = num_mul(n, m->coefficient, divided_by(n, common, rows[m->var].denominator));
        vec_each (e, &rows[m->var].entries)
            combination_add(&a->row, num_mul(n, factor, e->coefficient), e->var);
        a->env->budget.work += rows[m->var].entries.count;
    }
    combination_finish(&a->row);
    a->row.denominator = common;
    if (!num_is_one(common))
        combination_reduce(&a->row);
}

void simplex_expand_var(arith *a, arith_var v)
{
    const arith_variable *x = arith_var_at(a, v);
    monomial alone = {NUM_ONE, v};
    simplex_expand(a, x->is_slack ? slack_sum(x) : (arith_sum){.monomials = &alone, .count = 1});
}

/* The columns of equations would otherwise fill up with the inverse of the basis. */
static void drop_if_zero(arith *a, arith_var leaving)
{
    bound_ref reason = lasting_value(a, leaving);
    if (reason == NO_BOUND || !a->env->options.arith_drop_columns ||
        !num_is_zero(a->bounds.items[reason].at) || delta_sign(simplex_value(a, leaving)) != 0)
        return;
    CERTIFY(certify_dropped(a, leaving));
    arith_var_at(a, leaving)->is_dropped = true;
    a->env->counters.arith_dropped++;
    if (reason > a->dropped_under)
        a->dropped_under = reason;
    combination_remove(&a->row, leaving);
}

void simplex_pivot(arith *a, arith_var leaving, arith_var entering)
{
    if (!arith_var_at(a, leaving)->is_slack)
        sparse_clear_row(&a->tableau, leaving);
    combination_solve_for(&a->row, entering, leaving);
    drop_if_zero(a, leaving);
    a->env->budget.work += sparse_substitute(&a->tableau, entering, &a->row);
    if (!arith_var_at(a, entering)->is_slack)
        sparse_set_row(&a->tableau, entering, &a->row);
    arith_var_at(a, leaving)->is_basic = false;
    arith_var_at(a, entering)->is_basic = true;
    a->env->counters.arith_pivots++;
    if (tracer_of(a->env))
        trace_pivot(a, leaving, entering);
}

void simplex_release(arith *a, arith_var first)
{
    /* Once the new slacks are basic, so few are non-basic that every new original must be. */
    for (arith_var v = first; v < a->vars.count; v++) {
        if (!arith_var_at(a, v)->is_slack || arith_var_at(a, v)->is_basic)
            continue;
        arith_var leaving = 0;
        sparse_column column = sparse_column_of(&a->tableau, v);
        vec_each (at, &column)
            leaving = at->row > leaving ? at->row : leaving;
        simplex_expand_var(a, leaving);
        simplex_pivot(a, leaving, v);
    }
}

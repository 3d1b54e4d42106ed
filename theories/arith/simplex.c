/* The simplex method of Dutertre and de Moura (2006), on a tableau without the rows of slacks. */
#include "theories/arith/internal.h"

/* A denominator of this length is the sign of a dense problem. */
enum { LONG_DENOMINATOR_BITS = 8 };

delta_num simplex_evaluate(arith *a, arith_sum sum)
{
    delta_num total = delta_of(sum.constant);
    for (const monomial *m = sum.monomials; m != sum.monomials + sum.count; m++)
        total =
            delta_add_product(&a->numbers, total, m->coefficient, variable_at(a, m->var)->value);
    a->env->budget.work += sum.count;
    return total;
}

static inline void suspect(arith *a, arith_var v)
{
    variable *x = variable_at(a, v);
    if (x->is_suspect || !is_bounded(x))
        return;
    x->is_suspect = true;
    vec_push(a->pool, &a->suspects, v);
}

static void save_value(arith *a, arith_var v)
{
    variable *x = variable_at(a, v);
    if (!x->is_saved)
        vec_push(a->pool, &a->saved, (saved_value){v, x->value});
    x->is_saved = true;
}

static void overwrite(arith *a, variable *x, delta_num value)
{
    x->value = value;
    vec_each (m, &x->terms)
        variable_at(a, m->var)->is_stale = true;
}

void simplex_set(arith *a, arith_var v, delta_num value)
{
    save_value(a, v);
    overwrite(a, variable_at(a, v), value);
}

/* Within a move, the changes to the originals cancel in every other non-basic slack. */
static void shift_original(arith *a, arith_var v, num rate, delta_num step)
{
    variable *x = variable_at(a, v);
    save_value(a, v);
    x->value = delta_add_product(&a->numbers, x->value, rate, step);
    vec_each (m, &x->terms) {
        variable *slack = variable_at(a, m->var);
        if (slack->is_basic) {
            slack->is_stale = true;
            suspect(a, m->var);
        }
    }
    a->env->budget.work += x->terms.count;
}

void simplex_move(arith *a, arith_var v, delta_num step)
{
    variable *x = variable_at(a, v);
    if (x->is_slack)
        x->value = delta_add_product(&a->numbers, simplex_value(a, v), NUM_ONE, step);
    else
        shift_original(a, v, NUM_ONE, step);
    sparse_column column = sparse_column_of(&a->tableau, v);
    vec_each (at, &column) {
        num rate = quotient_of(&a->numbers, sparse_coefficient(&a->tableau, *at),
                               a->tableau.rows.items[at->row].denominator);
        shift_original(a, at->row, rate, step);
        suspect(a, at->row);
    }
}

static void end_trial(arith *a)
{
    vec_each (s, &a->saved)
        variable_at(a, s->var)->is_saved = false;
    vec_each (v, &a->suspects)
        variable_at(a, *v)->is_suspect = false;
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
    vec_each (s, &a->saved)
        overwrite(a, variable_at(a, s->var), s->value);
    end_trial(a);
}

void simplex_expand(arith *a, arith_sum sum)
{
    arena *n = &a->numbers;
    const sparse_row *rows = a->tableau.rows.items;
    const monomial *end = sum.monomials + sum.count;
    num common = NUM_ONE;
    for (const monomial *m = sum.monomials; m != end; m++)
        if (variable_at(a, m->var)->is_basic && !num_equal(rows[m->var].denominator, common))
            common = num_lcm(n, common, rows[m->var].denominator);

    combination_start(&a->row);
    for (const monomial *m = sum.monomials; m != end; m++) {
        if (!variable_at(a, m->var)->is_basic) {
            combination_add(&a->row, num_mul(n, m->coefficient, common), m->var);
            continue;
        }
        num factor = num_mul(n, m->coefficient, quotient_of(n, common, rows[m->var].denominator));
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
    const variable *x = variable_at(a, v);
    monomial alone = {NUM_ONE, v};
    simplex_expand(a,
                   x->is_slack ? definition_of(x) : (arith_sum){.monomials = &alone, .count = 1});
}

void simplex_pivot(arith *a, arith_var leaving, arith_var entering)
{
    if (!variable_at(a, leaving)->is_slack)
        sparse_clear_row(&a->tableau, leaving);
    combination_solve_for(&a->row, entering, leaving);
    a->env->budget.work += sparse_substitute(&a->tableau, entering, &a->row);
    if (!variable_at(a, entering)->is_slack)
        sparse_set_row(&a->tableau, entering, &a->row);
    variable_at(a, leaving)->is_basic = false;
    variable_at(a, entering)->is_basic = true;
    a->env->counters.arith_pivots++;
}

void simplex_release(arith *a, arith_var first)
{
    /* Once the new slacks are basic, so few are non-basic that every new original must be. */
    for (arith_var v = first; v < a->vars.count; v++) {
        if (!variable_at(a, v)->is_slack || variable_at(a, v)->is_basic)
            continue;
        arith_var leaving = 0;
        sparse_column column = sparse_column_of(&a->tableau, v);
        vec_each (at, &column)
            leaving = at->row > leaving ? at->row : leaving;
        simplex_expand_var(a, leaving);
        simplex_pivot(a, leaving, v);
    }
}

/* The bound that the variable breaks, or null. */
static const bound *broken_bound(arith *a, arith_var v)
{
    delta_num value = simplex_value(a, v);
    for (side s = LOWER; s <= UPPER; s++) {
        const bound *b = bound_of(a, v, s);
        if (b && excess_over(b, value) > 0)
            return b;
    }
    return NULL;
}

static void take_in_new_bounds(arith *a)
{
    for (bound_ref i = a->checked; i < a->bounds.count; i++) {
        const bound *b = &a->bounds.items[i];
        const variable *x = variable_at(a, b->var);
        if (x->bounds[b->side] != i)
            continue;
        if (x->is_basic)
            suspect(a, b->var);
        else if (excess_over(b, simplex_value(a, b->var)) > 0)
            simplex_move(a, b->var, delta_sub(&a->numbers, bound_value(b), x->value));
    }
}

/* The broken bound of the lowest variable that has one, or null. */
static const bound *pick_violated(arith *a)
{
    vec_each (v, &a->suspects) {
        variable_at(a, *v)->is_suspect = false;
        if (!heap_has(&a->violated, *v) && broken_bound(a, *v))
            heap_set(a->pool, &a->violated, *v, -(double)*v);
    }
    a->suspects.count = 0;
    while (!heap_is_empty(&a->violated)) {
        const bound *b = broken_bound(a, heap_pop(&a->violated));
        if (b)
            return b;
    }
    return NULL;
}

/* Roughly how many other variables a move of `v` disturbs. */
static uint64_t disturbance(const arith *a, arith_var v)
{
    const variable *x = variable_at(a, v);
    uint64_t own = x->is_slack ? 0 : x->terms.count;
    return own + (uint64_t)sparse_column_of(&a->tableau, v).count * 4;
}

/* A term of the row that can move it away from the side whose bound is broken, or null. */
static const monomial *pick_entering(arith *a, side broken, bool by_blands_rule)
{
    const monomial *best = NULL;
    uint64_t least = UINT64_MAX;
    uint32_t ties = 0;
    vec_each (m, &a->row.terms) {
        uint64_t cost = by_blands_rule ? m->var : disturbance(a, m->var);
        if (cost > least ||
            !simplex_has_room(a, m->var, side_times(opposite(broken), m->coefficient)))
            continue;
        ties = cost < least ? 1 : ties + 1;
        least = cost;
        if (ties == 1 || rng_below(&a->random, ties) == 0)
            best = m;
    }
    return best;
}

void simplex_unblock(arith *a)
{
    for (arith_var v = 0; v < a->vars.count && !env_spend(a->env, 1); v++) {
        if (!variable_at(a, v)->is_basic || !is_fixed(a, v))
            continue;
        simplex_expand_var(a, v);
        arith_var entering = NO_VAR;
        vec_each (m, &a->row.terms)
            if (!is_fixed(a, m->var) &&
                (entering == NO_VAR || disturbance(a, m->var) < disturbance(a, entering)))
                entering = m->var;
        if (entering != NO_VAR)
            simplex_pivot(a, v, entering);
    }
}

/* Leaves the row as terms that sum to zero, though their bounds make the sum positive. */
static void orient_conflict(arith *a, const bound *broken)
{
    arena *n = &a->numbers;
    vec_push(a->pool, &a->row.terms, (monomial){num_neg(n, a->row.denominator), broken->var});
    if (broken->side == LOWER)
        vec_each (m, &a->row.terms)
            m->coefficient = num_neg(n, m->coefficient);
}

/* A pivot is only needed to keep variables within bounds and the search from going round, so each
 * variable gets one move a check without one. That keeps the tableau sparse. */
static bool can_skip_pivot(arith *a, arith_var v)
{
    variable *x = variable_at(a, v);
    if (!a->env->options.arith_lazy_pivots || x->moved_in == a->check_number)
        return false;
    x->moved_in = a->check_number;
    return simplex_allows(a, v, x->value) && (!x->is_integer || delta_is_int(x->value));
}

static void repair(arith *a, const bound *broken, monomial entering)
{
    arena *n = &a->numbers;
    delta_num gap = delta_sub(n, bound_value(broken), simplex_value(a, broken->var));
    num rate = quotient_of(n, entering.coefficient, a->row.denominator);
    simplex_move(a, entering.var, delta_div(n, gap, rate));
    a->env->counters.arith_repairs++;
    if (can_skip_pivot(a, entering.var))
        return;
    simplex_pivot(a, broken->var, entering.var);
    suspect(a, entering.var);
}

simplex_result simplex_check(arith *a)
{
    a->check_number++;
    take_in_new_bounds(a);
    uint64_t patience = (uint64_t)a->env->options.arith_bland + a->vars.count;
    uint64_t steps = 0;
    bool has_guessed = false;
    for (const bound *broken; (broken = pick_violated(a)); steps++) {
        if (env_spend(a->env, 1))
            return SIMPLEX_STOPPED;
        arith_tidy(a);
        simplex_expand_var(a, broken->var);
        if (!has_guessed && num_bits(a->row.denominator) > LONG_DENOMINATOR_BITS) {
            has_guessed = true;
            if (guess_solution(a))
                break;
        }
        const monomial *entering = pick_entering(a, broken->side, steps > patience);
        if (!entering) {
            orient_conflict(a, broken);
            return SIMPLEX_INFEASIBLE;
        }
        repair(a, broken, *entering);
    }
    return SIMPLEX_FEASIBLE;
}

/* Lowering a sum under the current bounds, by the primal simplex method. */
#include "theories/arith/internal.h"

typedef enum { PRIMAL_OPTIMAL, PRIMAL_UNBOUNDED, PRIMAL_STOPPED } primal_result;

static bound_side downhill(const monomial *m)
{
    return side_times(LOWER, m->coefficient);
}

/* The steepest term of the objective's row that can move downhill, or null. */
static const monomial *pick_improving(arith *a, bool by_blands_rule)
{
    arena *n = &a->numbers;
    const monomial *best = NULL;
    vec_each (m, &a->row.terms) {
        bool is_better = !best || (by_blands_rule ? m->var < best->var
                                                  : num_less(num_abs(n, best->coefficient),
                                                             num_abs(n, m->coefficient)));
        if (is_better && simplex_has_room(a, m->var, downhill(m)))
            best = m;
    }
    return best;
}

/* Takes no notice of integers. */
static primal_result descend(arith *a, arith_sum objective)
{
    for (uint32_t stalled = 0; !env_spend(a->env, 1);) {
        arith_collect_garbage(a);
        simplex_expand(a, objective);
        const monomial *m = pick_improving(a, stalled > (uint32_t)a->env->options.arith_bland);
        if (!m)
            return PRIMAL_OPTIMAL;
        arith_var entering = m->var;
        bound_side direction = downhill(m);
        moves_find_rates(a, entering);
        headroom room = moves_headroom(a, direction);
        if (room.blocker == NO_VAR)
            return PRIMAL_UNBOUNDED;
        stalled = moves_advance(a, entering, direction, room) ? 0 : stalled + 1;
    }
    return PRIMAL_STOPPED;
}

/* Moves each non-basic variable downhill as far as whole steps go. */
static void descend_by_whole_steps(arith *a, arith_sum objective)
{
    arena *n = &a->numbers;
    simplex_expand(a, objective);
    vec_each (m, &a->row.terms) {
        moves_find_rates(a, m->var);
        headroom room = moves_headroom(a, downhill(m));
        num stride = moves_stride(a);
        if (room.blocker == NO_VAR || num_is_zero(stride))
            continue;
        num steps = delta_floor(n, delta_div(n, room.distance, stride));
        simplex_move(a, m->var, signed_step(a, delta_of(num_mul(n, steps, stride)), downhill(m)));
    }
}

static void descend_with_integers_fixed(arith *a, arith_sum objective)
{
    bound_ref before = a->bounds.count;
    bool has_reals = false;
    for (arith_var v = 0; v < a->vars.count; v++) {
        const arith_variable *x = arith_var_at(a, v);
        has_reals |= !x->is_integer;
        if (x->is_integer && !x->is_slack)
            bound_try_value(a, v, x->value.real);
    }
    if (has_reals)
        descend(a, objective);
    bound_undo(a, before);
}

/* Whether the values make every `distinct` hold, or can be made to with the objective's variables
 * where they are. */
static bool can_stay_apart(arith *a, arith_sum objective)
{
    if (distinct_all_hold(a))
        return true;
    bound_ref before = a->bounds.count;
    for (uint32_t i = 0; i < objective.count; i++) {
        const arith_variable *x = arith_var_at(a, objective.monomials[i].var);
        if (!x->is_integer) {
            bound_undo(a, before);
            return false;
        }
        bound_try_value(a, objective.monomials[i].var, x->value.real);
    }
    bool works = distinct_repair(a);
    bound_undo(a, before);
    return works;
}

arith_optimum arith_minimize(arith *a, arith_sum sum)
{
    primal_result relaxed = descend(a, sum);
    if (integers_find_fraction(a) != NO_VAR || !can_stay_apart(a, sum)) {
        simplex_revert(a);
        if (relaxed == PRIMAL_OPTIMAL) {
            descend_by_whole_steps(a, sum);
            if (!distinct_all_hold(a))
                simplex_revert(a);
            descend_with_integers_fixed(a, sum);
        }
    }
    simplex_commit(a);
    assert(audit_state(a));
    delta_num reached = simplex_evaluate(a, sum);
    return (arith_optimum){.unbounded = relaxed == PRIMAL_UNBOUNDED,
                           .reached = reached.real,
                           .strict = num_sign(reached.delta) > 0};
}

/* From a solution over the reals to one in whole numbers: cheap repairs first, then by turns the
 * lattice of the equalities, cuts, and branches, which the SAT core decides like any other atom.
 */
#include "theories/arith/internal.h"

enum {
    PATCH_FAILURES = 4,   /* variables that resist patching before the rest are left alone */
    FIRST_THIN_ROUND = 6, /* easy problems end before it, and never pay for a reduced basis */
};

arith_var integers_find_fraction(arith *a)
{
    for (arith_var v = 0; v < a->vars.count; v++)
        if (is_fractional(arith_var_at(a, v)))
            return v;
    return NO_VAR;
}

bool integers_keep_if_solved(arith *a)
{
    bool fits = integers_find_fraction(a) == NO_VAR;
    for (arith_var v = 0; v < a->vars.count && fits; v++)
        fits = !has_bounds(arith_var_at(a, v)) || simplex_allows(a, v, simplex_value(a, v));
    if (fits)
        simplex_commit(a);
    else
        simplex_revert(a);
    return fits;
}

/* Lists the fractional originals in `a->fractions`, and says whether there are any. */
static bool list_fractions(arith *a)
{
    a->fractions.count = 0;
    for (arith_var v = 0; v < a->vars.count; v++)
        if (is_fractional(arith_var_at(a, v)))
            vec_push(a->pool, &a->fractions, v);
    a->env->budget.work += a->vars.count;
    return a->fractions.count > 0;
}

/* Where a non-basic variable should be: whole if it is an integer, and for a cut on a bound. */
static delta_num resting_place(arith *a, arith_var v, bool on_bound)
{
    arena *n = &a->numbers;
    delta_num value = simplex_value(a, v);
    const arith_bound *lower = bound_of(a, v, LOWER);
    const arith_bound *upper = bound_of(a, v, UPPER);
    if (on_bound && lower && upper)
        return bound_value(
            num_less(num_sub(n, upper->at, value.real), num_sub(n, value.real, lower->at)) ? upper
                                                                                           : lower);
    if (on_bound && (lower || upper))
        return bound_value(lower ? lower : upper);
    return arith_var_at(a, v)->is_integer ? delta_of(nearest_integer(n, value.real)) : value;
}

static void move_to_rest(arith *a, arith_var v, bool on_bound)
{
    delta_num step = delta_sub(&a->numbers, resting_place(a, v, on_bound), simplex_value(a, v));
    if (delta_sign(step))
        simplex_move(a, v, step);
}

/* Does that to the non-basic variables behind the fractions, and says whether any remain. */
static bool rest_non_basics(arith *a, bool on_bounds)
{
    vec_each (v, &a->fractions) {
        if (!arith_var_at(a, *v)->is_basic)
            move_to_rest(a, *v, false);
        else
            vec_each (e, &a->tableau.rows.items[*v].entries)
                move_to_rest(a, e->var, on_bounds);
    }
    if (a->saved.count == 0)
        return true;
    if (simplex_check(a) == SIMPLEX_FEASIBLE)
        simplex_commit(a);
    else
        simplex_revert(a);
    return list_fractions(a);
}

/* Whether a step of the variable in `a->rates` keeps all in bounds, and whole ones whole. */
static bool is_harmless(arith *a, delta_num step)
{
    vec_each (m, &a->rates.terms) {
        delta_num before = simplex_value(a, m->var);
        delta_num after = delta_add_product(&a->numbers, before, m->coefficient, step);
        if (!simplex_allows(a, m->var, after) ||
            (arith_var_at(a, m->var)->is_integer && delta_is_int(before) && !delta_is_int(after)))
            return false;
    }
    return true;
}

/* A short step of the row's entry that takes `basic` to an integer on one side, or else zero. */
static delta_num patch_step(arith *a, arith_var basic, const row_entry *e, bound_side direction)
{
    arena *n = &a->numbers;
    delta_num value = simplex_value(a, basic);
    num rate = divided_by(n, e->coefficient, a->tableau.rows.items[basic].denominator);
    if (!arith_var_at(a, e->var)->is_integer) {
        num whole = direction == UPPER ? delta_ceil(n, value) : delta_floor(n, value);
        return delta_div(n, delta_sub(n, delta_of(whole), value), rate);
    }
    for (int64_t size = 1; size <= a->env->options.arith_patch_steps && !num_is_int(rate); size++) {
        delta_num step = delta_of(num_of(direction == UPPER ? size : -size));
        if (delta_is_int(delta_add_product(n, value, rate, step)))
            return step;
    }
    return (delta_num){0};
}

static bool patch(arith *a, arith_var basic)
{
    const sparse_row *row = &a->tableau.rows.items[basic];
    if (num_is_big(row->denominator))
        return false;
    vec_each (e, &row->entries) {
        for (bound_side s = LOWER; s <= UPPER && !is_fixed_var(a, e->var); s++) {
            delta_num step = patch_step(a, basic, e, s);
            if (!delta_sign(step))
                continue;
            moves_find_rates(a, e->var);
            if (!is_harmless(a, step))
                continue;
            simplex_move(a, e->var, step);
            simplex_commit(a);
            return true;
        }
    }
    return false;
}

/* Says whether any fractions remain. */
static bool patch_all(arith *a)
{
    uint32_t failures = 0;
    for (uint32_t i = 0; i < a->fractions.count && failures < PATCH_FAILURES; i++) {
        const arith_variable *x = arith_var_at(a, a->fractions.items[i]);
        if (x->is_basic && is_fractional(x) && !patch(a, a->fractions.items[i]))
            failures++;
    }
    return list_fractions(a);
}

static integer_progress add_cuts(arith *a)
{
    if (!rest_non_basics(a, true))
        return INTEGERS_SOLVED;
    int32_t added = 0;
    uint32_t start = (uint32_t)rng_below(&a->random, a->fractions.count);
    for (uint32_t i = 0; i < a->fractions.count && added < a->env->options.arith_cuts_per_round;
         i++) {
        arith_var v = a->fractions.items[(start + i) % a->fractions.count];
        added += arith_var_at(a, v)->is_basic && cuts_add_gomory(a, v);
    }
    return added ? INTEGERS_REFINED : INTEGERS_STUCK;
}

void integers_branch(arith *a, arith_sum sum)
{
    num below = delta_floor(&a->numbers, simplex_evaluate(a, sum));
    sum.constant = num_neg(&a->numbers, below);
    literal at_most = arith_at_most_zero(a, sum);
    assert(sat_truth(a->core, at_most) == TRUTH_UNKNOWN);
    /* Toward zero, since unbounded problems let the other way run off. */
    sat_set_phase(a->core, num_sign(below) >= 0 ? at_most : negate(at_most));
}

/* The fractional variable with the fewest values left; by chance among equals. */
static arith_var pick_branch(arith *a)
{
    arith_var best = NO_VAR;
    uint32_t least = UINT32_MAX;
    uint32_t ties = 0;
    vec_each (v, &a->fractions) {
        const arith_bound *lower = bound_of(a, *v, LOWER);
        const arith_bound *upper = bound_of(a, *v, UPPER);
        uint32_t bits =
            lower && upper ? num_bits(num_sub(&a->numbers, upper->at, lower->at)) : UINT32_MAX;
        if (bits > least)
            continue;
        ties = bits < least ? 1 : ties + 1;
        least = bits;
        if (rng_below(&a->random, ties) == 0)
            best = *v;
    }
    return best;
}

/* A method gets its turn when the search has worked some times as long as its last turn took. */
static bool is_due(const arith *a, const method_turn *turn, int32_t period)
{
    return period && a->integer_rounds >= turn->round && a->env->budget.work >= turn->work;
}

static void end_turn(const arith *a, method_turn *turn, int32_t period, uint64_t began)
{
    uint64_t now = a->env->budget.work;
    *turn = (method_turn){a->integer_rounds + (uint64_t)period,
                          now + (now - began) * (uint64_t)a->env->options.arith_pause / 100};
}

static integer_progress use_costly_methods(arith *a)
{
    const options *o = &a->env->options;
    integer_progress progress = INTEGERS_STUCK;
    uint64_t began = a->env->budget.work;
    if (a->integer_rounds >= FIRST_THIN_ROUND && is_due(a, &a->thin_turn, o->arith_thin_period)) {
        progress = thin_solve(a);
        end_turn(a, &a->thin_turn, o->arith_thin_period, began);
        /* It has restarted the search, which must get to branch before the same point returns. */
        a->thin_turn.round += progress == INTEGERS_REFINED;
        if (progress != INTEGERS_STUCK)
            return progress;
        began = a->env->budget.work;
    }
    if (is_due(a, &a->lattice_turn, o->arith_lattice_period)) {
        bool with_cube = is_due(a, &a->cube_turn, o->arith_cube_period);
        bool with_proof = is_due(a, &a->proof_turn, o->arith_proof_period);
        progress = equalities_solve(a, with_cube, with_proof);
        end_turn(a, with_cube ? &a->cube_turn : &a->lattice_turn,
                 with_cube ? o->arith_cube_period : o->arith_lattice_period, began);
        if (with_proof)
            end_turn(a, &a->proof_turn, o->arith_proof_period, began);
    }
    began = a->env->budget.work;
    if (progress == INTEGERS_STUCK && is_due(a, &a->gomory_turn, o->arith_gomory_period)) {
        progress = add_cuts(a);
        end_turn(a, &a->gomory_turn, o->arith_gomory_period, began);
    }
    return progress;
}

final_result integers_check(arith *a)
{
    if (!list_fractions(a) || !rest_non_basics(a, false) || !patch_all(a))
        return FINAL_DONE;
    if (guess_solution(a)) {
        simplex_commit(a);
        return FINAL_DONE;
    }
    a->integer_rounds++;
    vec_each (v, &a->fractions)
        if (arith_var_at(a, *v)->is_basic && !cuts_pass_gcd_test(a, *v))
            return FINAL_CONTINUE;
    integer_progress progress = use_costly_methods(a);
    if (progress != INTEGERS_STUCK)
        return progress == INTEGERS_SOLVED ? FINAL_DONE : FINAL_CONTINUE;
    if (thin_branch(a))
        return FINAL_CONTINUE;
    monomial chosen = {NUM_ONE, pick_branch(a)};
    integers_branch(a, (arith_sum){.monomials = &chosen, .count = 1});
    a->env->counters.arith_branches++;
    return FINAL_CONTINUE;
}

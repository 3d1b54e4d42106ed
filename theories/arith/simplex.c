/* The simplex method of Dutertre and de Moura (2006), on a tableau without the rows of slacks. */
#include "base/sort.h"
#include "theories/arith/internal.h"

#include <math.h>

enum {
    LONG_DENOMINATOR_BITS = 8, /* a row with a longer one suggests a guess in floating point */
    LONG_ROW = 128,            /* terms from which `flip_bounds` pays for its pass over the row */
    LONG_CHECK = 1 << 18,      /* ticks after which a check heeds the core's quota */
    MANY_BROKEN = 256,         /* with more broken bounds, variables move often without a pivot: */
    MOVES_PER_BIT = 8,         /* this many times for each bit of that count */
    LONGEST_ELIMINATED = 1000, /* terms; a chain of equations fills up to this width */
    FEW_SUMS = 16, /* a variable in more is not worth a closer look when choosing a pivot */
};

/* The bound that the variable breaks, or null. */
static const arith_bound *broken_bound(arith *a, arith_var v)
{
    delta_num value = simplex_value(a, v);
    for (bound_side s = LOWER; s <= UPPER; s++) {
        const arith_bound *b = bound_of(a, v, s);
        if (b && excess_over(b, value) > 0)
            return b;
    }
    return NULL;
}

static void take_in_new_bounds(arith *a)
{
    for (bound_ref i = a->checked; i < a->bounds.count; i++) {
        const arith_bound *b = &a->bounds.items[i];
        const arith_variable *x = arith_var_at(a, b->var);
        if (x->bounds[b->side] != i)
            continue;
        if (x->is_basic)
            simplex_suspect(a, b->var);
        else if (excess_over(b, simplex_value(a, b->var)) > 0)
            simplex_move(a, b->var, delta_sub(&a->numbers, bound_value(b), x->value));
    }
}

/* The broken bound of the lowest variable that has one, or null. */
static const arith_bound *pick_violated(arith *a)
{
    vec_each (v, &a->suspects) {
        arith_var_at(a, *v)->is_suspect = false;
        if (!heap_has(&a->violated, *v) && broken_bound(a, *v))
            heap_set(a->pool, &a->violated, *v, -(double)*v);
    }
    a->suspects.count = 0;
    for (; !heap_is_empty(&a->violated); heap_pop(&a->violated)) {
        const arith_bound *b = broken_bound(a, heap_top(&a->violated));
        if (b)
            return b;
    }
    return NULL;
}

/* The bounds on sums that hold now, and that a move of the original goes toward. */
static uint32_t count_threatened(const arith *a, const arith_variable *x, bound_side direction)
{
    if (x->terms.count > FEW_SUMS)
        return x->terms.count;
    uint32_t count = 0;
    vec_each (m, &x->terms)
        count += arith_var_at(a, m->var)->bounds[side_times(direction, m->coefficient)] &&
                 !heap_has(&a->violated, m->var);
    return count;
}

/* Roughly how many variables a move of `v` disturbs; the count may stop once it is past `enough`.
 * A second move in a check may need a pivot. */
static double disturbance(const arith *a, arith_var v, bound_side direction, double enough)
{
    const arith_variable *x = arith_var_at(a, v);
    uint64_t count = 1 + (x->moved_in == a->check_number);
    if (!x->is_slack)
        count += count_threatened(a, x, direction);
    sparse_column column = sparse_column_of(&a->tableau, v);
    vec_each (at, &column) {
        count += arith_var_at(a, at->row)->terms.count + has_bounds(arith_var_at(a, at->row)) - 1;
        if ((double)count > enough + 1)
            break;
    }
    return (double)count;
}

static delta_num step_to_mend(arith *a, const arith_bound *broken, monomial entering)
{
    arena *n = &a->numbers;
    delta_num gap = delta_sub(n, bound_value(broken), simplex_value(a, broken->var));
    return delta_div(n, gap, divided_by(n, entering.coefficient, a->row.denominator));
}

/* Whether the term can mend the bound by itself, and without undoing its last move. */
static bool can_mend_alone(arith *a, const arith_bound *broken, const monomial *m)
{
    const arith_variable *x = arith_var_at(a, m->var);
    delta_num step = step_to_mend(a, broken, *m);
    if (x->moved_in == a->check_number && x->moved_up != (delta_sign(step) > 0))
        return false;
    return simplex_allows(a, m->var,
                          delta_add_product(&a->numbers, simplex_value(a, m->var), NUM_ONE, step));
}

typedef enum { BY_SPARSITY, BY_GAIN, BY_BLANDS_RULE } entering_rule;

/* Exact if it is at most `least`. */
static double entering_cost(arith *a, const monomial *m, bound_side direction, entering_rule rule,
                            double least)
{
    if (rule == BY_BLANDS_RULE)
        return m->var;
    double gain = rule == BY_SPARSITY ? 1 : fabs(num_to_double(m->coefficient));
    return disturbance(a, m->var, direction, least * gain) / gain;
}

/* A term of the row that can move it away from the side whose bound is broken, or null. */
static const monomial *pick_entering(arith *a, const arith_bound *broken, entering_rule rule)
{
    const monomial *best = NULL;
    double least = INFINITY;
    uint32_t ties = 0;
    vec_each (m, &a->row.terms) {
        bound_side direction = side_times(opposite_side(broken->side), m->coefficient);
        if (!simplex_has_room(a, m->var, direction))
            continue;
        double cost = entering_cost(a, m, direction, rule, least);
        if (rule == BY_SPARSITY && a->moves_allowed > 1 && !can_mend_alone(a, broken, m))
            cost += FEW_SUMS;
        if (cost > least)
            continue;
        ties = cost < least ? 1 : ties + 1;
        least = cost;
        if (ties == 1 || rng_below(&a->random, ties) == 0)
            best = m;
    }
    return best;
}

/* Swaps a basic variable that is within its bounds for one that is not fixed and disturbs few. */
static void pivot_out(arith *a, arith_var v, uint32_t longest_row)
{
    simplex_expand_var(a, v);
    if (a->row.terms.count > longest_row)
        return;
    arith_var entering = NO_VAR;
    double least = INFINITY;
    vec_each (m, &a->row.terms) {
        double cost = is_fixed_var(a, m->var) ? INFINITY : disturbance(a, m->var, UPPER, least);
        /* An integer would be divided by its coefficient, and so be fractional more often. */
        if (arith_var_at(a, m->var)->is_integer)
            cost *= fabs(num_to_double(m->coefficient));
        if (cost < least) {
            least = cost;
            entering = m->var;
        }
    }
    if (entering != NO_VAR)
        simplex_pivot(a, v, entering);
}

void simplex_unblock(arith *a)
{
    for (arith_var v = 0; v < a->vars.count && !env_spend(a->env, 1); v++)
        if (arith_var_at(a, v)->is_basic && is_fixed_var(a, v))
            pivot_out(a, v, UINT32_MAX);
}

static int by_length(const void *x, const void *y, void *context)
{
    uint32_t left = arith_var_at(context, *(const arith_var *)x)->terms.count;
    uint32_t right = arith_var_at(context, *(const arith_var *)y)->terms.count;
    return (left > right) - (left < right);
}

/* Gaussian elimination on the equations that hold for good. Repairs would pivot them out too, but
 * in the order in which they break, which fills the tableau. Short ones first keep it sparse. */
static void eliminate_equations(arith *a)
{
    index_vec equations = {0};
    for (; a->eliminated < a->lasting_bounds; a->eliminated++) {
        arith_var v = a->bounds.items[a->eliminated].var;
        const arith_variable *x = arith_var_at(a, v);
        if (x->is_slack && x->is_basic && lasting_value(a, v) == a->eliminated)
            vec_push(a->pool, &equations, v);
    }
    sort_items(a->pool, equations.items, equations.count, sizeof(arith_var), by_length, a);
    vec_each (v, &equations) {
        arith_collect_garbage(a);
        if (!env_spend(a->env, 1) && !broken_bound(a, *v))
            pivot_out(a, *v, LONGEST_ELIMINATED);
    }
    vec_free(a->pool, &equations);
}

/* Leaves the row as terms that sum to zero, though their bounds make the sum positive. */
static void orient_conflict(arith *a, const arith_bound *broken)
{
    arena *n = &a->numbers;
    vec_push(a->pool, &a->row.terms, (monomial){num_neg(n, a->row.denominator), broken->var});
    if (broken->side == LOWER)
        vec_each (m, &a->row.terms)
            m->coefficient = num_neg(n, m->coefficient);
}

/* A pivot is only needed to keep variables within bounds and the search from going round, so each
 * variable may first move without one. That keeps the tableau sparse. */
static bool can_skip_pivot(arith *a, arith_var v)
{
    arith_variable *x = arith_var_at(a, v);
    x->move_count = x->moved_in == a->check_number ? x->move_count + 1 : 1;
    x->moved_in = a->check_number;
    if (!a->env->options.arith_lazy_pivots || x->move_count > a->moves_allowed)
        return false;
    return simplex_allows(a, v, x->value) && (!x->is_integer || delta_is_int(x->value));
}

/* Mends the bound in one step, whatever else that breaks. */
static void repair_boldly(arith *a, const arith_bound *broken, monomial entering)
{
    delta_num step = step_to_mend(a, broken, entering);
    simplex_move(a, entering.var, step);
    arith_var_at(a, entering.var)->moved_up = delta_sign(step) > 0;
    if (can_skip_pivot(a, entering.var))
        return;
    simplex_pivot(a, broken->var, entering.var);
    simplex_suspect(a, entering.var);
}

/* In a long row, takes every term that disturbs nothing else to its own bound, while that falls
 * short of mending the broken one. One at a time would be quadratic. Says whether any moved. */
static bool flip_bounds(arith *a, const arith_bound *broken)
{
    arena *n = &a->numbers;
    delta_num value = simplex_value(a, broken->var);
    bool any = false;
    vec_each (m, &a->row.terms) {
        bound_side direction = side_times(opposite_side(broken->side), m->coefficient);
        const arith_bound *own = bound_of(a, m->var, direction);
        if (!own || !simplex_has_room(a, m->var, direction) ||
            disturbance(a, m->var, direction, 1) > 1)
            continue;
        delta_num step = delta_sub(n, bound_value(own), simplex_value(a, m->var));
        value =
            delta_add_product(n, value, divided_by(n, m->coefficient, a->row.denominator), step);
        if (excess_over(broken, value) < 0)
            break;
        simplex_move(a, m->var, step);
        arith_var_at(a, m->var)->moved_in = a->check_number;
        any = true;
    }
    return any;
}

/* A chain of n broken bounds is mended in pieces that join in any order, which moves each variable
 * about log n times. Pivots for those moves would fill the tableau. */
static void allow_moves(arith *a)
{
    uint32_t broken_count = a->violated.entries.count;
    if (broken_count > MANY_BROKEN && a->moves_allowed == 1)
        a->moves_allowed = MOVES_PER_BIT * num_bits(num_of(broken_count));
}

/* Goes only as far as breaks no other bound, as the primal method does. False if that is nowhere.
 */
static bool repair_carefully(arith *a, const arith_bound *broken, monomial entering)
{
    delta_num step = step_to_mend(a, broken, entering);
    bound_side direction = delta_sign(step) > 0 ? UPPER : LOWER;
    moves_find_rates(a, entering.var);
    headroom room = moves_headroom(a, direction);
    delta_num limit = signed_step(a, room.distance, direction);
    if (room.blocker == NO_VAR || delta_compare(step, limit) * delta_sign(step) <= 0) {
        simplex_move(a, entering.var, step);
        simplex_pivot(a, broken->var, entering.var);
        return true;
    }
    return moves_advance(a, entering.var, direction, room);
}

/* Bold steps settle most checks in a few sparse pivots, but may wander. Careful ones never lose
 * ground, and Bland's rule gets them out of a stall. */
simplex_result simplex_check(arith *a)
{
    const options *o = &a->env->options;
    a->check_number++;
    a->moves_allowed = 1;
    take_in_new_bounds(a);
    uint64_t first_pivot = a->env->counters.arith_pivots;
    work_quota short_check = quota_of(a->env, LONG_CHECK);
    work_quota cheap_check = quota_of(a->env, (uint64_t)o->arith_eliminate_after);
    uint32_t stalled = 0;
    bool has_guessed = false;
    for (const arith_bound *broken; (broken = pick_violated(a));) {
        if (env_spend(a->env, 1) ||
            (quota_is_spent(a->env, short_check) && sat_is_overdue(a->core)))
            return SIMPLEX_STOPPED;
        bool is_bold = a->env->counters.arith_pivots - first_pivot < (uint64_t)o->arith_bold_pivots;
        if (quota_is_spent(a->env, cheap_check) && a->eliminated < a->lasting_bounds) {
            eliminate_equations(a);
            first_pivot = a->env->counters.arith_pivots;
            continue;
        }
        arith_collect_garbage(a);
        simplex_expand_var(a, broken->var);
        if (!has_guessed && num_bits(a->row.denominator) > LONG_DENOMINATOR_BITS) {
            has_guessed = true;
            if (guess_solution(a))
                break;
        }
        if (a->row.terms.count > LONG_ROW && flip_bounds(a, broken))
            continue;
        allow_moves(a);
        entering_rule rule = stalled > (uint32_t)o->arith_bland ? BY_BLANDS_RULE : BY_GAIN;

        const monomial *entering = pick_entering(a, broken, is_bold ? BY_SPARSITY : rule);
        if (!entering) {
            orient_conflict(a, broken);
            return SIMPLEX_INFEASIBLE;
        }
        a->env->counters.arith_repairs++;
        if (is_bold)
            repair_boldly(a, broken, *entering);
        else
            stalled = repair_carefully(a, broken, *entering) ? 0 : stalled + 1;
    }
    return SIMPLEX_FEASIBLE;
}

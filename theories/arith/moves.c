/* Moving a solution within its bounds, and reading it. */
#include "base/sort.h"
#include "theories/arith/internal.h"

enum {
    SEPARATE_TRIES = 8,   /* random steps tried for each sum */
    SHUFFLE_SWEEPS = 2,   /* times each variable is moved */
    REAL_STEPS = 1000,    /* a real moves by a multiple of about this fraction of its range */
    OPEN_RANGE_BITS = 10, /* without a bound, a variable moves by up to 2 to this power */
    DECIMAL = 10,
};

static void add_original_rate(arith *a, arith_var v, num rate)
{
    combination_add(&a->rates, rate, v);
    const monomial_vec *slacks = &arith_var_at(a, v)->terms;
    vec_each (m, slacks) {
        const arith_variable *slack = arith_var_at(a, m->var);
        if (slack->is_basic && has_bounds(slack))
            combination_add(&a->rates, num_mul(&a->numbers, rate, m->coefficient), m->var);
    }
    a->env->budget.work += slacks->count + 1;
}

void moves_find_rates(arith *a, arith_var v)
{
    combination_start(&a->rates);
    if (arith_var_at(a, v)->is_slack)
        combination_add(&a->rates, NUM_ONE, v);
    else
        add_original_rate(a, v, NUM_ONE);
    sparse_column column = sparse_column_of(&a->tableau, v);
    vec_each (at, &column)
        add_original_rate(a, at->row,
                          divided_by(&a->numbers, sparse_coefficient(&a->tableau, *at),
                                     a->tableau.rows.items[at->row].denominator));
    combination_finish(&a->rates);
}

headroom moves_headroom(arith *a, bound_side direction)
{
    arena *n = &a->numbers;
    headroom room = {.blocker = NO_VAR};
    vec_each (m, &a->rates.terms) {
        const arith_bound *b = bound_of(a, m->var, side_times(direction, m->coefficient));
        if (!b || excess_over(b, simplex_value(a, m->var)) > 0)
            continue;
        delta_num gap = delta_sub(n, bound_value(b), simplex_value(a, m->var));
        num rate = direction == UPPER ? m->coefficient : num_neg(n, m->coefficient);
        delta_num distance = delta_div(n, gap, rate);
        int order = room.blocker == NO_VAR ? -1 : delta_compare(distance, room.distance);
        if (order < 0 || (order == 0 && m->var < room.blocker))
            room = (headroom){m->var, distance};
    }
    return room;
}

bool moves_advance(arith *a, arith_var v, bound_side direction, headroom room)
{
    bool is_distant = delta_sign(room.distance) != 0;
    if (is_distant)
        simplex_move(a, v, signed_step(a, room.distance, direction));
    if (room.blocker != v) {
        simplex_expand_var(a, room.blocker);
        simplex_pivot(a, room.blocker, v);
    }
    return is_distant;
}

num moves_stride(arith *a)
{
    arena *n = &a->numbers;
    num top = NUM_ONE;
    num bottom = NUM_ZERO;
    vec_each (m, &a->rates.terms) {
        if (!arith_var_at(a, m->var)->is_integer)
            continue;
        if (!num_is_int(m->coefficient))
            top = num_lcm(n, top, num_denominator(n, m->coefficient));
        if (!num_is_one(bottom))
            bottom = num_gcd(n, bottom, num_numerator(n, m->coefficient));
    }
    return num_is_zero(bottom) ? NUM_ZERO : divided_by(n, top, bottom);
}

/* The multiples of `stride` from `first` to `last` are the steps that a variable can take. */
typedef struct {
    num stride, first, last;
} step_range;

/* A power of ten that divides the range finely, so that values stay short decimals. */
static num real_stride(arena *n, num width)
{
    num stride = NUM_ONE;
    while (num_less(width, num_mul(n, stride, num_of(REAL_STEPS))))
        stride = num_div(n, stride, num_of(DECIMAL));
    return stride;
}

/* False if the non-basic variable cannot move. A side without a bound gets `reach`. */
static bool find_steps(arith *a, arith_var v, num reach, step_range *range)
{
    arena *n = &a->numbers;
    if (is_fixed_var(a, v))
        return false;
    moves_find_rates(a, v);
    range->stride = moves_stride(a);
    delta_num room[2];
    for (bound_side s = LOWER; s <= UPPER; s++) {
        headroom h = moves_headroom(a, s);
        room[s] = h.blocker != NO_VAR ? h.distance : delta_of(num_max(reach, range->stride));
    }
    num width = num_add(n, room[LOWER].real, room[UPPER].real);
    if (num_is_zero(width))
        return false;
    if (num_is_zero(range->stride))
        range->stride = real_stride(n, width);
    range->first = num_neg(n, delta_floor(n, delta_div(n, room[LOWER], range->stride)));
    range->last = delta_floor(n, delta_div(n, room[UPPER], range->stride));
    return num_less(range->first, range->last);
}

static num draw_step(arena *n, const step_range *range, rng *random)
{
    num choices = num_add(n, num_sub(n, range->last, range->first), NUM_ONE);
    return num_mul(n, range->stride, num_add(n, range->first, rng_num_below(n, random, choices)));
}

static void take_step(arith *a, arith_var v, num step)
{
    simplex_move(a, v, delta_of(step));
    simplex_commit(a);
}

void arith_shuffle(arith *a, rng *random)
{
    uint32_t count = a->vars.count;
    value_snapshot before = distinct_before_moves(a);
    simplex_unblock(a);
    for (uint32_t sweep = 0; sweep < SHUFFLE_SWEEPS && count; sweep++) {
        uint32_t start = (uint32_t)rng_below(random, count);
        for (uint32_t i = 0; i < count && !env_spend(a->env, 1); i++) {
            arith_var v = (sweep % 2 ? start + count - i : start + i) % count;
            if (arith_var_at(a, v)->is_basic)
                continue;
            arith_collect_garbage(a);
            num reach = num_of((int64_t)1 << rng_below(random, OPEN_RANGE_BITS + 1));
            step_range range;
            if (find_steps(a, v, reach, &range))
                take_step(a, v, draw_step(&a->numbers, &range, random));
        }
    }
    distinct_after_moves(a, &before);
    assert(audit_state(a));
}

static uint64_t hash_value(delta_num x)
{
    return hash_mix(num_hash(x.real), num_hash(x.delta));
}

/* Tries to give the sum a value whose hash is not taken. */
static void move_apart(arith *a, arith_sum sum, const map *taken, num reach)
{
    arena *n = &a->numbers;
    delta_num value = simplex_evaluate(a, sum);
    simplex_expand(a, sum);
    vec_each (m, &a->row.terms) {
        step_range range;
        if (!find_steps(a, m->var, reach, &range))
            continue;
        num rate = divided_by(n, m->coefficient, a->row.denominator);
        for (uint32_t i = 0; i < SEPARATE_TRIES; i++) {
            num step = draw_step(n, &range, &a->random);
            uint64_t hash = hash_value(delta_add_product(n, value, rate, delta_of(step)));
            if (map_get(taken, hash) == MAP_NONE) {
                take_step(a, m->var, step);
                return;
            }
        }
    }
}

void arith_separate(arith *a, const arith_sum *sums, uint32_t count)
{
    map taken = {0};
    bool is_unblocked = false;
    value_snapshot before = distinct_before_moves(a);
    for (uint32_t i = 0; i < count; i++)
        if (sums[i].count == 0)
            map_put(a->pool, &taken, hash_value(delta_of(sums[i].constant)), i);
    for (uint32_t i = 0; i < count && !env_spend(a->env, 1); i++) {
        if (sums[i].count == 0)
            continue;
        if (map_get(&taken, hash_value(simplex_evaluate(a, sums[i]))) != MAP_NONE) {
            if (!is_unblocked)
                simplex_unblock(a);
            is_unblocked = true;
            move_apart(a, sums[i], &taken, num_of(2 * (int64_t)count));
        }
        map_put(a->pool, &taken, hash_value(simplex_evaluate(a, sums[i])), i);
    }
    map_free(a->pool, &taken);
    distinct_after_moves(a, &before);
    assert(audit_state(a));
}

/* Shrinks δ until `low`, which is at most `high` for an infinitesimal, is so in numbers. */
static void keep_order(arith *a, delta_num low, delta_num high, bool strictly)
{
    arena *n = &a->numbers;
    if (!num_less(high.delta, low.delta))
        return;
    delta_num gap = delta_sub(n, high, low);
    while (num_sign(num_add_product(n, gap.real, gap.delta, a->delta)) < (int)strictly)
        a->delta = num_div(n, a->delta, num_of(DECIMAL));
}

static int by_value(const void *x, const void *y, void *context)
{
    (void)context;
    return delta_compare(*(const delta_num *)x, *(const delta_num *)y);
}

static bool needs_delta(const arith *a)
{
    vec_each (x, &a->vars)
        if (!x->is_slack && !num_is_zero(x->value.delta))
            return true;
    return false;
}

void arith_fix_values(arith *a, const arith_sum *apart, uint32_t count)
{
    a->delta = NUM_ONE;
    if (!needs_delta(a))
        return;
    vec_each (b, &a->bounds) {
        if (b == a->bounds.items || b != bound_of(a, b->var, b->side))
            continue;
        if (b->side == LOWER)
            keep_order(a, bound_value(b), simplex_value(a, b->var), false);
        else
            keep_order(a, simplex_value(a, b->var), bound_value(b), false);
    }
    vec(delta_num) values = {0};
    for (uint32_t i = 0; i < count; i++)
        vec_push(a->pool, &values, simplex_evaluate(a, apart[i]));
    sort_items(a->pool, values.items, count, sizeof(delta_num), by_value, NULL);
    for (uint32_t i = 1; i < count; i++)
        keep_order(a, values.items[i - 1], values.items[i], true);
    vec_free(a->pool, &values);
}

num arith_value(arith *a, arith_var v)
{
    delta_num x = simplex_value(a, v);
    return num_is_zero(x.delta) ? x.real : num_add_product(&a->numbers, x.real, x.delta, a->delta);
}

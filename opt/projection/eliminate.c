/* Projecting a polyhedron onto its first axis, by eliminating the others.
 *
 * Real axes go by Fourier-Motzkin, and whole ones by the dark shadow of the Omega test (Pugh,
 * 1991). Where that would lose the model's point or grow too much, the point picks one case, as in
 * model-based projection (Bjørner and Janota, 2015). So no step adds a value that cannot be taken.
 */
#include "opt/projection/polyhedron.h"

#include "opt/internal.h"

enum { SUBJECT }; /* the axis that stays */

/* How many relations one elimination may add; more gives wider intervals, and slows later ones. */
enum { SPARE_PAIRS = 32 };

typedef struct {
    pool *pool;
    arena *a;
    axis *axes;
    relation_vec relations;
    relation_vec lower, upper; /* the bounds of the axis that is being eliminated */
    num scale, offset;         /* the subject's true value is `scale * axis + offset` */
    projection_policy policy;
    bool policy_mattered;
    work_quota quota;
} projector;

static num coefficient_in(const relation *r, uint32_t y)
{
    for (uint32_t i = 0; i < r->count && r->summands[i].axis <= y; i++)
        if (r->summands[i].axis == y)
            return r->summands[i].coefficient;
    return NUM_ZERO;
}

/* p * x + q * y, of the kind of x. */
static relation combine(projector *s, num p, relation x, num q, relation y)
{
    summand *out = arena_array(s->a, summand, x.count + y.count);
    uint32_t count = 0;
    for (uint32_t i = 0, j = 0; i < x.count || j < y.count;) {
        uint32_t in_x = i < x.count ? x.summands[i].axis : UINT32_MAX;
        uint32_t in_y = j < y.count ? y.summands[j].axis : UINT32_MAX;
        num sum = in_x <= in_y ? num_mul(s->a, p, x.summands[i++].coefficient) : NUM_ZERO;
        if (in_y <= in_x)
            sum = num_add_product(s->a, sum, q, y.summands[j++].coefficient);
        if (!num_is_zero(sum))
            out[count++] = (summand){sum, in_x < in_y ? in_x : in_y};
    }
    env_spend(s->pool->env, 1 + count);
    num constant = num_add_product(s->a, num_mul(s->a, p, x.constant), q, y.constant);
    return (relation){out, count, x.kind, constant};
}

static relation scaled_by(projector *s, num factor, relation r)
{
    return num_is_one(factor) ? r : combine(s, factor, r, NUM_ZERO, (relation){.count = 0});
}

static num value_at_point(projector *s, const relation *r)
{
    num sum = r->constant;
    for (const summand *m = r->summands; m < r->summands + r->count; m++)
        sum = num_add_product(s->a, sum, m->coefficient, s->axes[m->axis].value);
    return sum;
}

/* Replaces an axis y by y + delta everywhere. */
static void shift(projector *s, uint32_t y, relation delta)
{
    vec_each (r, &s->relations) {
        num coefficient = coefficient_in(r, y);
        if (!num_is_zero(coefficient))
            *r = combine(s, NUM_ONE, *r, coefficient, delta);
    }
    env_spend(s->pool->env, s->relations.count);
}

static void shift_by(projector *s, uint32_t y, num coefficient, uint32_t z, num constant)
{
    summand only = {coefficient, z};
    shift(s, y, (relation){&only, 1, IS_ZERO, constant});
}

static void substitute_by(projector *s, uint32_t y, relation equation)
{
    shift(s, y, scaled_by(s, num_div(s->a, NUM_MINUS_ONE, coefficient_in(&equation, y)), equation));
}

/* The positive factor that makes the coefficients from the `first` on coprime integers. */
static num primitive_factor(projector *s, const relation *r, uint32_t first)
{
    num top = NUM_ZERO;
    num bottom = NUM_ONE;
    for (uint32_t i = first; i < r->count; i++) {
        num coefficient = r->summands[i].coefficient;
        if (!num_is_one(top))
            top = num_gcd(s->a, top, num_numerator(s->a, coefficient));
        if (!num_is_int(coefficient))
            bottom = num_lcm(s->a, bottom, num_denominator(s->a, coefficient));
    }
    return num_div(s->a, bottom, top);
}

/* ---- Equations over whole axes ---- */

/* Confines the subject to its value plus whole multiples of the step. */
static void confine_subject(projector *s, num step)
{
    num now = s->axes[SUBJECT].value;
    shift_by(s, SUBJECT, num_sub(s->a, step, NUM_ONE), SUBJECT, now);
    s->offset = num_add_product(s->a, s->offset, s->scale, now);
    s->scale = num_mul(s->a, s->scale, step);
    s->axes[SUBJECT] = (axis){NUM_ZERO, true};
}

/* Euclid's algorithm on the coefficients, by changes of axes, until one is 1 or -1. */
static void solve_whole_equation(projector *s, relation *equation)
{
    uint32_t first = equation->count > 0 && equation->summands[0].axis == SUBJECT;
    if (equation->count == first)
        return;
    *equation = scaled_by(s, primitive_factor(s, equation, first), *equation);
    num own = coefficient_in(equation, SUBJECT);
    if (first)
        confine_subject(s, s->axes[SUBJECT].whole ? num_denominator(s->a, own)
                                                  : num_div(s->a, NUM_ONE, num_abs(s->a, own)));
    for (;;) {
        relation now = *equation;
        summand least = now.summands[first];
        for (uint32_t i = first; i < now.count; i++)
            if (num_less(num_abs(s->a, now.summands[i].coefficient),
                         num_abs(s->a, least.coefficient)))
                least = now.summands[i];
        if (num_is_one(num_abs(s->a, least.coefficient))) {
            substitute_by(s, least.axis, now);
            return;
        }
        for (const summand *m = now.summands + first; m < now.summands + now.count; m++) {
            if (m->axis == least.axis)
                continue;
            num quotient = num_int_div(s->a, m->coefficient, least.coefficient);
            shift_by(s, least.axis, num_neg(s->a, quotient), m->axis, NUM_ZERO);
            num *moved = &s->axes[least.axis].value;
            *moved = num_add_product(s->a, *moved, quotient, s->axes[m->axis].value);
        }
    }
}

/* ---- Bounds ---- */

static bool is_whole(const projector *s, const relation *r)
{
    for (uint32_t i = 0; i < r->count; i++)
        if (!s->axes[r->summands[i].axis].whole)
            return false;
    return true;
}

static relation tightened(projector *s, relation r)
{
    if (!is_whole(s, &r))
        return r;
    r = scaled_by(s, primitive_factor(s, &r, 0), r);
    bool loses_one = r.kind == IS_BELOW_ZERO && num_is_int(r.constant);
    r.constant = loses_one ? num_add(s->a, r.constant, NUM_ONE) : num_ceil(s->a, r.constant);
    r.kind = IS_AT_MOST_ZERO;
    return r;
}

/* Moves the inequalities that have the axis to `lower` and `upper`, and drops trivial ones. */
static void take_bounds(projector *s, uint32_t y)
{
    uint32_t kept = 0;
    s->lower.count = s->upper.count = 0;
    vec_each (r, &s->relations) {
        int sign = num_sign(coefficient_in(r, y));
        relation_vec *side = sign < 0 ? &s->lower : &s->upper;
        if (sign != 0)
            vec_push(s->pool, side, tightened(s, *r));
        else if (r->count > 0)
            s->relations.items[kept++] = *r;
    }
    env_spend(s->pool->env, s->relations.count);
    s->relations.count = kept;
}

static void return_bounds(projector *s)
{
    vec_append(s->pool, &s->relations, s->lower.items, s->lower.count);
    vec_append(s->pool, &s->relations, s->upper.items, s->upper.count);
}

/* What makes sure that some value of the axis lies between two bounds. */
static relation room_between(projector *s, uint32_t y, relation lower, relation upper)
{
    num a = num_neg(s->a, coefficient_in(&lower, y));
    num b = coefficient_in(&upper, y);
    relation room = combine(s, b, lower, a, upper);
    room.kind = upper.kind == IS_BELOW_ZERO ? IS_BELOW_ZERO : lower.kind;
    if (!s->axes[y].whole)
        return room;
    if ((is_whole(s, &lower) && num_is_one(a)) || (is_whole(s, &upper) && num_is_one(b)))
        return room;
    /* Bounds that are a whole unit apart have an integer between; integer sums need less. */
    num saved = num_of(is_whole(s, &lower) && is_whole(s, &upper));
    room.constant =
        num_add_product(s->a, room.constant, num_sub(s->a, a, saved), num_sub(s->a, b, saved));
    return room;
}

static bool pair_bounds(projector *s, uint32_t y)
{
    uint32_t before = s->relations.count;
    if ((uint64_t)s->lower.count * s->upper.count > s->lower.count + s->upper.count + SPARE_PAIRS)
        return false;
    vec_each (lower, &s->lower) {
        vec_each (upper, &s->upper) {
            relation room = room_between(s, y, *lower, *upper);
            if (num_sign(value_at_point(s, &room)) >= (room.kind == IS_BELOW_ZERO ? 0 : 1)) {
                s->relations.count = before;
                return false;
            }
            vec_push(s->pool, &s->relations, room);
        }
    }
    return true;
}

/* The lower bound that is nearest at the point, and how far the axis is above it. */
static relation nearest_lower(projector *s, uint32_t y, num *distance)
{
    const relation *nearest = NULL;
    vec_each (r, &s->lower) {
        num gap = num_div(s->a, value_at_point(s, r), coefficient_in(r, y));
        int order = nearest ? num_compare(gap, *distance) : -1;
        if (order < 0 || (order == 0 && r->kind == IS_BELOW_ZERO)) {
            nearest = r;
            *distance = gap;
        }
    }
    return *nearest;
}

/* Puts a real axis on its nearest lower bound, or just above a strict one. */
static void lower_real_axis(projector *s, uint32_t y)
{
    num distance;
    relation nearest = nearest_lower(s, y, &distance);
    if (nearest.kind == IS_BELOW_ZERO) {
        vec_each (r, &s->lower)
            r->kind = IS_AT_MOST_ZERO;
        vec_each (r, &s->upper)
            r->kind = IS_BELOW_ZERO;
    }
    return_bounds(s);
    substitute_by(s, y, nearest);
}

/* Puts a whole axis at a fixed distance above its nearest lower bound, or else at its value. */
static void lower_whole_axis(projector *s, uint32_t y)
{
    num distance;
    relation nearest = nearest_lower(s, y, &distance);
    bool is_unit = num_equal(coefficient_in(&nearest, y), NUM_MINUS_ONE);
    return_bounds(s);
    s->policy_mattered |= !is_unit;
    if (!is_whole(s, &nearest) || (!is_unit && s->policy == PREFER_RUN)) {
        shift_by(s, y, NUM_MINUS_ONE, y, s->axes[y].value);
        return;
    }
    /* No other lower bound is nearer, and one as near is not strict, so this breaks none. */
    s->axes[y].value = num_sub(s->a, s->axes[y].value, num_floor(s->a, distance));
    nearest.constant = num_sub(s->a, nearest.constant, value_at_point(s, &nearest));
    nearest.kind = IS_ZERO;
    vec_push(s->pool, &s->relations, nearest);
    solve_whole_equation(s, &vec_last(&s->relations));
}

/* The axis may be left in place under another meaning, and another one gone instead. */
static void eliminate(projector *s, uint32_t y)
{
    vec_each (r, &s->relations) {
        if (r->kind == IS_ZERO && !num_is_zero(coefficient_in(r, y))) {
            substitute_by(s, y, *r);
            return;
        }
    }
    take_bounds(s, y);
    if (pair_bounds(s, y))
        return;
    if (s->axes[y].whole)
        lower_whole_axis(s, y);
    else
        lower_real_axis(s, y);
}

/* ---- The whole ---- */

static bool may_project(const projector *s)
{
    return !env_spend_unpaused(s->pool->env, 0) && !quota_is_spent(s->pool->env, s->quota);
}

static bool eliminate_others(projector *s, uint32_t axis_count)
{
    for (uint32_t y = 1; y < axis_count && may_project(s); y++)
        if (!s->axes[y].whole)
            eliminate(s, y);
    for (uint32_t i = 0; i < s->relations.count && may_project(s); i++)
        if (s->relations.items[i].kind == IS_ZERO)
            solve_whole_equation(s, &s->relations.items[i]);
    for (uint32_t i = 0; i < s->relations.count && may_project(s);) {
        const relation *r = &s->relations.items[i++];
        if (r->count > 0 && r->summands[r->count - 1].axis != SUBJECT) {
            eliminate(s, r->summands[r->count - 1].axis);
            i = 0;
        }
    }
    return may_project(s);
}

static interval_set subject_values(projector *s)
{
    interval_set values = intervals_everything();
    vec_each (r, &s->relations) {
        if (r->count == 0)
            continue;
        num root = num_div(s->a, num_neg(s->a, r->constant), r->summands->coefficient);
        end_kind end = r->kind == IS_BELOW_ZERO ? END_OPEN : END_CLOSED;
        interval ray = {root, root, end, end};
        if (r->kind != IS_ZERO)
            *(num_sign(r->summands->coefficient) > 0 ? &ray.low_end : &ray.high_end) = END_INFINITE;
        values = intervals_intersect(s->a, values, intervals_of(s->a, ray, s->axes[SUBJECT].whole));
    }
    return values;
}

strided_interval polyhedron_project(polyhedron *r, projection_policy policy, uint64_t work)
{
    projector s = {.pool = r->pool, .a = &r->numbers, .scale = NUM_ONE, .policy = policy};
    s.quota = quota_of(r->pool->env, work);
    s.axes = arena_copy(s.a, r->axes.items, r->axes.count * sizeof *s.axes);
    vec_append(s.pool, &s.relations, r->relations.items, r->relations.count);
    num point = r->axes.items[SUBJECT].value;
    if (!eliminate_others(&s, r->axes.count))
        return (strided_interval){.range = {.low = point, .high = point}};
    r->policy_mattered = s.policy_mattered;
    interval range = subject_values(&s).items[0];
    range.low = num_add_product(s.a, s.offset, s.scale, range.low);
    range.high = num_add_product(s.a, s.offset, s.scale, range.high);
    return (strided_interval){range, s.axes[SUBJECT].whole ? s.scale : NUM_ZERO, point};
}

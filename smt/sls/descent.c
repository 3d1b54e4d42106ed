/* A descent takes a broken condition down to the inputs. Each node passes its target on to one of
 * its operands, or to a few, and the inputs then draw values that meet theirs. This file has the
 * walk, the connectives and the choices. */
#include "smt/sls/internal.h"

enum {
    FREE_TARGETS = 256, /* of a descent, besides one for each node */
    SWITCH_ONE_IN = 6,  /* choices take the other branch, where the present one could do too */
    WORK_PER_TARGET = 6,
};

bool want(sls *s, sls_target t)
{
    vec_push(s->pool, &s->descent->pending, t);
    return true;
}

bool want_range(sls *s, sls_id id, interval range)
{
    return want(s, (sls_target){id, TARGET_RANGE, .range = range});
}

bool want_value(sls *s, sls_id id, value v)
{
    if (v.kind == VALUE_NUMBER)
        return want_range(s, id, interval_at(v.number));
    return want(s, (sls_target){id, TARGET_TEXT, .text = v});
}

bool want_other(sls *s, sls_id id)
{
    return want(s, (sls_target){.node = id, .kind = TARGET_OTHER});
}

static bool want_condition(sls *s, const sls_wire *condition, bool truth)
{
    sls_kind kind = sls_at(s, condition->node)->kind;
    if (kind == SLS_ALL || kind == SLS_SAME || kind == SLS_MATCH)
        return want_range(s, condition->node,
                          interval_at(num_of(condition_holds(condition, NUM_ONE) == truth)));
    if (condition->set.count == 1 && truth != condition->negated)
        return want_range(s, condition->node, *condition->set.items);
    interval_set values = condition_values(s->graph, &s->values, condition, truth);
    if (values.count == 0)
        return false;
    num now = sls_number(s, condition->node);
    uint32_t at = set_position(values, now);
    if (values.count > 1 && !interval_has(&values.items[at], now)) {
        if (!s->descent->is_timid)
            at = random_below(s, values.count);
        else if (at > 0 && rng_flip(s->random))
            at--;
    }
    return want_range(s, condition->node, values.items[at]);
}

/* ---- Numbers that meet a target ---- */

bool meets_range_target(arena *a, const sls_target *t, num n)
{
    if (!interval_has(&t->range, n))
        return false;
    return num_is_zero(t->modulus) ||
           (num_is_int(n) && num_is_zero(num_mod(a, num_sub(a, n, t->residue), t->modulus)));
}

/* By Euclid's extended algorithm. */
bool divide_congruence(arena *a, sls_target *t, num factor, num rest)
{
    if (!num_is_int(factor) || !num_is_int(rest))
        return false;
    num divisor = t->modulus, next = num_mod(a, factor, t->modulus);
    num multiple = NUM_ZERO, next_multiple = NUM_ONE;
    while (!num_is_zero(next)) {
        num times = num_neg(a, num_int_div(a, divisor, next));
        num remainder = num_add_product(a, divisor, times, next);
        num combined = num_add_product(a, multiple, times, next_multiple);
        divisor = next;
        multiple = next_multiple;
        next = remainder;
        next_multiple = combined;
    }
    rest = num_mod(a, rest, t->modulus);
    if (!num_is_zero(num_mod(a, rest, divisor)))
        return false;
    t->modulus = num_int_div(a, t->modulus, divisor);
    t->residue = num_mod(a, num_mul(a, multiple, num_int_div(a, rest, divisor)), t->modulus);
    return true;
}

static num draw_in(sls *s, interval from, bool whole, num now)
{
    arena *a = &s->values;
    if (!s->descent->is_timid)
        return draw_number(a, s->random, from, whole, DRAW_EVEN, now);
    num nearest = interval_clamp(from, now);
    if (by_chance(s, 3) && interval_has(&from, nearest) && (!whole || num_is_int(nearest)))
        return nearest;
    return draw_near(a, s->random, from, whole, now);
}

bool pick_number(sls *s, const sls_target *t, num *picked)
{
    arena *a = &s->values;
    bool whole = sls_at(s, t->node)->is_whole;
    num now = sls_number(s, t->node);
    if (num_is_zero(t->modulus)) {
        if (interval_is_void(t->range))
            return false;
        *picked = draw_in(s, t->range, whole, now);
        return true;
    }
    interval shifted = interval_shifted(a, t->range, num_neg(a, t->residue));
    interval steps = interval_unscaled(a, shifted, t->modulus, true);
    if (interval_is_void(steps))
        return false;
    num steps_now = num_int_div(a, num_floor(a, num_sub(a, now, t->residue)), t->modulus);
    *picked = num_add_product(a, t->residue, draw_in(s, steps, true, steps_now), t->modulus);
    return true;
}

/* ---- Inputs that are numbers ---- */

static bool arrive(sls *s, const sls_target *t)
{
    vec_each (earlier, &s->descent->arrived) {
        if (earlier->node != t->node)
            continue;
        interval both = interval_meet(earlier->range, t->range);
        if (!num_is_zero(t->modulus) || interval_is_void(both))
            *earlier = *t;
        if (!interval_is_void(both))
            earlier->range = both;
        return true;
    }
    vec_push(s->pool, &s->descent->arrived, *t);
    return true;
}

/* Keeps the target within a further range, unless nothing would be left of it. */
static void narrow_if_possible(sls_target *t, interval to)
{
    interval both = interval_meet(t->range, to);
    if (!interval_is_void(both))
        t->range = both;
}

/* Keeps a target within the node's leeway. Where they do not meet, a timid descent may go only as
 * far as the leeway allows, and leave the rest to another node. */
static void heed_leeway(sls *s, sls_target *t)
{
    arena *a = &s->values;
    if (s->descent->is_lenient)
        return;
    interval leeway = sls_leeway(s, a, t->node), both = interval_meet(t->range, leeway);
    num now = sls_number(s, t->node);
    if (!interval_is_void(both)) {
        t->range = both;
    } else if (s->descent->is_timid && interval_has(&leeway, now) && num_is_zero(t->modulus)) {
        num limit = interval_clamp(leeway, interval_clamp(t->range, now));
        if (num_equal(limit, now) || !sls_at(s, t->node)->is_whole || by_chance(s, 4))
            return;
        enum { LAST_PART = 8 }; /* of the way to the limit, in which it ends */
        num near = num_sub(a, limit, num_int_div(a, num_sub(a, limit, now), num_of(LAST_PART)));
        t->range = interval_between(num_min(near, limit), num_max(near, limit));
        s->descent->is_partial = true;
    }
}

static bool settle_input(sls *s, sls_target t)
{
    arena *a = &s->values;
    const sls_node *n = sls_at(s, t.node);
    num picked = sls_number(s, t.node);
    if (meets_range_target(a, &t, picked))
        return true;
    interval asked = t.range;
    heed_leeway(s, &t);
    t.range = interval_meet(t.range, intervals_hull(n->reach));
    narrow_if_possible(&t, intervals_hull(s->inputs[n->input].usual));
    if (n->reach.count > 1) {
        interval_set left = intervals_intersect(a, n->reach, intervals_of(a, t.range, n->is_whole));
        if (left.count == 0)
            left = intervals_intersect(a, n->reach, intervals_of(a, asked, n->is_whole));
        if (left.count == 0)
            return false;
        t.range = asked = draw_interval(s->random, left, n->is_whole, DRAW_VARIED);
    }
    if (!pick_number(s, &t, &picked)) {
        t.range = asked;
        if (!pick_number(s, &t, &picked))
            return false;
    }
    /* The stride goes before the target, which a later step can pursue further. */
    picked = sls_snap(s, n->input, picked, t.range);
    picked = sls_snap(s, n->input, picked, n->reach.items[set_position(n->reach, picked)]);
    vec_push(s->pool, &s->descent->move, (sls_change){t.node, value_number(picked)});
    return true;
}

/* ---- Connectives and choices ---- */

static bool invert_conjunction(sls *s, const sls_target *t)
{
    enum { FEW_FAILING = 3 }; /* are all mended at once, half the time */
    const sls_node *n = sls_at(s, t->node);
    uint32_t start = random_below(s, n->arity);
    if (!interval_has(&t->range, NUM_ONE)) {
        for (uint32_t i = 1; i < n->arity && s->cells[n->wires[start].node].is_decided; i++)
            start = (start + 1) % n->arity;
        return want_condition(s, &n->wires[start], false);
    }
    bool takes_all = sls_value(s, t->node).index <= FEW_FAILING && rng_flip(s->random);
    s->work += n->arity / 2;
    for (uint32_t i = 0; i < n->arity; i++) {
        const sls_wire *w = &n->wires[(start + i) % n->arity];
        if (!sls_holds(s, w) && (!want_condition(s, w, true) || !takes_all))
            return s->descent->pending.count > 0;
    }
    return true;
}

static bool could_meet(sls *s, sls_id id, const sls_target *t)
{
    arena *a = &s->values;
    const sls_node *n = sls_at(s, id);
    value fixed = n->kind == SLS_CONSTANT ? n->constant : sls_value(s, id);
    if (t->kind == TARGET_RANGE && sls_is_fixed(s, id))
        return meets_range_target(a, t, fixed.number);
    if (t->kind == TARGET_RANGE) {
        num from = t->range.low_end == END_INFINITE ? t->range.high : t->range.low;
        uint32_t at = t->range.low_end == END_INFINITE ? 0 : set_position(n->reach, from);
        return !interval_is_void(interval_meet(n->reach.items[at], t->range));
    }
    if (!sls_is_fixed(s, id))
        return true;
    if (t->kind == TARGET_TEXT)
        return value_equal(a, fixed, t->text);
    if (t->kind == TARGET_LENGTH)
        return interval_has(&t->range, num_of(fixed.index));
    if (t->kind == TARGET_PATTERN)
        return sls_matches(s, t->pattern, fixed);
    return !value_equal(a, fixed, sls_value(s, t->node));
}

static bool invert_choice(sls *s, const sls_target *t)
{
    const sls_node *n = sls_at(s, t->node);
    uint32_t active = active_branch(s, n), branch = active;
    bool can_stay = could_meet(s, n->wires[active].node, t);
    bool can_switch =
        !s->cells[n->wires[0].node].is_decided && could_meet(s, n->wires[3 - active].node, t);
    if (!can_stay && !can_switch)
        return false;
    if (!can_stay || (can_switch && by_chance(s, t->is_dormant ? 2 : SWITCH_ONE_IN)))
        branch = 3 - active;
    sls_target inner = *t;
    inner.node = n->wires[branch].node;
    inner.is_dormant |= branch != active;
    if (t->kind != TARGET_OTHER || branch == active)
        want(s, inner);
    /* A condition that holds is asked for too, as in a table whose every level tests one index. */
    return !inner.is_dormant || want_condition(s, &n->wires[0], branch == 1);
}

/* ---- The walk ---- */

static bool change_anyhow(sls *s, const sls_target *t)
{
    const sls_node *n = sls_at(s, t->node);
    if (n->kind == SLS_INPUT) {
        vec_push(s->pool, &s->descent->move, (sls_change){t->node, sls_draw_input(s, n->input)});
        return true;
    }
    if (n->kind == SLS_CHOICE)
        return invert_choice(s, t);
    for (uint32_t i = 0, start = random_below(s, n->arity + 1); i < n->arity; i++) {
        sls_id operand = n->wires[(start + i) % n->arity].node;
        if (!sls_is_fixed(s, operand))
            return want_other(s, operand);
    }
    return false;
}

static bool invert_number(sls *s, sls_target *t)
{
    arena *a = &s->values;
    const sls_node *n = sls_at(s, t->node);
    t->range = interval_meet(t->range, intervals_hull(n->reach));
    if (n->is_whole)
        t->range = interval_rounded(a, t->range);
    if (interval_is_void(t->range))
        return false;
    if (n->kind == SLS_INPUT)
        return arrive(s, t);
    num now = sls_number(s, t->node);
    if (meets_range_target(a, t, now) && (n->kind != SLS_CHOICE || !t->is_dormant))
        return n->kind != SLS_SUM || n->arity > 1 || invert_arithmetic(s, t);
    if (n->kind == SLS_ALL)
        return invert_conjunction(s, t);
    heed_leeway(s, t);
    if (s->descent->measure.node == NO_SLS_ID && n->kind <= SLS_FLOOR &&
        interval_width(intervals_hull(n->reach)) > 1)
        s->descent->measure = *t;
    if (n->kind == SLS_CHOICE)
        return invert_choice(s, t);
    if (n->kind == SLS_CLASHES)
        return invert_clashes(s, t);
    if (n->kind >= SLS_SLICE && n->kind <= SLS_BITWISE)
        return invert_bits(s, t);
    return n->kind > SLS_CLASHES ? invert_string_test(s, t)
                                 : n->kind != SLS_CONSTANT && invert_arithmetic(s, t);
}

static bool invert(sls *s, sls_target *t)
{
    const sls_node *n = sls_at(s, t->node);
    if (t->kind == TARGET_RANGE && !s->cells[t->node].is_decided)
        return invert_number(s, t);
    if (sls_is_fixed(s, t->node))
        return t->kind != TARGET_OTHER && could_meet(s, t->node, t);
    if (t->kind == TARGET_OTHER && !(n->is_string && n->kind != SLS_CHOICE))
        return change_anyhow(s, t);
    if (n->kind == SLS_CHOICE)
        return invert_choice(s, t);
    return invert_string(s, t) || (t->kind == TARGET_OTHER && change_anyhow(s, t));
}

bool sls_propose(sls *s, const sls_wire *condition, bool is_timid)
{
    enum { ANYHOW_ONE_IN = 2 }; /* dead ends of a timid descent change some input below them */
    sls_descent *d = s->descent;
    d->pending.count = d->arrived.count = d->drafts.count = d->move.count = 0;
    d->is_timid = is_timid;
    d->is_partial = d->is_lenient = false;
    d->measure.node = NO_SLS_ID;
    if (!want_condition(s, condition, true))
        return false;
    for (uint32_t left = FREE_TARGETS + s->graph->nodes.count; d->pending.count > 0; left--) {
        sls_target t = vec_pop(&d->pending);
        s->work += WORK_PER_TARGET;
        if (left > 0 && (invert(s, &t) || d->is_lenient))
            continue;
        if (left == 0 || !is_timid || t.kind == TARGET_OTHER || !by_chance(s, ANYHOW_ONE_IN))
            return false;
        d->is_partial = true;
        want_other(s, t.node);
    }
    for (uint32_t i = 0; i < d->arrived.count; i++)
        if (!settle_input(s, d->arrived.items[i]) && !d->is_lenient)
            return false;
    return d->move.count > 0;
}

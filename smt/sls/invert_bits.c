/* What the operands of a bit operator must be for it to meet a target. The bits that do not matter
 * mostly stay as they are, since other constraints may rest on them. */
#include "base/num_bits.h"
#include "smt/sls/internal.h"

#include <stdlib.h>

enum {
    RESULT_TRIES = 4,   /* for a value of the target that one operand can give alone */
    DISTANCE_TRIES = 8, /* for a shift's distance */
    STIR_ONE_IN = 8,    /* inversions draw the bits that do not matter afresh */
};

static num any_bits(sls *s, uint32_t width)
{
    return rng_num_below(&s->values, s->random, num_shift_left(&s->values, NUM_ONE, width));
}

/* The bits of `chosen` where the mask has ones, and elsewhere those of `others`. */
static num blend_bits(arena *a, num mask, num chosen, num others)
{
    return num_bit_xor(a, others, num_bit_and(a, mask, num_bit_xor(a, chosen, others)));
}

static bool may_become(const sls *s, sls_id id, num n)
{
    return set_holds(sls_at(s, id)->reach, n);
}

static bool want_number(sls *s, sls_id id, num n)
{
    return want_range(s, id, interval_at(n));
}

/* ---- Slices, and counts of ones ---- */

static bool want_field(sls *s, const sls_node *n, num field)
{
    arena *a = &s->values;
    sls_id operand = n->wires[0].node;
    uint32_t low = n->bits.low, end = low + n->bits.width;
    num mask = num_shift_left(a, num_wrap(a, NUM_MINUS_ONE, n->bits.width), low);
    num start = num_shift_left(a, field, low);
    num next = blend_bits(a, mask, start, sls_number(s, operand));
    if (may_become(s, operand, next) && !by_chance(s, STIR_ONE_IN))
        return want_number(s, operand, next);
    if (rng_flip(s->random))
        return want(s, (sls_target){operand, TARGET_RANGE, .range = ALL_NUMBERS,
                                    .modulus = num_shift_left(a, NUM_ONE, end),
                                    .residue = num_wrap(a, next, end)});
    num below = num_wrap(a, NUM_MINUS_ONE, low);
    next = blend_bits(a, below, NUM_ZERO, next);
    return want_range(s, operand, interval_between(next, num_add(a, next, below)));
}

/* The bits of a slice that its operand can have set. */
static num open_bits(sls *s, const sls_node *n)
{
    const sls_node *operand = sls_at(s, n->wires[0].node);
    num mask = NUM_MINUS_ONE;
    if (operand->kind == SLS_BITWISE && operand->bits.op == BITS_AND &&
        sls_at(s, operand->wires[1].node)->kind == SLS_CONSTANT)
        mask = sls_number(s, operand->wires[1].node);
    return num_slice(&s->values, mask, n->bits.low, n->bits.width);
}

/* Flips bits at random, to come to the wanted count. */
static num with_ones(sls *s, const sls_node *n, uint32_t wanted)
{
    arena *a = &s->values;
    num field = num_slice(a, sls_number(s, n->wires[0].node), n->bits.low, n->bits.width);
    uint32_t ones = num_count_ones(field), words = n->bits.width / 64 + 1;
    num candidates = wanted < ones ? field : num_bit_xor(a, field, open_bits(s, n));
    uint32_t left = wanted < ones ? ones - wanted : wanted - ones;
    uint32_t choices = num_count_ones(candidates);
    uint64_t *flips = arena_array(a, uint64_t, words);
    for (uint32_t i = 0; i < words; i++) {
        flips[i] = 0;
        for (uint64_t rest = num_word(candidates, i); rest != 0 && left > 0; rest &= rest - 1) {
            if (random_below(s, choices--) < left) {
                flips[i] |= rest & -rest;
                left--;
            }
        }
    }
    s->work += n->bits.width / 8;
    s->descent->is_partial = true;
    return num_bit_xor(a, field, num_from_words(a, flips, words));
}

static bool invert_field(sls *s, const sls_target *t)
{
    const sls_node *n = sls_at(s, t->node);
    num picked;
    if (!pick_number(s, t, &picked))
        return false;
    if (n->kind == SLS_SLICE)
        return want_field(s, n, picked);
    return want_field(s, n, with_ones(s, n, (uint32_t)picked.top));
}

/* ---- And, or and xor ---- */

/* The operand that comes nearest to giving the result, beside the other. */
static num operand_for(sls *s, const sls_node *n, num result, num own, num other)
{
    arena *a = &s->values;
    if (n->bits.op == BITS_XOR)
        return num_bit_xor(a, result, other);
    num matters = n->bits.op == BITS_AND ? other : num_bit_not(a, other);
    return blend_bits(a, matters, result,
                      by_chance(s, STIR_ONE_IN) ? any_bits(s, n->bits.width) : own);
}

/* Each bit that both operands must have, or lack, and otherwise one of them at random. */
static bool move_both_masks(sls *s, const sls_node *n, num result)
{
    arena *a = &s->values;
    const sls_wire *w = n->wires;
    num x = sls_number(s, w[0].node), y = sls_number(s, w[1].node);
    num wrong = num_bit_xor(a, result, bits_compute(a, n->bits.op, n->bits.width, x, y));
    num mended = num_bit_and(a, wrong, any_bits(s, n->bits.width));
    if (n->bits.op == BITS_XOR) {
        x = num_bit_xor(a, x, mended);
    } else {
        num forced = n->bits.op == BITS_AND ? result : num_bit_not(a, result);
        x = blend_bits(a, num_bit_or(a, mended, forced), result, x);
    }
    y = operand_for(s, n, result, y, x);
    return may_become(s, w[0].node, x) && may_become(s, w[1].node, y) &&
           want_number(s, w[0].node, x) && want_number(s, w[1].node, y);
}

/* Goes down through the wrapping of a node, and through what adds a constant to it or negates it.
 */
static sls_id counted_node(const sls *s, sls_id id)
{
    for (;;) {
        const sls_node *n = sls_at(s, id);
        bool is_counted = n->kind == SLS_SUM && n->arity == 1 &&
                          num_is_small_int(n->wires->factor) && llabs(n->wires->factor.top) == 1;
        if (!is_counted && n->kind != SLS_REMAINDER)
            return id;
        id = n->wires[0].node;
    }
}

/* In `x & x - 1` and `x & -x`, a carry runs to the lowest bit that is set. Inverting one operand
 * would keep that bit, which is mostly bit 0. So `x` becomes one bit, or a mask of any length. */
static bool want_run_of_ones(sls *s, sls_id id, uint32_t width)
{
    arena *a = &s->values;
    interval hull = intervals_hull(sls_at(s, id)->reach);
    if (hull.high_end != END_INFINITE && num_bits(hull.high) < width)
        width = num_bits(hull.high);
    uint32_t low = random_below(s, width), end = low + 1;
    uint32_t shape = random_below(s, 4);
    if (shape == 0)
        low = 0;
    else if (shape == 1)
        end = width;
    s->descent->is_partial = true;
    return want_number(s, id, num_shift_left(a, num_wrap(a, NUM_MINUS_ONE, end - low), low));
}

static bool invert_mask(sls *s, const sls_target *t)
{
    arena *a = &s->values;
    const sls_node *n = sls_at(s, t->node);
    bool has_constant = sls_at(s, n->wires[1].node)->kind == SLS_CONSTANT;
    uint32_t side = !has_constant && rng_flip(s->random);
    sls_id base = counted_node(s, n->wires[0].node);
    if (base == counted_node(s, n->wires[1].node) && !by_chance(s, 2 * STIR_ONE_IN))
        return want_run_of_ones(s, base, n->bits.width);
    num picked;
    for (uint32_t i = 0; i < RESULT_TRIES; i++, side ^= !has_constant) {
        sls_id own = n->wires[side].node;
        num other = sls_number(s, n->wires[!side].node);
        if (!pick_number(s, t, &picked))
            return false;
        num next = operand_for(s, n, picked, sls_number(s, own), other);
        s->work += 6;
        if (may_become(s, own, next) &&
            meets_range_target(a, t, bits_compute(a, n->bits.op, n->bits.width, next, other)))
            return want_number(s, own, next);
    }
    if (!has_constant)
        return move_both_masks(s, n, picked);
    s->descent->is_partial = true;
    return want_number(s, n->wires[0].node, any_bits(s, n->bits.width));
}

/* ---- Shifts and divisions ---- */

static bool try_other_operands(sls *s, const sls_target *t, uint32_t side)
{
    arena *a = &s->values;
    const sls_node *n = sls_at(s, t->node);
    sls_id own = n->wires[side].node;
    num operands[] = {sls_number(s, n->wires[0].node), sls_number(s, n->wires[1].node)};
    interval from = intervals_hull(sls_at(s, own)->reach);
    interval distances = interval_meet(from, interval_between(NUM_ZERO, num_of(n->bits.width)));
    if (side == 1 && n->bits.op >= BITS_SHL && !interval_is_void(distances))
        from = distances;
    for (uint32_t i = 0; i < DISTANCE_TRIES && !interval_is_point(from); i++) {
        operands[side] = draw_number(a, s->random, from, true, DRAW_VARIED, NUM_ZERO);
        s->work += 3;
        if (meets_range_target(
                a, t, bits_compute(a, n->bits.op, n->bits.width, operands[0], operands[1])))
            return want_number(s, own, operands[side]);
    }
    return false;
}

static bool invert_shift(sls *s, const sls_target *t)
{
    arena *a = &s->values;
    const sls_node *n = sls_at(s, t->node);
    sls_id shifted = n->wires[0].node, distance = n->wires[1].node;
    uint32_t width = n->bits.width;
    num picked, now = sls_number(s, shifted);
    if (by_chance(s, 3) && try_other_operands(s, t, 1))
        return true;
    if (!pick_number(s, t, &picked))
        return false;
    uint32_t places = (uint32_t)num_min(sls_number(s, distance), num_of(width)).top;
    num next =
        n->bits.op == BITS_SHL
            ? blend_bits(a, num_wrap(a, NUM_MINUS_ONE, width - places),
                         num_shift_right(a, picked, places), now)
            : num_wrap(a,
                       num_bit_or(a, num_shift_left(a, picked, places), num_wrap(a, now, places)),
                       width);
    if (may_become(s, shifted, next) &&
        meets_range_target(a, t, bits_compute(a, n->bits.op, width, next, num_of(places))))
        return want_number(s, shifted, next);
    if (try_other_operands(s, t, 1))
        return true;
    s->descent->is_partial = true;
    return want_other(s, distance);
}

bool invert_bits(sls *s, const sls_target *t)
{
    const sls_node *n = sls_at(s, t->node);
    if (n->kind != SLS_BITWISE)
        return invert_field(s, t);
    if (n->bits.op <= BITS_XOR)
        return invert_mask(s, t);
    if (n->bits.op >= BITS_SHL)
        return invert_shift(s, t);
    uint32_t side = rng_flip(s->random);
    return try_other_operands(s, t, side) || try_other_operands(s, t, !side);
}

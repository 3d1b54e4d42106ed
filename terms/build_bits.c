/* Builders for bit-vectors. Beyond folding constants, they keep slices and concatenations in a
 * normal form, so a word that is taken apart and put together again is the same term.
 */
#include "base/num_bits.h"
#include "checkers/formulas/formulas.h"
#include "terms/bitvectors.h"
#include "terms/build.h"

#include <assert.h>

/* A concatenation with more parts is not opened by another. That keeps a long chain linear. */
enum { MAX_OPENED_PARTS = 64 };

static term make_op(term_store *ts, bits_op op, sort s, const term *args, uint32_t count)
{
    return term_intern(ts, TERM_BITS_OP, s, op, args, count);
}

/* A term that stands for the operator on these operands. */
static term in_place_of(const term_store *ts, bits_op op, const term *args, uint32_t count, term t)
{
    (void)ts, (void)op, (void)args, (void)count;
    assert(builder_keeps_value(ts, TERM_BITS_OP, op, args, count, t));
    return t;
}

/* Leaves `folding` as it is, since `n` may be in it. */
static term constant_of(term_store *ts, sort s, num n)
{
    return term_number(ts, s, num_wrap(&ts->folding, n, sort_width(ts, s)));
}

term term_bits(term_store *ts, uint32_t width, num n)
{
    sort s = sort_bits(ts, width);
    if (num_sign(n) >= 0 && num_bits(n) <= width)
        return term_number(ts, s, n);
    arena_mark before = arena_here(&ts->folding);
    term t = constant_of(ts, s, n);
    arena_rewind(&ts->folding, before);
    return t;
}

/* ---- Operators on one width ---- */

static bool is_commutative(bits_op op)
{
    return op <= BITS_MUL && op != BITS_SUB;
}

/* What `a op constant` is without the operator, or NO_TERM. */
static term with_constant(term_store *ts, bits_op op, term a, term constant)
{
    if (bits_are_zeros(ts, constant)) {
        if (op == BITS_AND || op == BITS_MUL)
            return constant;
        if (op == BITS_UDIV)
            return term_bits_not(ts, constant);
        if (op == BITS_ULE)
            return term_eq(ts, a, constant);
        return op == BITS_SDIV || op == BITS_SLE ? NO_TERM : a;
    }
    if (num_is_one(term_number_value(ts, constant)) && (op == BITS_MUL || op == BITS_UDIV))
        return a;
    if (!bits_are_ones(ts, constant))
        return NO_TERM;
    switch (op) {
    case BITS_AND:
        return a;
    case BITS_OR:
        return constant;
    case BITS_XOR:
        return term_bits_not(ts, a);
    case BITS_ULE:
        return TRUE_TERM;
    default:
        return NO_TERM;
    }
}

static term with_itself(term_store *ts, bits_op op, term a)
{
    if (op == BITS_AND || op == BITS_OR)
        return a;
    if (op == BITS_ULE || op == BITS_SLE)
        return TRUE_TERM;
    if (op == BITS_XOR || op == BITS_SUB || op == BITS_UREM || op == BITS_SREM || op == BITS_SMOD)
        return term_number(ts, sort_of(ts, a), NUM_ZERO);
    return NO_TERM;
}

/* Of a commutative operator's operands, a constant comes last and otherwise the newer. */
term term_bits_op(term_store *ts, bits_op op, term a, term b)
{
    assert(op <= BITS_SLE && sort_of(ts, a) == sort_of(ts, b) && term_width(ts, a) > 0);
    bool is_order = op == BITS_ULE || op == BITS_SLE;
    if (bits_are_known(ts, a) && bits_are_known(ts, b)) {
        num n = bits_compute(fresh_numbers(ts), op, term_width(ts, a), term_number_value(ts, a),
                             term_number_value(ts, b));
        return is_order ? term_bool(num_is_one(n)) : term_number(ts, sort_of(ts, a), n);
    }
    bool swaps = is_commutative(op) && (bits_are_known(ts, a) || (!bits_are_known(ts, b) && a > b));
    term args[] = {swaps ? b : a, swaps ? a : b};
    term simpler = NO_TERM;
    if (bits_are_known(ts, args[1]))
        simpler = with_constant(ts, op, args[0], args[1]);
    else if (a == b)
        simpler = with_itself(ts, op, a);
    else if (bits_are_zeros(ts, a) && op >= BITS_SHL && op <= BITS_ULE)
        simpler = op == BITS_ULE ? TRUE_TERM : a;
    if (simpler != NO_TERM)
        return in_place_of(ts, op, (term[]){a, b}, 2, simpler);
    return make_op(ts, op, is_order ? SORT_BOOL : sort_of(ts, a), args, 2);
}

static term involution(term_store *ts, bits_op op, term a)
{
    if (term_is_bits_op(ts, a, op))
        return in_place_of(ts, op, &a, 1, term_arg(ts, a, 0));
    if (!bits_are_known(ts, a))
        return make_op(ts, op, sort_of(ts, a), &a, 1);
    arena *numbers = fresh_numbers(ts);
    num n = term_number_value(ts, a);
    n = op == BITS_NOT ? num_bit_not(numbers, n) : num_neg(numbers, n);
    return in_place_of(ts, op, &a, 1, constant_of(ts, sort_of(ts, a), n));
}

term term_bits_not(term_store *ts, term a)
{
    return involution(ts, BITS_NOT, a);
}

term term_bits_neg(term_store *ts, term a)
{
    return involution(ts, BITS_NEG, a);
}

/* ---- Slices and concatenations ---- */

/* A slice that does not look into a concatenation. */
static term plain_slice(term_store *ts, term a, uint32_t low, uint32_t width)
{
    if (width == term_width(ts, a))
        return a;
    sort s = sort_bits(ts, width);
    if (bits_are_known(ts, a))
        return term_number(ts, s,
                           num_slice(fresh_numbers(ts), term_number_value(ts, a), low, width));
    if (kind_of(ts, a) == TERM_EXTRACT) {
        low += term_data(ts, a);
        a = term_arg(ts, a, 0);
    }
    return term_intern(ts, TERM_EXTRACT, s, low, &a, 1);
}

/* Two constants as one, or two neighbouring slices of one term; otherwise NO_TERM. */
static term fused(term_store *ts, term high, term low)
{
    uint32_t low_width = term_width(ts, low), width = term_width(ts, high) + low_width;
    if (bits_are_known(ts, high) && bits_are_known(ts, low)) {
        arena *numbers = fresh_numbers(ts);
        num shifted = num_shift_left(numbers, term_number_value(ts, high), low_width);
        num both = num_bit_or(numbers, shifted, term_number_value(ts, low));
        return term_number(ts, sort_bits(ts, width), both);
    }
    if (kind_of(ts, high) != TERM_EXTRACT || kind_of(ts, low) != TERM_EXTRACT ||
        term_arg(ts, high, 0) != term_arg(ts, low, 0) ||
        term_data(ts, high) != term_data(ts, low) + low_width)
        return NO_TERM;
    return plain_slice(ts, term_arg(ts, low, 0), term_data(ts, low), width);
}

static void append_part(term_store *ts, term part)
{
    term both = ts->scratch.count > 0 ? fused(ts, vec_last(&ts->scratch), part) : NO_TERM;
    if (both != NO_TERM)
        vec_last(&ts->scratch) = both;
    else
        vec_push(ts->pool, &ts->scratch, part);
}

/* The concatenation of what has been appended. */
static term join_parts(term_store *ts, uint32_t width)
{
    if (ts->scratch.count == 1)
        return ts->scratch.items[0];
    return make_op(ts, BITS_CONCAT, sort_bits(ts, width), ts->scratch.items, ts->scratch.count);
}

term term_bits_concat(term_store *ts, const term *parts, uint32_t count)
{
    uint32_t width = 0;
    ts->scratch.count = 0;
    for (const term *part = parts; part < parts + count; part++) {
        width += term_width(ts, *part);
        if (!term_is_bits_op(ts, *part, BITS_CONCAT) || term_arity(ts, *part) > MAX_OPENED_PARTS) {
            append_part(ts, *part);
            continue;
        }
        for (uint32_t i = 0; i < term_arity(ts, *part); i++)
            append_part(ts, term_arg(ts, *part, i));
    }
    return in_place_of(ts, BITS_CONCAT, parts, count, join_parts(ts, width));
}

term term_bits_join(term_store *ts, term high, term low)
{
    return term_bits_concat(ts, (term[]){high, low}, 2);
}

/* If one operand of `*a` has all the bits, moves to it and returns true. */
static bool narrow_to_operand(const term_store *ts, term *a, uint32_t *low, uint32_t width)
{
    uint32_t start = 0;
    if (kind_of(ts, *a) == TERM_EXTRACT) {
        *low += term_data(ts, *a);
        *a = term_arg(ts, *a, 0);
        return true;
    }
    if (!term_is_bits_op(ts, *a, BITS_CONCAT) && !term_is_bits_op(ts, *a, BITS_SIGN_EXTEND))
        return false;
    for (uint32_t i = term_arity(ts, *a); i-- > 0 && start <= *low;) {
        term part = term_arg(ts, *a, i);
        if (*low + width <= start + term_width(ts, part)) {
            *a = part;
            *low -= start;
            return true;
        }
        start += term_width(ts, part);
    }
    return false;
}

static term slice_across_parts(term_store *ts, term concat, uint32_t low, uint32_t width)
{
    ts->scratch.count = 0;
    uint32_t end = term_width(ts, concat);
    for (uint32_t i = 0; i < term_arity(ts, concat); i++) {
        term part = term_arg(ts, concat, i);
        uint32_t start = end - term_width(ts, part);
        uint32_t from = start > low ? start : low, to = end < low + width ? end : low + width;
        if (from < to)
            append_part(ts, plain_slice(ts, part, from - start, to - from));
        end = start;
    }
    return join_parts(ts, width);
}

static term normal_slice(term_store *ts, term a, uint32_t low, uint32_t width)
{
    while (width < term_width(ts, a) && narrow_to_operand(ts, &a, &low, width))
        env_charge(ts->env, 1);
    if (width < term_width(ts, a) && term_is_bits_op(ts, a, BITS_CONCAT))
        return slice_across_parts(ts, a, low, width);
    if (low == 0 && term_is_bits_op(ts, a, BITS_SIGN_EXTEND))
        return term_sign_extend(ts, term_arg(ts, a, 0), width);
    return plain_slice(ts, a, low, width);
}

term term_extract(term_store *ts, term a, uint32_t low, uint32_t width)
{
    assert(width > 0 && low + width <= term_width(ts, a));
    term slice = normal_slice(ts, a, low, width);
    assert(slice == a || builder_keeps_value(ts, TERM_EXTRACT, low, &a, 1, slice));
    return slice;
}

term term_bit_is_set(term_store *ts, term a, uint32_t index)
{
    term bit = term_extract(ts, a, index, 1);
    return term_eq(ts, bit, term_bits(ts, 1, NUM_ONE));
}

term term_zero_extend(term_store *ts, term a, uint32_t width)
{
    uint32_t added = width - term_width(ts, a);
    return added == 0 ? a : term_bits_join(ts, term_bits(ts, added, NUM_ZERO), a);
}

static term normal_extension(term_store *ts, term a, uint32_t width)
{
    uint32_t own = term_width(ts, a);
    sort s = sort_bits(ts, width);
    if (bits_are_known(ts, a))
        return constant_of(ts, s,
                           num_wrap_signed(fresh_numbers(ts), term_number_value(ts, a), own));
    if (term_is_bits_op(ts, a, BITS_CONCAT) && bits_are_zeros(ts, term_arg(ts, a, 0)))
        return term_zero_extend(ts, a, width);
    if (term_is_bits_op(ts, a, BITS_SIGN_EXTEND))
        a = term_arg(ts, a, 0);
    return make_op(ts, BITS_SIGN_EXTEND, s, &a, 1);
}

term term_sign_extend(term_store *ts, term a, uint32_t width)
{
    if (width == term_width(ts, a))
        return a;
    return in_place_of(ts, BITS_SIGN_EXTEND, &a, 1, normal_extension(ts, a, width));
}

/* ---- Integers ---- */

term term_bits_from_int(term_store *ts, term n, uint32_t width)
{
    assert(sort_of(ts, n) == SORT_INT);
    if (kind_of(ts, n) == TERM_NUMBER)
        return term_bits(ts, width, term_number_value(ts, n));
    if (!term_is_bits_op(ts, n, BITS_TO_INT))
        return make_op(ts, BITS_FROM_INT, sort_bits(ts, width), &n, 1);
    term bits = term_arg(ts, n, 0);
    term resized = width < term_width(ts, bits) ? term_extract(ts, bits, 0, width)
                                                : term_zero_extend(ts, bits, width);
    return in_place_of(ts, BITS_FROM_INT, &n, 1, resized);
}

term term_bits_to_int(term_store *ts, term a)
{
    if (bits_are_known(ts, a))
        return term_number(ts, SORT_INT, term_number_value(ts, a));
    return make_op(ts, BITS_TO_INT, SORT_INT, &a, 1);
}

term term_bits_to_signed_int(term_store *ts, term a)
{
    uint32_t top = term_width(ts, a) - 1;
    term weight = term_number(ts, SORT_INT, num_shift_left(fresh_numbers(ts), NUM_ONE, top));
    term sign = term_mul(ts, weight, term_bits_to_int(ts, term_extract(ts, a, top, 1)));
    term rest = top > 0 ? term_bits_to_int(ts, term_extract(ts, a, 0, top)) : term_int(ts, 0);
    return term_sub(ts, rest, sign);
}

/* The operator is applied at a width that holds any result, which must then fit the old one. */
term term_bits_overflow(term_store *ts, bits_op op, bool is_signed, term a, term b)
{
    uint32_t width = term_width(ts, a), wide = op == BITS_MUL ? 2 * width : width + 1;
    if (op == BITS_SDIV) {
        term least = term_bits(ts, width, num_shift_left(fresh_numbers(ts), NUM_ONE, width - 1));
        term is_least = term_eq(ts, a, least);
        return term_and(ts, is_least, term_eq(ts, b, term_bits(ts, width, NUM_MINUS_ONE)));
    }
    term (*extend)(term_store *, term, uint32_t) = is_signed ? term_sign_extend : term_zero_extend;
    term left = extend(ts, a, wide);
    term exact = term_bits_op(ts, op, left, extend(ts, b, wide));
    return term_ne(ts, exact, extend(ts, term_extract(ts, exact, 0, width), wide));
}

term bits_build(term_store *ts, const term_node *head, const term *args)
{
    if (head->kind == TERM_EXTRACT)
        return term_extract(ts, args[0], head->data, sort_width(ts, head->sort));
    switch ((bits_op)head->data) {
    case BITS_NOT:
    case BITS_NEG:
        return involution(ts, (bits_op)head->data, args[0]);
    case BITS_CONCAT:
        return term_bits_concat(ts, args, head->arity);
    case BITS_SIGN_EXTEND:
        return term_sign_extend(ts, args[0], sort_width(ts, head->sort));
    case BITS_FROM_INT:
        return term_bits_from_int(ts, args[0], sort_width(ts, head->sort));
    case BITS_TO_INT:
        return term_bits_to_int(ts, args[0]);
    default:
        return term_bits_op(ts, (bits_op)head->data, args[0], args[1]);
    }
}

/* Bit-vectors: what their operators mean, and how they are written. */
#include "terms/bitvectors.h"

#include "base/num_bits.h"

/* The reader has its own row for an operator without a signature. */
const operator_variant bits_operators[BITS_OP_COUNT + 1] = {
    [BITS_AND] = {.name = "bvand", "W*"},   [BITS_OR] = {.name = "bvor", "W*"},
    [BITS_XOR] = {.name = "bvxor", "W*"},   [BITS_ADD] = {.name = "bvadd", "W*"},
    [BITS_SUB] = {.name = "bvsub", "WW*"},  [BITS_MUL] = {.name = "bvmul", "W*"},
    [BITS_UDIV] = {.name = "bvudiv", "WW"}, [BITS_UREM] = {.name = "bvurem", "WW"},
    [BITS_SDIV] = {.name = "bvsdiv", "WW"}, [BITS_SREM] = {.name = "bvsrem", "WW"},
    [BITS_SMOD] = {.name = "bvsmod", "WW"}, [BITS_SHL] = {.name = "bvshl", "WW"},
    [BITS_LSHR] = {.name = "bvlshr", "WW"}, [BITS_ASHR] = {.name = "bvashr", "WW"},
    [BITS_ULE] = {.name = "bvule", "WW"},   [BITS_SLE] = {.name = "bvsle", "WW"},
    [BITS_NOT] = {.name = "bvnot", "W"},    [BITS_NEG] = {.name = "bvneg", "W"},
    [BITS_CONCAT] = {.name = "concat"},     [BITS_SIGN_EXTEND] = {.name = "sign_extend"},
    [BITS_FROM_INT] = {.name = "int2bv"},   [BITS_TO_INT] = {.name = "bv2nat", "V"},
};

bool bits_are_ones(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_BITS &&
           num_count_ones(term_number_value(ts, t)) == term_width(ts, t);
}

/* ---- Meaning ---- */

static uint32_t shift_distance(num y, uint32_t width)
{
    return num_less(y, num_of(width)) ? (uint32_t)y.top : width;
}

/* On the signed numbers. The quotient is rounded towards zero. */
static num divide_signed(arena *a, bits_op op, num x, num y)
{
    if (num_is_zero(y) && op == BITS_SDIV)
        return num_sign(x) < 0 ? NUM_ONE : NUM_MINUS_ONE;
    if (num_is_zero(y))
        return x;
    num quotient = num_int_div(a, num_abs(a, x), num_abs(a, y));
    if (num_sign(x) != num_sign(y))
        quotient = num_neg(a, quotient);
    if (op == BITS_SDIV)
        return quotient;
    num rest = num_sub(a, x, num_mul(a, quotient, y));
    return op == BITS_SMOD && num_sign(rest) == -num_sign(y) ? num_add(a, rest, y) : rest;
}

/* The result, modulo 2^width. */
static num compute_unwrapped(arena *a, bits_op op, uint32_t width, num x, num y)
{
    switch (op) {
    case BITS_AND:
        return num_bit_and(a, x, y);
    case BITS_OR:
        return num_bit_or(a, x, y);
    case BITS_XOR:
        return num_bit_xor(a, x, y);
    case BITS_ADD:
        return num_add(a, x, y);
    case BITS_SUB:
        return num_sub(a, x, y);
    case BITS_MUL: /* a narrow product needs no big number */
        if (width < 64)
            return num_of((int64_t)((num_word(x, 0) * num_word(y, 0)) & INT64_MAX));
        return num_mul(a, x, y);
    case BITS_UDIV:
        return num_is_zero(y) ? NUM_MINUS_ONE : num_int_div(a, x, y);
    case BITS_UREM:
        return num_is_zero(y) ? x : num_mod(a, x, y);
    case BITS_SHL: {
        uint32_t distance = shift_distance(y, width);
        return num_shift_left(a, num_wrap(a, x, width - distance), distance);
    }
    case BITS_LSHR:
        return num_shift_right(a, x, shift_distance(y, width));
    case BITS_ASHR:
        return num_shift_right(a, num_wrap_signed(a, x, width), shift_distance(y, width));
    case BITS_ULE:
        return num_of(!num_less(y, x));
    case BITS_SLE:
        return num_of(!num_less(num_wrap_signed(a, y, width), num_wrap_signed(a, x, width)));
    default:
        return divide_signed(a, op, num_wrap_signed(a, x, width), num_wrap_signed(a, y, width));
    }
}

num bits_compute(arena *a, bits_op op, uint32_t width, num x, num y)
{
    return num_wrap(a, compute_unwrapped(a, op, width, x, y), width);
}

static num concatenate(arena *a, const term_store *ts, term t, const value *args)
{
    num whole = args[0].number;
    for (uint32_t i = 1; i < term_arity(ts, t); i++) {
        num shifted = num_shift_left(a, whole, term_width(ts, term_arg(ts, t, i)));
        whole = num_bit_or(a, shifted, args[i].number);
    }
    return whole;
}

value bits_eval(model *m, term t, const value *args)
{
    const term_store *ts = m->terms;
    arena *a = &m->results;
    num x = args[0].number;
    uint32_t width = term_width(ts, t), operand_width = term_width(ts, term_arg(ts, t, 0));
    if (kind_of(ts, t) == TERM_EXTRACT)
        return value_number(num_slice(a, x, term_data(ts, t), width));
    bits_op op = (bits_op)term_data(ts, t);
    switch (op) {
    case BITS_ULE:
    case BITS_SLE:
        return value_bool(num_is_one(bits_compute(a, op, operand_width, x, args[1].number)));
    case BITS_NOT:
        return value_number(num_wrap(a, num_bit_not(a, x), width));
    case BITS_NEG:
        return value_number(num_wrap(a, num_neg(a, x), width));
    case BITS_CONCAT:
        return value_number(concatenate(a, ts, t, args));
    case BITS_SIGN_EXTEND:
        return value_number(num_wrap(a, num_wrap_signed(a, x, operand_width), width));
    case BITS_FROM_INT:
        return value_number(num_wrap(a, x, width));
    case BITS_TO_INT:
        return args[0];
    default:
        return value_number(bits_compute(a, op, width, x, args[1].number));
    }
}

/* ---- Writing ---- */

void bits_write_operator(text *out, const term_store *ts, term t)
{
    uint32_t width = term_width(ts, t), data = term_data(ts, t);
    if (kind_of(ts, t) == TERM_EXTRACT)
        text_format(out, "(_ extract %u %u)", data + width - 1, data);
    else if (data == BITS_SIGN_EXTEND)
        text_format(out, "(_ sign_extend %u)", width - term_width(ts, term_arg(ts, t, 0)));
    else if (data == BITS_FROM_INT)
        text_format(out, "(_ int2bv %u)", width);
    else
        text_add(out, bits_operators[data].name);
}

/* In hexadecimal if the width allows. */
static void write_bits(text *out, const term_store *ts, sort s, value x)
{
    uint32_t width = sort_width(ts, s), step = width % 4 == 0 ? 4 : 1;
    text_add(out, step == 4 ? "#x" : "#b");
    for (uint32_t at = width; at > 0;) {
        at -= step;
        uint64_t digit = num_word(x.number, at / 64) >> at % 64 & ((1U << step) - 1);
        text_add_char(out, "0123456789abcdef"[digit]);
    }
}

/* ---- The sort ---- */

static uint32_t count_bit_vectors(const term_store *ts, sort s)
{
    return sort_width(ts, s) < 32 ? 1U << sort_width(ts, s) : MANY_VALUES;
}

static value ranked_bits(arena *a, term_store *ts, sort s, uint32_t rank)
{
    (void)a, (void)ts, (void)s;
    return value_number(num_of(rank));
}

static value zero_bits(arena *a, term_store *ts, sort s)
{
    return ranked_bits(a, ts, s, 0);
}

static term bits_to_term(term_store *ts, sort s, value x, const term *parts)
{
    (void)parts;
    return term_bits(ts, sort_width(ts, s), x.number);
}

const sort_methods bits_sort_methods = {THEORY_BITVECTORS,         .smallest = zero_bits,
                                        .size = count_bit_vectors, .ranked = ranked_bits,
                                        .to_term = bits_to_term,   .write = write_bits};

/* Each arithmetic operator on sums of words, as operators on bit-vectors. */
#include "base/num_bits.h"
#include "smt/bridge/sums.h"
#include "terms/build.h"

static bool is_too_wide(word_sum sum)
{
    return num_bits(sum.low) > MAX_WORD_BITS || num_bits(sum.high) > MAX_WORD_BITS;
}

/* Terms without bits stay as they are. Those without a rest get a twin, for a sum that has bits. */
static bool is_worth_moving(word_sum x, word_sum y)
{
    return (x.has_bits || y.has_bits || (x.rest == NO_TERM && y.rest == NO_TERM)) &&
           !is_too_wide(x) && !is_too_wide(y);
}

static term settled(bit_bridge *b, term original, term moved, bool has_bits)
{
    if (has_bits)
        return moved;
    if (!scoped_has(&b->twin, original))
        scoped_set(b->pool, &b->twin, original, moved);
    return original;
}

static term weighted(bit_bridge *b, uint32_t zeros, term t)
{
    return term_scale(b->terms, num_shift_left(&b->numbers, NUM_ONE, zeros), t);
}

/* What must be taken from all but the rest, so that it is never negative. */
static num offset_of(word_sum sum)
{
    return num_min(sum.low, NUM_ZERO);
}

static word_sum lifted(bit_bridge *b, word_sum sum, num offset)
{
    return word_sum_plus(b, sum, num_neg(&b->numbers, offset));
}

/* ---- Conversions and divisions ---- */

static void note_missed(bit_bridge *b, word_sum operand)
{
    if (operand.rest == NO_TERM)
        return;
    linear_read(&b->sum, operand.rest, NO_TERM);
    vec_each (part, &b->sum.parts)
        if (kind_of(b->terms, part->leaf) == TERM_VAR && term_var_name(b->terms, part->leaf))
            b->has_missed = true;
}

static term low_bits_of(bit_bridge *b, word_sum sum, uint32_t width)
{
    term_store *ts = b->terms;
    term bits = word_sum_bits(b, sum, width);
    if (sum.zeros >= width)
        return bits;
    term rest = term_bits_from_int(ts, sum.rest, width - sum.zeros);
    if (sum.zeros > 0)
        rest = term_bits_join(ts, rest, term_bits(ts, sum.zeros, NUM_ZERO));
    return bridge_tidy(b, term_bits_op(ts, BITS_ADD, bits, rest));
}

/* Of all but the rest. The divisor is positive. */
static term divide_words(bit_bridge *b, term_kind kind, word_sum sum, num divisor)
{
    term_store *ts = b->terms;
    arena *a = &b->numbers;
    num last = num_sub(a, divisor, NUM_ONE), least = num_int_div(a, offset_of(sum), divisor);
    sum = lifted(b, sum, num_mul(a, least, divisor));
    if (kind == TERM_MOD && num_count_ones(divisor) == 1 && !num_is_zero(last)) {
        num greatest = num_min(last, sum.high);
        return word_with_offset(b, word_sum_bits(b, sum, num_bits(greatest)), greatest, NUM_ZERO);
    }
    uint32_t width = num_bits(num_max(sum.high, divisor));
    term dividend = word_sum_bits(b, sum, width);
    term result = bridge_tidy(b, term_bits_op(ts, kind == TERM_MOD ? BITS_UREM : BITS_UDIV,
                                              dividend, term_bits(ts, width, divisor)));
    if (kind == TERM_MOD)
        return word_with_offset(b, result, num_min(last, sum.high), NUM_ZERO);
    return word_with_offset(b, result, num_int_div(a, sum.high, divisor), least);
}

/* Arithmetic divides the rest, and its remainder joins the words. */
static term divide_by_constant(bit_bridge *b, term_kind kind, word_sum sum, num divisor)
{
    term_store *ts = b->terms;
    arena *a = &b->numbers;
    if (sum.rest == NO_TERM)
        return divide_words(b, kind, sum, divisor);
    uint32_t shared = num_trailing_zeros(divisor);
    shared = sum.zeros < shared ? sum.zeros : shared;
    num reduced = num_shift_right(a, divisor, shared), last = num_sub(a, reduced, NUM_ONE);
    term rest = word_sum_rest(b, sum, shared), by = term_number(ts, SORT_INT, reduced);
    if (!num_is_zero(last)) {
        term left = term_bits_from_int(ts, term_divide(ts, TERM_MOD, rest, by), num_bits(last));
        num weight = num_shift_left(a, NUM_ONE, shared);
        sum.words[sum.count++] = (linear_part){weight, left};
        sum.high = num_add_product(a, sum.high, weight, last);
    }
    term result = divide_words(b, kind, sum, divisor);
    return kind == TERM_MOD ? result : term_add(ts, result, term_divide(ts, kind, rest, by));
}

/* Neither is negative. As for terms, a quotient by zero is 0 and a remainder the dividend. */
static term divide_by_words(bit_bridge *b, term_kind kind, word_sum x, word_sum y)
{
    term_store *ts = b->terms;
    uint32_t width = num_bits(num_max(x.high, y.high));
    term dividend = word_sum_bits(b, x, width), divisor = word_sum_bits(b, y, width);
    term result = term_bits_op(ts, kind == TERM_MOD ? BITS_UREM : BITS_UDIV, dividend, divisor);
    if (kind == TERM_INT_DIV) {
        term zero = term_bits(ts, width, NUM_ZERO);
        result = term_ite(ts, bridge_tidy(b, term_eq(ts, divisor, zero)), zero, result);
    }
    return word_with_offset(b, bridge_tidy(b, result), x.high, NUM_ZERO);
}

static term translate_division(bit_bridge *b, term t)
{
    term_store *ts = b->terms;
    term_kind kind = kind_of(ts, t);
    word_sum x = read_word_sum(b, term_arg(ts, t, 0), NO_TERM);
    word_sum y = read_word_sum(b, term_arg(ts, t, 1), NO_TERM);
    if (bit_use_of(ts, t) != BIT_USE_NONE)
        note_missed(b, x);
    if (!is_worth_moving(x, y) || y.rest != NO_TERM)
        return t;
    if (y.count == 0 && !num_is_zero(y.constant)) {
        term result = divide_by_constant(b, kind, x, num_abs(&b->numbers, y.constant));
        if (kind == TERM_INT_DIV && num_sign(y.constant) < 0)
            result = term_neg(ts, result);
        return settled(b, t, result, x.has_bits);
    }
    if (x.rest != NO_TERM || num_sign(x.low) < 0 || num_sign(y.low) < 0)
        return t;
    return settled(b, t, divide_by_words(b, kind, x, y), x.has_bits || y.has_bits);
}

/* ---- Products and choices ---- */

/* With each factor as rest + word + offset, only the products with a rest are not linear. */
static term translate_product(bit_bridge *b, term t)
{
    term_store *ts = b->terms;
    arena *a = &b->numbers;
    const term *factors = term_args(ts, t);
    word_sum x = read_word_sum(b, factors[0], NO_TERM), y = read_word_sum(b, factors[1], NO_TERM);
    if (!is_worth_moving(x, y) || x.count == 0 || y.count == 0)
        return t;
    num x_offset = offset_of(x), y_offset = offset_of(y);
    x = lifted(b, x, x_offset);
    y = lifted(b, y, y_offset);
    term x_bits = word_sum_bits(b, x, num_bits(x.high));
    term y_bits = word_sum_bits(b, y, num_bits(y.high));
    term x_part = word_with_offset(b, x_bits, x.high, x_offset);
    term addends[5] = {term_scale(ts, y_offset, x_part)};
    addends[1] = term_scale(ts, x_offset, word_with_offset(b, y_bits, y.high, NUM_ZERO));
    num greatest = num_mul(a, x.high, y.high);
    uint32_t width = num_bits(num_max(greatest, num_max(x.high, y.high))), count = 3;
    x_bits = term_zero_extend(ts, x_bits, width);
    term product = term_bits_op(ts, BITS_MUL, x_bits, term_zero_extend(ts, y_bits, width));
    addends[2] = word_with_offset(b, bridge_tidy(b, product), greatest, NUM_ZERO);
    if (x.rest != NO_TERM)
        addends[count++] = weighted(b, x.zeros, term_mul(ts, x.rest, factors[1]));
    if (y.rest != NO_TERM)
        addends[count++] = weighted(b, y.zeros, term_mul(ts, y.rest, x_part));
    return settled(b, t, term_sum(ts, addends, count), x.has_bits || y.has_bits);
}

static term translate_choice(bit_bridge *b, term t)
{
    term_store *ts = b->terms;
    const term *args = term_args(ts, t);
    word_sum x = read_word_sum(b, args[1], NO_TERM), y = read_word_sum(b, args[2], NO_TERM);
    if (!is_worth_moving(x, y))
        return t;
    num offset = num_min(offset_of(x), offset_of(y));
    x = lifted(b, x, offset);
    y = lifted(b, y, offset);
    num greatest = num_max(x.high, y.high);
    term then = word_sum_bits(b, x, num_bits(greatest));
    term bits = term_ite(ts, args[0], then, word_sum_bits(b, y, num_bits(greatest)));
    term result = word_with_offset(b, bridge_tidy(b, bits), greatest, offset);
    if (x.rest != NO_TERM || y.rest != NO_TERM) {
        uint32_t zeros = x.zeros < y.zeros ? x.zeros : y.zeros;
        then = word_sum_rest(b, x, zeros);
        term rest = term_ite(ts, args[0], then, word_sum_rest(b, y, zeros));
        result = term_add(ts, result, weighted(b, zeros, rest));
    }
    return settled(b, t, result, x.has_bits || y.has_bits);
}

/* ---- Comparisons ---- */

/* Arithmetic compares the rest with what the words carry into it, which takes few bits. */
static term compare_with_carry(bit_bridge *b, word_sum sum, bool is_equation)
{
    term_store *ts = b->terms;
    num unit = num_shift_left(&b->numbers, NUM_ONE, sum.zeros);
    if (!is_equation)
        sum = word_sum_plus(b, sum, num_sub(&b->numbers, unit, NUM_ONE));
    term total = term_add(ts, sum.rest, divide_words(b, TERM_INT_DIV, sum, unit));
    term zero = term_int(ts, 0);
    if (!is_equation)
        return term_le(ts, total, zero);
    term low = word_sum_bits(b, sum, sum.zeros);
    term is_whole = bridge_tidy(b, term_eq(ts, low, term_bits(ts, sum.zeros, NUM_ZERO)));
    return term_and(ts, is_whole, term_eq(ts, total, zero));
}

static term translate_comparison(bit_bridge *b, term t)
{
    term_store *ts = b->terms;
    bool is_equation = kind_of(ts, t) == TERM_EQ;
    word_sum sum = read_word_sum(b, term_arg(ts, t, 0), term_arg(ts, t, 1));
    if (!sum.has_bits || is_too_wide(sum))
        return t;
    term usual = word_sum_compare(b, sum, is_equation);
    if (sum.rest == NO_TERM)
        return usual;
    term otherwise = sum.zeros == 0 ? t : compare_with_carry(b, sum, is_equation);
    return term_ite(ts, term_eq(ts, sum.rest, term_int(ts, 0)), usual, otherwise);
}

static term translate_distinct(bit_bridge *b, term t)
{
    term_store *ts = b->terms;
    uint32_t count = term_arity(ts, t);
    word_sum *sums = arena_array(&b->numbers, word_sum, count);
    num low = NUM_ZERO, high = NUM_ZERO;
    bool has_bits = false;
    for (uint32_t i = 0; i < count; i++) {
        sums[i] = read_word_sum(b, term_arg(ts, t, i), NO_TERM);
        if (sums[i].rest != NO_TERM || is_too_wide(sums[i]))
            return t;
        has_bits |= sums[i].has_bits;
        low = num_min(low, sums[i].low);
        high = num_max(high, sums[i].high);
    }
    if (!has_bits)
        return t;
    term *words = arena_array(&b->numbers, term, count);
    for (uint32_t i = 0; i < count; i++)
        words[i] = word_sum_bits(b, sums[i], num_bits(num_sub(&b->numbers, high, low)));
    return term_distinct(ts, words, count);
}

static bool takes_integers(const term_store *ts, term t)
{
    for (uint32_t i = kind_of(ts, t) == TERM_ITE; i < term_arity(ts, t); i++)
        if (sort_of(ts, term_arg(ts, t, i)) != SORT_INT)
            return false;
    return term_arity(ts, t) > 0;
}

term bridge_term(bit_bridge *b, term t)
{
    term_store *ts = b->terms;
    if (!takes_integers(ts, t))
        return t;
    arena_clear(&b->numbers);
    if (term_is_bits_op(ts, t, BITS_FROM_INT)) {
        word_sum sum = read_word_sum(b, term_arg(ts, t, 0), NO_TERM);
        note_missed(b, sum);
        return low_bits_of(b, sum, term_width(ts, t));
    }
    switch (kind_of(ts, t)) {
    case TERM_INT_DIV:
    case TERM_MOD:
        return translate_division(b, t);
    case TERM_MUL:
        return term_is_constant(ts, term_arg(ts, t, 0)) ? t : translate_product(b, t);
    case TERM_ITE:
        return translate_choice(b, t);
    case TERM_EQ:
    case TERM_LE:
        return translate_comparison(b, t);
    case TERM_DISTINCT:
        return translate_distinct(b, t);
    default:
        return t;
    }
}

#include "smt/bridge/sums.h"

#include "base/num_bits.h"
#include "terms/build.h"

/* How deep a cut goes into sums and products, whose high bits then need no gates. */
enum { MAX_CUT_DEPTH = 4 };

term bridge_tidy(bit_bridge *b, term t)
{
    bool rewrites = b->pool->env->options.bits_rewrite && concerns_bits(b->terms, t);
    return rewrites ? rewrite_bits(b->rewriter, t) : t;
}

static term tidy_op(bit_bridge *b, bits_op op, term x, term y)
{
    return bridge_tidy(b, term_bits_op(b->terms, op, x, y));
}

/* ---- Reading ---- */

static term without_leading_zeros(term_store *ts, term bits)
{
    if (!term_is_bits_op(ts, bits, BITS_CONCAT) || !bits_are_zeros(ts, term_arg(ts, bits, 0)))
        return bits;
    return term_extract(ts, bits, 0, term_width(ts, bits) - term_width(ts, term_arg(ts, bits, 0)));
}

static num greatest_of(bit_bridge *b, term bits)
{
    if (scoped_has(&b->greatest, bits))
        return term_number_value(b->terms, scoped_get(&b->greatest, bits));
    return num_wrap(&b->numbers, NUM_MINUS_ONE, term_width(b->terms, bits));
}

static void add_word(bit_bridge *b, word_sum *sum, num coefficient, term bits)
{
    arena *a = &b->numbers;
    num greatest = greatest_of(b, bits);
    bits = without_leading_zeros(b->terms, bits);
    num *end = num_sign(coefficient) < 0 ? &sum->low : &sum->high;
    coefficient = num_copy(a, coefficient);
    *end = num_add_product(a, *end, coefficient, num_min(greatest, greatest_of(b, bits)));
    sum->words[sum->count++] = (linear_part){coefficient, bits};
}

/* Reads the sum in hand again, with twins for the leaves that have one. */
static void open_twins(bit_bridge *b)
{
    arena *a = &b->numbers;
    uint32_t count = b->sum.parts.count;
    linear_part *parts = arena_copy(a, b->sum.parts.items, count * sizeof *parts);
    for (uint32_t i = 0; i < count; i++)
        parts[i].coefficient = num_copy(a, parts[i].coefficient);
    term constant = term_number(b->terms, SORT_INT, b->sum.constant);
    linear_clear(&b->sum);
    linear_add(&b->sum, NUM_ONE, constant);
    for (uint32_t i = 0; i < count; i++) {
        term twin = scoped_get(&b->twin, parts[i].leaf);
        linear_add(&b->sum, parts[i].coefficient, twin == ABSENT ? parts[i].leaf : twin);
    }
    linear_finish(&b->sum);
}

word_sum read_word_sum(bit_bridge *b, term t, term minus)
{
    term_store *ts = b->terms;
    word_sum sum = {.zeros = UINT32_MAX};
    bool has_twins = false;
    linear_read(&b->sum, t, minus);
    vec_each (part, &b->sum.parts) {
        sum.has_bits |= term_is_bits_op(ts, part->leaf, BITS_TO_INT);
        has_twins |= scoped_has(&b->twin, part->leaf);
    }
    if (has_twins)
        open_twins(b);
    env_charge(ts->env, 8 + 8 * (uint64_t)b->sum.parts.count);
    sum.words = arena_array(&b->numbers, linear_part, b->sum.parts.count + 1);
    sum.low = sum.high = sum.constant = num_copy(&b->numbers, b->sum.constant);
    uint32_t others = 0;
    vec_each (part, &b->sum.parts) {
        if (term_is_bits_op(ts, part->leaf, BITS_TO_INT)) {
            add_word(b, &sum, part->coefficient, term_arg(ts, part->leaf, 0));
            continue;
        }
        uint32_t zeros = num_trailing_zeros(part->coefficient);
        sum.zeros = zeros < sum.zeros ? zeros : sum.zeros;
        b->sum.parts.items[others++] = *part;
    }
    b->sum.parts.count = others;
    b->sum.constant = NUM_ZERO;
    vec_each (part, &b->sum.parts)
        part->coefficient = num_shift_right(&b->numbers, part->coefficient, sum.zeros);
    sum.rest = others > 0 ? linear_to_term(&b->sum, ts) : NO_TERM;
    return sum;
}

word_sum word_sum_plus(bit_bridge *b, word_sum sum, num addend)
{
    sum.constant = num_add(&b->numbers, sum.constant, addend);
    sum.low = num_add(&b->numbers, sum.low, addend);
    sum.high = num_add(&b->numbers, sum.high, addend);
    return sum;
}

/* ---- Writing ---- */

term word_sum_rest(bit_bridge *b, word_sum sum, uint32_t zeros)
{
    if (sum.rest == NO_TERM)
        return term_int(b->terms, 0);
    return term_scale(b->terms, num_shift_left(&b->numbers, NUM_ONE, sum.zeros - zeros), sum.rest);
}

static term resized(bit_bridge *b, term bits, uint32_t width, uint32_t depth)
{
    term_store *ts = b->terms;
    if (term_width(ts, bits) <= width)
        return term_zero_extend(ts, bits, width);
    term low = term_extract(ts, bits, 0, width);
    if (kind_of(ts, low) != TERM_EXTRACT || term_data(ts, low) > 0 || depth == MAX_CUT_DEPTH)
        return bridge_tidy(b, low);
    term whole = term_arg(ts, low, 0);
    bits_op op = (bits_op)term_data(ts, whole);
    if (kind_of(ts, whole) != TERM_BITS_OP || op < BITS_ADD || op > BITS_MUL)
        return bridge_tidy(b, low);
    term left = resized(b, term_arg(ts, whole, 0), width, depth + 1);
    return tidy_op(b, op, left, resized(b, term_arg(ts, whole, 1), width, depth + 1));
}

static term word_multiple(bit_bridge *b, num factor, term bits, uint32_t width)
{
    term_store *ts = b->terms;
    uint32_t zeros = num_trailing_zeros(factor);
    if (zeros >= width)
        return term_bits(ts, width, NUM_ZERO);
    term odd = term_bits(ts, width - zeros, num_shift_right(&b->numbers, factor, zeros));
    term product = term_bits_op(ts, BITS_MUL, resized(b, bits, width - zeros, 0), odd);
    return zeros == 0 ? product : term_bits_join(ts, product, term_bits(ts, zeros, NUM_ZERO));
}

/* The sizes of the multiples that have this sign, added up in a balanced tree. */
static term add_words(bit_bridge *b, word_sum sum, int sign, uint32_t width)
{
    term *addends = arena_array(&b->numbers, term, 2 * (size_t)sum.count + 1);
    uint32_t first = 0, end = 0;
    for (const linear_part *word = sum.words; word < sum.words + sum.count; word++)
        if (num_sign(word->coefficient) == sign)
            addends[end++] =
                word_multiple(b, num_abs(&b->numbers, word->coefficient), word->leaf, width);
    for (; end - first > 1; first += 2)
        addends[end++] = tidy_op(b, BITS_ADD, addends[first], addends[first + 1]);
    return end > 0 ? addends[first] : term_bits(b->terms, width, NUM_ZERO);
}

term word_sum_bits(bit_bridge *b, word_sum sum, uint32_t width)
{
    term added = add_words(b, sum, 1, width);
    added = tidy_op(b, BITS_ADD, added, term_bits(b->terms, width, sum.constant));
    term subtracted = add_words(b, sum, -1, width);
    return bits_are_zeros(b->terms, subtracted) ? added : tidy_op(b, BITS_SUB, added, subtracted);
}

/* Each side gets the addends that are positive there, so neither can overflow. */
term word_sum_compare(bit_bridge *b, word_sum sum, bool is_equation)
{
    term_store *ts = b->terms;
    arena *a = &b->numbers;
    if (num_sign(sum.low) > 0 || num_sign(sum.high) < 0)
        return term_bool(!is_equation && num_sign(sum.high) < 0);
    if (num_is_zero(sum.high) && !is_equation)
        return TRUE_TERM;
    num left_constant = num_max(sum.constant, NUM_ZERO);
    num right_constant = num_sub(a, left_constant, sum.constant);
    uint32_t width =
        num_bits(num_max(num_add(a, sum.high, right_constant), num_sub(a, left_constant, sum.low)));
    term left = add_words(b, sum, 1, width);
    left = tidy_op(b, BITS_ADD, left, term_bits(ts, width, left_constant));
    term right = add_words(b, sum, -1, width);
    right = tidy_op(b, BITS_ADD, right, term_bits(ts, width, right_constant));
    return is_equation ? bridge_tidy(b, term_eq(ts, left, right))
                       : tidy_op(b, BITS_ULE, left, right);
}

term word_with_offset(bit_bridge *b, term bits, num greatest, num offset)
{
    term_store *ts = b->terms;
    if (term_width(ts, bits) > num_bits(greatest))
        bits = bridge_tidy(b, term_extract(ts, bits, 0, num_bits(greatest)));
    if (!scoped_has(&b->greatest, bits))
        scoped_set(b->pool, &b->greatest, bits, term_number(ts, SORT_INT, greatest));
    term word = term_bits_to_int(ts, bits);
    return term_add(ts, word, term_number(ts, SORT_INT, offset));
}

/* Small results are computed in a register, and the others word by word. */
#include "base/num_bits.h"

#include "base/bignum.h"

uint64_t num_word(num x, uint32_t index)
{
    if (num_is_big(x))
        return bignum_word(x, index);
    if (index == 0)
        return (uint64_t)x.top;
    return x.top < 0 ? UINT64_MAX : 0;
}

static num from_magnitude(arena *a, int sign, const uint64_t *words, uint32_t count)
{
    while (count > 1 && words[count - 1] == 0)
        count--;
    if (count == 1 && words[0] <= INT64_MAX)
        return num_of(sign * (int64_t)words[0]);
    return bignum_from_words(a, sign, words, count);
}

num num_from_words(arena *a, const uint64_t *words, uint32_t count)
{
    return from_magnitude(a, 1, words, count);
}

/* The last word holds the sign. It overwrites the words. */
static num from_complement(arena *a, uint64_t *words, uint32_t count)
{
    if (words[count - 1] >> 63 == 0)
        return from_magnitude(a, 1, words, count);
    bool carry = true;
    for (uint32_t i = 0; i < count; i++) {
        words[i] = ~words[i] + carry;
        carry = carry && words[i] == 0;
    }
    return from_magnitude(a, -1, words, count);
}

/* Enough for a number of so many bits, and its sign. */
static uint32_t words_for(uint32_t bits)
{
    return bits / 64 + 1;
}

typedef enum { BOTH, EITHER, ONE_OF } bit_rule;

static uint64_t combine_words(bit_rule rule, uint64_t x, uint64_t y)
{
    if (rule == BOTH)
        return x & y;
    return rule == EITHER ? x | y : x ^ y;
}

static num combine(arena *a, bit_rule rule, num x, num y)
{
    if (!num_is_big(x) && !num_is_big(y))
        return num_from_int128(a, (int64_t)combine_words(rule, (uint64_t)x.top, (uint64_t)y.top));
    uint32_t count = words_for(num_bits(x) > num_bits(y) ? num_bits(x) : num_bits(y));
    uint64_t *words = arena_array(a, uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        words[i] = combine_words(rule, num_word(x, i), num_word(y, i));
    return from_complement(a, words, count);
}

num num_bit_and(arena *a, num x, num y)
{
    return combine(a, BOTH, x, y);
}

num num_bit_or(arena *a, num x, num y)
{
    return combine(a, EITHER, x, y);
}

num num_bit_xor(arena *a, num x, num y)
{
    return combine(a, ONE_OF, x, y);
}

num num_bit_not(arena *a, num x)
{
    return num_sub(a, NUM_MINUS_ONE, x);
}

/* The 64 bits from bit `low` on. Below bit 0 there are zeros. */
static uint64_t word_from(num x, int64_t low)
{
    if (low < 0)
        return low <= -64 ? 0 : num_word(x, 0) << -low;
    uint32_t index = (uint32_t)(low / 64), offset = (uint32_t)(low % 64);
    uint64_t word = num_word(x, index) >> offset;
    return offset ? word | num_word(x, index + 1) << (64 - offset) : word;
}

static uint64_t *words_from(arena *a, num x, int64_t low, uint32_t count)
{
    uint64_t *words = arena_array(a, uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        words[i] = word_from(x, low + 64 * (int64_t)i);
    return words;
}

num num_shift_left(arena *a, num x, uint32_t places)
{
    if (num_is_zero(x))
        return x;
    if (!num_is_big(x) && places < 64)
        return num_from_int128(a, x.top * ((int128)1 << places));
    if (places > NUM_MAX_BITS)
        env_fail(a->pool->env, FAILURE_LIMIT, "a number has more than %d bits", NUM_MAX_BITS);
    uint32_t count = words_for(num_bits(x) + places);
    return from_complement(a, words_from(a, x, -(int64_t)places, count), count);
}

num num_shift_right(arena *a, num x, uint32_t places)
{
    if (!num_is_big(x))
        return num_of(x.top >> (places < 63 ? places : 63));
    uint32_t count = words_for(num_bits(x) > places ? num_bits(x) - places : 0);
    return from_complement(a, words_from(a, x, places, count), count);
}

num num_slice(arena *a, num x, uint32_t low, uint32_t width)
{
    if (width < 64)
        return num_of((int64_t)(word_from(x, low) & (((uint64_t)1 << width) - 1)));
    if (num_sign(x) >= 0 && num_bits(x) <= (uint64_t)low + width)
        return low == 0 ? x : num_shift_right(a, x, low);
    uint32_t count = words_for(width);
    uint64_t *words = words_from(a, x, low, count);
    words[count - 1] &= ((uint64_t)1 << width % 64) - 1;
    return num_from_words(a, words, count);
}

num num_wrap_signed(arena *a, num x, uint32_t width)
{
    if (!num_bit(x, width - 1))
        return num_wrap(a, x, width);
    return num_bit_not(a, num_wrap(a, num_bit_not(a, x), width));
}

uint32_t num_count_ones(num x)
{
    uint32_t ones = 0;
    for (uint32_t i = words_for(num_bits(x)); i-- > 0;)
        ones += (uint32_t)__builtin_popcountll(num_word(x, i));
    return ones;
}

uint32_t num_trailing_zeros(num x)
{
    uint32_t index = 0;
    while (num_word(x, index) == 0)
        index++;
    return 64 * index + (uint32_t)__builtin_ctzll(num_word(x, index));
}

/* The bits of integers. A negative integer is in two's complement, with ones without end on its
 * left, as in Python. Lifetimes and limits are those of num.h.
 */
#ifndef SONDE_BASE_NUM_BITS_H
#define SONDE_BASE_NUM_BITS_H

#include "base/num.h"

/* Bits 64 * index to 64 * index + 63. */
uint64_t num_word(num x, uint32_t index);

/* The integer that is not negative and has these words, the least significant first. */
num num_from_words(arena *a, const uint64_t *words, uint32_t count);

static inline bool num_bit(num x, uint32_t index)
{
    return num_word(x, index / 64) >> index % 64 & 1;
}

num num_bit_and(arena *a, num x, num y);
num num_bit_or(arena *a, num x, num y);
num num_bit_xor(arena *a, num x, num y);
num num_bit_not(arena *a, num x);

num num_shift_left(arena *a, num x, uint32_t places);
num num_shift_right(arena *a, num x, uint32_t places); /* rounds down */

/* `width` bits from bit `low` on, as a number that is not negative. */
num num_slice(arena *a, num x, uint32_t low, uint32_t width);

/* The number in [0, 2^width) that x equals modulo 2^width. */
static inline num num_wrap(arena *a, num x, uint32_t width)
{
    return num_slice(a, x, 0, width);
}

/* The same in [-2^(width - 1), 2^(width - 1)). */
num num_wrap_signed(arena *a, num x, uint32_t width);

uint32_t num_count_ones(num x);     /* x is not negative */
uint32_t num_trailing_zeros(num x); /* x is not 0 */

#endif

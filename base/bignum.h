/* The general case of each operation in num.h, for num*.c alone. Operands may be small or big, and
 * a result is small whenever it fits.
 */
#ifndef SONDE_BASE_BIGNUM_H
#define SONDE_BASE_BIGNUM_H

#include "base/num.h"

/* The fraction must be in lowest terms. */
num bignum_from_parts(arena *a, int sign, uint128 top, uint128 bottom);

/* The magnitude's words, the least significant first. */
num bignum_from_words(arena *a, int sign, const uint64_t *words, uint32_t count);

/* A run of decimal digits. */
num bignum_parse(arena *a, const char *digits, size_t length);

num bignum_add(arena *a, num x, num y, int sign_of_y);
num bignum_mul(arena *a, num x, num y, bool invert_y);
num bignum_int_div(arena *a, num x, num y);
num bignum_floor(arena *a, num x);
num bignum_part(arena *a, num x, bool denominator);
num bignum_gcd(arena *a, num x, num y);
int bignum_compare(num x, num y);

/* These take a big number. */
uint64_t bignum_word(num x, uint32_t index); /* in two's complement */
double bignum_to_double(num x);
uint32_t bignum_bits(num x);
uint64_t bignum_hash(num x);
void bignum_write_integer(text *out, num x);

#endif

/* Exact rational numbers, passed by value. All zeros is the number 0.
 *
 * A number is in lowest terms. It is *small*, and stands alone, whenever both parts are below 2^63
 * in magnitude. Otherwise it is *big*: a pointer to immutable digits in the arena that was given
 * to the operation that made it.
 *
 * Lifetime: a result may share its digits with an operand, so it is valid while the given arena
 * and the operands are. To keep a number beyond that, `num_copy` it to an arena that lives longer.
 * A long computation reclaims space by copying what it still needs to a new arena.
 *
 * A number with more than NUM_MAX_BITS bits in a part unwinds with FAILURE_LIMIT. In a build
 * without GMP, so does any that would be big.
 */
#ifndef SONDE_BASE_NUM_H
#define SONDE_BASE_NUM_H

#include "base/text.h"

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

enum { NUM_MAX_BITS = 1 << 18 };

typedef struct {
    union {
        int64_t top;
        const struct bignum *big;
    };
    int64_t extra; /* the denominator less one, so 0 for a small integer; -1 if big */
} num;

#define NUM_ZERO ((num){.top = 0})
#define NUM_ONE ((num){.top = 1})
#define NUM_MINUS_ONE ((num){.top = -1})

/* For any integer but INT64_MIN, which is big; `num_from_int128` takes that too. */
static inline num num_of(int64_t n)
{
    return (num){.top = n};
}

num num_from_int128(arena *a, int128 n);
num num_fraction(arena *a, int64_t top, int64_t bottom); /* bottom is not 0 */

/* Reads [-]DIGITS, [-]DIGITS.DIGITS or [-]DIGITS/DIGITS; false if the text is anything else. */
bool num_parse(arena *a, const char *bytes, size_t length, num *result);

/* False without GMP, where a heuristic should keep to small numbers if it has the choice. */
bool num_can_be_big(void);

static inline bool num_is_big(num x)
{
    return x.extra < 0;
}

/* If so, `x.top` is the number. */
static inline bool num_is_small_int(num x)
{
    return x.extra == 0;
}

static inline bool num_is_zero(num x)
{
    return (x.top | x.extra) == 0;
}

static inline bool num_is_one(num x)
{
    return x.top == 1 && x.extra == 0;
}

/* The general cases of the inline functions below. */
bool num_big_is_int(num x);
int num_big_sign(num x);
num num_big_copy(arena *a, num x);
int num_compare_slowly(num x, num y);
num num_add_slowly(arena *a, num x, num y);
num num_sub_slowly(arena *a, num x, num y);
num num_mul_slowly(arena *a, num x, num y);

static inline bool num_is_int(num x)
{
    return x.extra == 0 || (num_is_big(x) && num_big_is_int(x));
}

static inline int num_sign(num x)
{
    return num_is_big(x) ? num_big_sign(x) : (x.top > 0) - (x.top < 0);
}

static inline num num_copy(arena *a, num x)
{
    return num_is_big(x) ? num_big_copy(a, x) : x;
}

/* Negative, zero or positive as x is below, at or above y. */
static inline int num_compare(num x, num y)
{
    if (x.extra == y.extra && x.extra >= 0)
        return (x.top > y.top) - (x.top < y.top);
    return num_compare_slowly(x, y);
}

static inline bool num_equal(num x, num y)
{
    return x.extra == y.extra && (x.top == y.top || (x.extra < 0 && !num_compare_slowly(x, y)));
}

static inline bool num_less(num x, num y)
{
    return num_compare(x, y) < 0;
}

static inline num num_min(num x, num y)
{
    return num_less(y, x) ? y : x;
}

static inline num num_max(num x, num y)
{
    return num_less(x, y) ? y : x;
}

static inline num num_add(arena *a, num x, num y)
{
    int64_t n;
    if (!(x.extra | y.extra) && !__builtin_add_overflow(x.top, y.top, &n) && n != INT64_MIN)
        return num_of(n);
    return num_add_slowly(a, x, y);
}

static inline num num_sub(arena *a, num x, num y)
{
    int64_t n;
    if (!(x.extra | y.extra) && !__builtin_sub_overflow(x.top, y.top, &n) && n != INT64_MIN)
        return num_of(n);
    return num_sub_slowly(a, x, y);
}

static inline num num_mul(arena *a, num x, num y)
{
    int64_t n;
    if (!(x.extra | y.extra) && !__builtin_mul_overflow(x.top, y.top, &n) && n != INT64_MIN)
        return num_of(n);
    return num_mul_slowly(a, x, y);
}

/* sum + x * y */
static inline num num_add_product(arena *a, num sum, num x, num y)
{
    return num_add(a, sum, num_mul(a, x, y));
}

static inline num num_neg(arena *a, num x)
{
    return num_is_big(x) ? num_sub_slowly(a, NUM_ZERO, x) : (num){.top = -x.top, .extra = x.extra};
}

static inline num num_abs(arena *a, num x)
{
    return num_sign(x) < 0 ? num_neg(a, x) : x;
}

num num_div(arena *a, num x, num y); /* y is not 0 */
num num_floor(arena *a, num x);
num num_ceil(arena *a, num x);
num num_numerator(arena *a, num x);
num num_denominator(arena *a, num x);
num num_power(arena *a, num base, uint32_t exponent);

/* On integers. Division is SMT-LIB's: y is not 0, and the remainder is never negative. */
num num_int_div(arena *a, num x, num y);
num num_mod(arena *a, num x, num y);
num num_gcd(arena *a, num x, num y); /* never negative */
num num_lcm(arena *a, num x, num y);

/* False unless x is an integer that fits. */
bool num_to_int64(num x, int64_t *result);
bool num_to_uint64(num x, uint64_t *result);

double num_to_double(num x); /* close; infinite if out of range */
uint32_t num_bits(num x);    /* of the longer of the two parts */
uint64_t num_hash(num x);

/* Writes `p` or `p/q`. */
void num_write(text *out, num x);

/* Writes the exact decimal form with at least `min_places` digits after the point, and no point if
 * there are none. Returns false and writes nothing if x has no such form. */
bool num_write_decimal(text *out, num x, uint32_t min_places);

#endif

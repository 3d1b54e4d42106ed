/* Stands in for bignum.c in a build without GMP. Whatever would make a big number unwinds as a
 * limit, so the functions that take one are never reached.
 */
#include "base/bignum.h"

_Noreturn static void fail_too_big(arena *a)
{
    env_fail(a->pool->env, FAILURE_LIMIT,
             "a number has more than 63 bits, and this build of sonde has no GMP");
}

bool num_can_be_big(void)
{
    return false;
}

num bignum_from_parts(arena *a, int sign, uint128 top, uint128 bottom)
{
    (void)sign, (void)top, (void)bottom;
    fail_too_big(a);
}

num bignum_from_words(arena *a, int sign, const uint64_t *words, uint32_t count)
{
    (void)sign, (void)words, (void)count;
    fail_too_big(a);
}

/* A long run of digits may still be a small number. */
num bignum_parse(arena *a, const char *digits, size_t length)
{
    num n = NUM_ZERO;
    for (size_t i = 0; i < length; i++)
        n = num_add_product(a, num_of(digits[i] - '0'), n, num_of(10));
    return n;
}

#define NEVER_REACHED(type, name, ...)                                                             \
    type name(__VA_ARGS__)                                                                         \
    {                                                                                              \
        __builtin_unreachable();                                                                   \
    }

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */
NEVER_REACHED(num, bignum_add, arena *a, num x, num y, int sign_of_y)
NEVER_REACHED(num, bignum_mul, arena *a, num x, num y, bool invert_y)
NEVER_REACHED(num, bignum_int_div, arena *a, num x, num y)
NEVER_REACHED(num, bignum_floor, arena *a, num x)
NEVER_REACHED(num, bignum_part, arena *a, num x, bool denominator)
NEVER_REACHED(num, bignum_gcd, arena *a, num x, num y)
NEVER_REACHED(int, bignum_compare, num x, num y)
NEVER_REACHED(uint64_t, bignum_word, num x, uint32_t index)
NEVER_REACHED(double, bignum_to_double, num x)
NEVER_REACHED(uint32_t, bignum_bits, num x)
NEVER_REACHED(uint64_t, bignum_hash, num x)
NEVER_REACHED(void, bignum_write_integer, text *out, num x)
NEVER_REACHED(bool, num_big_is_int, num x)
NEVER_REACHED(int, num_big_sign, num x)
NEVER_REACHED(num, num_big_copy, arena *a, num x)
/* NOLINTEND(misc-unused-parameters) */
#pragma GCC diagnostic pop

/* Arithmetic on small numbers in 128 bits. Whatever does not fit goes to bignum.c. */
#include "base/bignum.h"
#include "base/map.h"
#include "base/num_bits.h"

static uint64_t magnitude(int64_t n)
{
    return n < 0 ? -(uint64_t)n : (uint64_t)n;
}

static int64_t bottom_of(num x)
{
    return x.extra + 1;
}

static bool both_small(num x, num y)
{
    return (x.extra | y.extra) >= 0;
}

/* One division evens out the sizes; Stein's binary method does the rest. */
static uint64_t gcd64(uint64_t a, uint64_t b)
{
    uint64_t low = a < b ? a : b;
    uint64_t high = a < b ? b : a;
    if (low <= 1)
        return low ? 1 : high;
    high %= low;
    if (high == 0)
        return low;
    int twos = __builtin_ctzll(low | high);
    low >>= __builtin_ctzll(low);
    do {
        high >>= __builtin_ctzll(high);
        uint64_t difference = high > low ? high - low : low - high;
        low = high < low ? high : low;
        high = difference;
    } while (high != 0);
    return low << twos;
}

/* The fraction is in lowest terms, with a positive bottom. */
static num from_parts(arena *a, int128 top, int128 bottom)
{
    if (top >= -INT64_MAX && top <= INT64_MAX && bottom <= INT64_MAX)
        return (num){.top = (int64_t)top, .extra = top ? (int64_t)bottom - 1 : 0};
    uint128 size = top < 0 ? -(uint128)top : (uint128)top;
    return bignum_from_parts(a, top < 0 ? -1 : 1, size, (uint128)bottom);
}

num num_from_int128(arena *a, int128 n)
{
    return from_parts(a, n, 1);
}

num num_fraction(arena *a, int64_t top, int64_t bottom)
{
    uint64_t common = gcd64(magnitude(top), magnitude(bottom));
    int128 size = magnitude(top) / common;
    return from_parts(a, (top < 0) != (bottom < 0) ? -size : size, magnitude(bottom) / common);
}

int num_compare_slowly(num x, num y)
{
    if (!both_small(x, y))
        return bignum_compare(x, y);
    int128 left = (int128)x.top * bottom_of(y);
    int128 right = (int128)y.top * bottom_of(x);
    return (left > right) - (left < right);
}

static num add_small(arena *a, num x, num y)
{
    int64_t p = bottom_of(x);
    int64_t q = bottom_of(y);
    int64_t common = p == q ? p : (int64_t)gcd64((uint64_t)p, (uint64_t)q);
    if (common == 1)
        return from_parts(a, (int128)x.top * q + (int128)y.top * p, (int128)p * q);
    p /= common;
    int128 top = (int128)x.top * (q / common) + (int128)y.top * p;
    if (top == (int64_t)top) {
        int64_t cancelled = (int64_t)gcd64(magnitude((int64_t)top), (uint64_t)common);
        if (cancelled == 1)
            return from_parts(a, top, (int128)p * q);
        return from_parts(a, (int64_t)top / cancelled, (int128)p * (q / cancelled));
    }
    int64_t cancelled = (int64_t)gcd64(magnitude((int64_t)(top % common)), (uint64_t)common);
    return from_parts(a, top / cancelled, (int128)p * (q / cancelled));
}

num num_add_slowly(arena *a, num x, num y)
{
    return both_small(x, y) ? add_small(a, x, y) : bignum_add(a, x, y, 1);
}

num num_sub_slowly(arena *a, num x, num y)
{
    if (!both_small(x, y))
        return bignum_add(a, x, y, -1);
    return add_small(a, x, (num){.top = -y.top, .extra = y.extra});
}

static void cancel_small(int64_t *top, int64_t *bottom)
{
    if (*bottom == 1)
        return;
    int64_t common = (int64_t)gcd64(magnitude(*top), (uint64_t)*bottom);
    if (common > 1) {
        *top /= common;
        *bottom /= common;
    }
}

num num_mul_slowly(arena *a, num x, num y)
{
    if (!both_small(x, y))
        return bignum_mul(a, x, y, false);
    int64_t p = bottom_of(x);
    int64_t q = bottom_of(y);
    cancel_small(&x.top, &q);
    cancel_small(&y.top, &p);
    return from_parts(a, (int128)x.top * y.top, (int128)p * q);
}

num num_div(arena *a, num x, num y)
{
    if (!both_small(x, y))
        return bignum_mul(a, x, y, true);
    int64_t top = y.top < 0 ? -bottom_of(y) : bottom_of(y);
    return num_mul(a, x, (num){.top = top, .extra = (int64_t)magnitude(y.top) - 1});
}

num num_floor(arena *a, num x)
{
    if (num_is_int(x))
        return x;
    if (num_is_big(x))
        return bignum_floor(a, x);
    return num_of(x.top / bottom_of(x) - (x.top < 0));
}

num num_ceil(arena *a, num x)
{
    return num_is_int(x) ? x : num_add(a, num_floor(a, x), NUM_ONE);
}

num num_numerator(arena *a, num x)
{
    return num_is_big(x) ? bignum_part(a, x, false) : num_of(x.top);
}

num num_denominator(arena *a, num x)
{
    return num_is_big(x) ? bignum_part(a, x, true) : num_of(bottom_of(x));
}

num num_power(arena *a, num base, uint32_t exponent)
{
    num result = NUM_ONE;
    for (; exponent > 0; exponent /= 2) {
        if (exponent % 2)
            result = num_mul(a, result, base);
        if (exponent > 1)
            base = num_mul(a, base, base);
    }
    return result;
}

num num_int_div(arena *a, num x, num y)
{
    if (both_small(x, y))
        return num_of(x.top / y.top - (x.top % y.top < 0 ? num_sign(y) : 0));
    return bignum_int_div(a, x, y);
}

num num_mod(arena *a, num x, num y)
{
    if (!both_small(x, y))
        return num_sub(a, x, num_mul(a, y, num_int_div(a, x, y)));
    int64_t rest = x.top % y.top;
    return num_of(rest < 0 ? rest + (int64_t)magnitude(y.top) : rest);
}

num num_gcd(arena *a, num x, num y)
{
    if (!both_small(x, y))
        return bignum_gcd(a, x, y);
    return num_of((int64_t)gcd64(magnitude(x.top), magnitude(y.top)));
}

num num_lcm(arena *a, num x, num y)
{
    if (num_is_zero(x) || num_is_zero(y))
        return NUM_ZERO;
    return num_abs(a, num_mul(a, x, num_div(a, y, num_gcd(a, x, y))));
}

bool num_to_int64(num x, int64_t *result)
{
    if (num_is_small_int(x)) {
        *result = x.top;
        return true;
    }
    if (!num_is_int(x) || num_sign(x) > 0 || num_bits(x) != 64 ||
        num_word(x, 0) != (uint64_t)INT64_MIN)
        return false;
    *result = INT64_MIN;
    return true;
}

bool num_to_uint64(num x, uint64_t *result)
{
    if (!num_is_int(x) || num_sign(x) < 0 || num_bits(x) > 64)
        return false;
    *result = num_word(x, 0);
    return true;
}

double num_to_double(num x)
{
    return num_is_big(x) ? bignum_to_double(x) : (double)x.top / (double)bottom_of(x);
}

uint32_t num_bits(num x)
{
    if (num_is_big(x))
        return bignum_bits(x);
    return 64 - (uint32_t)__builtin_clzll(magnitude(x.top) | (uint64_t)bottom_of(x));
}

uint64_t num_hash(num x)
{
    return num_is_big(x) ? bignum_hash(x)
                         : hash_mix(hash_mix(1, (uint64_t)x.top), (uint64_t)x.extra);
}

/* Integers of 128 bits, and closed intervals of them.
 *
 * A finite end is below ENDLESS in magnitude, which leaves room to add a million such numbers. An
 * end at ENDLESS or -ENDLESS is no end at all.
 */
#ifndef SONDE_SAMPLER_SPAN_H
#define SONDE_SAMPLER_SPAN_H

#include "base/random.h"

typedef int128 wide;

enum { ENDLESS_BITS = 106 };

#define ENDLESS ((wide)1 << ENDLESS_BITS)

typedef struct {
    wide low, high;
} span;

#define EVERYTHING ((span){-ENDLESS, ENDLESS})
#define EMPTY_SPAN ((span){1, 0})

static inline wide wide_min(wide a, wide b)
{
    return a < b ? a : b;
}

static inline wide wide_max(wide a, wide b)
{
    return a > b ? a : b;
}

static inline wide wide_abs(wide a)
{
    return a < 0 ? -a : a;
}

/* Whether it and its negation fit 64 bits. */
static inline bool wide_is_short(wide a)
{
    return a == (int64_t)a && a != INT64_MIN;
}

static inline bool wide_is_endless(wide a)
{
    return a >= ENDLESS || a <= -ENDLESS;
}

static inline wide wide_clamp(wide a, span s)
{
    return wide_max(s.low, wide_min(a, s.high));
}

/* Rounds down; b is not 0. */
static inline wide wide_floor(wide a, wide b)
{
    if (b == 1 || b == -1)
        return b == 1 ? a : -a;
    wide q = wide_is_short(a) && wide_is_short(b) ? (int64_t)a / (int64_t)b : a / b;
    bool was_rounded_up = q * b != a && (a < 0) != (b < 0);
    return was_rounded_up ? q - 1 : q;
}

static inline wide wide_ceil(wide a, wide b)
{
    return -wide_floor(-a, b);
}

/* SMT-LIB's `div`, whose remainder is never negative; 0 for a divisor of 0. */
static inline wide wide_int_div(wide a, wide b)
{
    if (b == 0)
        return 0;
    return b > 0 ? wide_floor(a, b) : -wide_floor(a, -b);
}

/* The number of bits in a magnitude. */
static inline int wide_bits(wide a)
{
    uint128 size = (uint128)wide_abs(a);
    if (size >> 64)
        return 128 - __builtin_clzll((uint64_t)(size >> 64));
    return size ? 64 - __builtin_clzll((uint64_t)size) : 0;
}

/* The product, or an endless number of its sign if that is too great or a factor is endless. */
static inline wide wide_times(wide a, wide b)
{
    if (wide_is_short(a) && wide_is_short(b))
        return wide_clamp((wide)(int64_t)a * (int64_t)b, EVERYTHING);
    if (wide_bits(a) + wide_bits(b) < 127)
        return wide_clamp(a * b, EVERYTHING);
    return (a < 0) != (b < 0) ? -ENDLESS : ENDLESS;
}

wide wide_gcd(wide a, wide b);

/* For an integer; endless if it is too great. */
wide wide_of_num(num integer);

static inline num wide_to_num(arena *a, wide n)
{
    return wide_is_short(n) ? num_of((int64_t)n) : num_from_int128(a, n);
}

/* top / bottom, for a positive bottom. Quick when that is a power of ten. */
num wide_fraction(arena *a, wide top, int64_t bottom);

static inline span span_at(wide a)
{
    return (span){a, a};
}

static inline bool span_is_empty(span s)
{
    return s.low > s.high;
}

static inline bool span_is_point(span s)
{
    return s.low == s.high;
}

static inline bool span_is_finite(span s)
{
    return s.low > -ENDLESS && s.high < ENDLESS;
}

static inline bool span_has(span s, wide a)
{
    return s.low <= a && a <= s.high;
}

static inline bool span_covers(span outer, span inner)
{
    return outer.low <= inner.low && inner.high <= outer.high;
}

static inline span span_meet(span a, span b)
{
    return (span){wide_max(a.low, b.low), wide_min(a.high, b.high)};
}

static inline bool span_overlaps(span a, span b)
{
    return !span_is_empty(span_meet(a, b));
}

static inline span span_hull(span a, span b)
{
    return (span){wide_min(a.low, b.low), wide_max(a.high, b.high)};
}

/* Brings computed ends back within ENDLESS. A low end that has overflowed upwards becomes the
 * greatest finite number, and likewise a high end, so the span still holds every true value. */
static inline span span_tidy(span s)
{
    return (span){wide_clamp(s.low, (span){-ENDLESS, ENDLESS - 1}),
                  wide_clamp(s.high, (span){1 - ENDLESS, ENDLESS})};
}

static inline span span_shift(span s, wide by)
{
    return span_tidy(
        (span){s.low <= -ENDLESS ? s.low : s.low + by, s.high >= ENDLESS ? s.high : s.high + by});
}

static inline span span_scale(span s, wide factor)
{
    if (factor == 1)
        return s;
    wide a = wide_times(s.low, factor), b = wide_times(s.high, factor);
    return span_tidy(factor < 0 ? (span){b, a} : (span){a, b});
}

/* The integers whose product with a factor, which is not 0, is in the span. */
static inline span span_unscale(span s, wide factor)
{
    if (factor < 0)
        s = (span){-s.high, -s.low};
    factor = wide_abs(factor);
    return (span){s.low <= -ENDLESS ? s.low : wide_ceil(s.low, factor),
                  s.high >= ENDLESS ? s.high : wide_floor(s.high, factor)};
}

/* Exactly uniform in a span that is not empty. */
static inline wide span_draw(span s, rng *r)
{
    uint128 last = (uint128)(s.high - s.low);
    if (last < UINT64_MAX)
        return s.low + (last ? rng_below(r, (uint64_t)last + 1) : 0);
    uint128 mask = ((uint128)1 << wide_bits((wide)last)) - 1, drawn;
    do {
        drawn = (uint128)rng_bits(r) << 64;
        drawn = (drawn | rng_bits(r)) & mask;
    } while (drawn > last);
    return s.low + (wide)drawn;
}

/* A member that a tester would try: an edge, a number near 0 or a power of two, a random magnitude,
 * or any. `unit` is the member that stands for the number 1. */
wide span_draw_spread(span s, wide unit, rng *r);

#endif

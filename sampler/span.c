#include "sampler/span.h"

#include "base/num_bits.h"

wide wide_gcd(wide a, wide b)
{
    a = wide_abs(a);
    b = wide_abs(b);
    while (b != 0) {
        wide rest = a - wide_floor(a, b) * b;
        a = b;
        b = rest;
    }
    return a;
}

wide wide_of_num(num integer)
{
    if (num_is_small_int(integer))
        return integer.top;
    if (num_bits(integer) > ENDLESS_BITS)
        return num_sign(integer) < 0 ? -ENDLESS : ENDLESS;
    /* The double is off by far less than 2^63, and the low bits say by how much. */
    wide near = (wide)num_to_double(integer);
    return near + (int64_t)(num_word(integer, 0) - (uint64_t)near);
}

num wide_fraction(arena *a, wide top, int64_t bottom)
{
    if (bottom == 1 || top == 0)
        return wide_to_num(a, top);
    if (!wide_is_short(top))
        return num_div(a, wide_to_num(a, top), num_of(bottom));
    int64_t n = (int64_t)top, other_primes = bottom >> __builtin_ctzll((uint64_t)bottom);
    while (other_primes % 625 == 0)
        other_primes /= 625;
    while (other_primes % 5 == 0)
        other_primes /= 5;
    if (other_primes != 1)
        return num_fraction(a, n, bottom);
    int twos = __builtin_ctzll((uint64_t)n | (uint64_t)bottom);
    n >>= twos;
    bottom >>= twos;
    while (n % 5 == 0 && bottom % 5 == 0) {
        n /= 5;
        bottom /= 5;
    }
    return (num){.top = n, .extra = bottom - 1};
}

/* A distance of at most `greatest`, each length in bits as likely as another. */
static wide draw_magnitude(wide greatest, rng *r)
{
    int bits = (int)rng_below(r, (uint64_t)wide_bits(greatest) + 1);
    if (bits == 0)
        return 0;
    wide least = (wide)1 << (bits - 1);
    return span_draw((span){least, wide_min(greatest, 2 * least - 1)}, r);
}

/* A number of either sign that the span allows, at a random magnitude from the member nearest 0. */
static wide draw_around_zero(span s, rng *r)
{
    wide origin = wide_clamp(0, s);
    bool upward = origin == s.low || (origin != s.high && rng_flip(r));
    return upward ? origin + draw_magnitude(s.high - origin, r)
                  : origin - draw_magnitude(origin - s.low, r);
}

/* Where machine integers overflow, or else beside any power of two. */
static wide draw_beside_power(span s, rng *r)
{
    static const int word_bits[] = {7, 8, 15, 16, 31, 32, 53, 63};
    int reach = wide_bits(wide_max(wide_abs(s.low), wide_abs(s.high)));
    int bits = word_bits[rng_below(r, sizeof word_bits / sizeof *word_bits)];
    if (bits > reach)
        bits = (int)rng_below(r, (uint64_t)reach + 1);
    wide power = (wide)1 << bits;
    if (s.low < 0 && (s.high <= 0 || rng_flip(r)))
        power = -power;
    return power + (wide)rng_below(r, 3) - 1;
}

wide span_draw_spread(span s, wide unit, rng *r)
{
    enum { FEW = 8, KINDS = 20 }; /* each case below takes one draw in KINDS */
    if (s.high - s.low < FEW)
        return span_draw(s, r);
    span wholes = span_unscale(s, unit);
    wide drawn;
    switch (rng_below(r, KINDS)) {
    case 0:
        return s.low;
    case 1:
        return s.high;
    case 2:
        return rng_flip(r) ? s.low + 1 : s.high - 1;
    case 3:
        drawn = ((wide)rng_below(r, 3) - 1) * unit;
        break;
    case 4:
        drawn = draw_beside_power(wholes, r) * unit;
        break;
    case 5:
        drawn = draw_magnitude(s.high - s.low, r);
        return rng_flip(r) ? s.low + drawn : s.high - drawn;
    case 6:
    case 7:
        drawn = span_is_empty(wholes) ? s.low : draw_around_zero(wholes, r) * unit;
        break;
    case 8:
    case 9:
    case 10:
    case 11:
        return draw_around_zero(s, r);
    default:
        return span_draw(s, r);
    }
    return span_has(s, drawn) ? drawn : span_draw(s, r);
}

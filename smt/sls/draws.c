#include "smt/sls/draws.h"

enum {
    FEW_NUMBERS = 16,      /* are always drawn evenly */
    WIDE_INTERVAL = 40,    /* numbers; so a lone one beside it gets a fortieth of the draws */
    LEAST_STEPS = 1000000, /* across an interval of reals */
};

static num power_of_two(arena *a, uint32_t exponent)
{
    return exponent < 63 ? num_of((int64_t)1 << exponent) : num_power(a, num_of(2), exponent);
}

static num draw_evenly(arena *a, rng *r, num low, num high)
{
    if (num_is_small_int(low) && num_is_small_int(high)) {
        uint64_t offset = rng_below(r, (uint64_t)high.top - (uint64_t)low.top + 1);
        return num_of((int64_t)((uint64_t)low.top + offset));
    }
    return num_add(a, low, rng_num_below(a, r, num_add(a, num_sub(a, high, low), NUM_ONE)));
}

static num draw_of_length(arena *a, rng *r, uint32_t bits, num greatest)
{
    if (bits == 0 || num_is_zero(greatest))
        return NUM_ZERO;
    num least = power_of_two(a, bits - 1);
    num most = num_add(a, least, num_sub(a, least, NUM_ONE));
    return draw_evenly(a, r, num_min(least, greatest), num_min(most, greatest));
}

num draw_distance(arena *a, rng *r, num greatest)
{
    return draw_of_length(a, r, (uint32_t)rng_below(r, num_bits(greatest) + 1), greatest);
}

/* There are few short numbers, so they come less often, or rows would repeat. */
static num draw_long_magnitude(arena *a, rng *r, num greatest)
{
    enum { SHORT_BITS = 10 };
    uint32_t lengths = num_bits(greatest) + 1, bits = (uint32_t)rng_below(r, lengths);
    if (bits < SHORT_BITS && rng_below(r, SHORT_BITS + 1) > bits)
        bits += (uint32_t)rng_below(r, lengths - bits);
    return draw_of_length(a, r, bits, greatest);
}

/* Of either sign that the ends allow, from the member nearest 0. */
static num draw_around_zero(arena *a, rng *r, interval from)
{
    num origin = interval_clamp(from, NUM_ZERO);
    bool upward = num_equal(origin, from.low) || (!num_equal(origin, from.high) && rng_flip(r));
    if (upward)
        return num_add(a, origin, draw_long_magnitude(a, r, num_sub(a, from.high, origin)));
    return num_sub(a, origin, draw_long_magnitude(a, r, num_sub(a, origin, from.low)));
}

/* At or beside an end, zero, or a number at which machine integers overflow. */
static num draw_landmark(arena *a, rng *r, interval from, num unit)
{
    static const uint32_t word_bits[] = {7, 8, 15, 16, 31, 32, 53, 63};
    num step = num_of((int64_t)rng_below(r, 3) - 1);
    switch (rng_below(r, 4)) {
    case 0:
        return num_add(a, from.low, num_of(rng_flip(r)));
    case 1:
        return num_sub(a, from.high, num_of(rng_flip(r)));
    case 2:
        return num_mul(a, step, unit);
    default:
        break;
    }
    uint32_t bits = word_bits[rng_below(r, sizeof word_bits / sizeof *word_bits)];
    if (bits + num_bits(unit) > 62 && !num_can_be_big())
        return step;
    num landmark = num_mul(a, num_add(a, power_of_two(a, bits), step), unit);
    bool is_negative = num_sign(from.low) < 0 && (num_sign(from.high) <= 0 || rng_flip(r));
    return is_negative ? num_neg(a, landmark) : landmark;
}

num draw_integer(arena *a, rng *r, interval from, num unit, draw_style style)
{
    enum { LANDMARK_PERCENT = 4, MOST_MAGNITUDE_PERCENT = 50 };
    double width = interval_width(from);
    if (style == DRAW_EVEN || width < FEW_NUMBERS)
        return draw_evenly(a, r, from.low, from.high);
    /* The wider the interval, the more magnitudes an even draw would miss. */
    uint64_t bits = width < 0x1p62 ? 64 - (uint64_t)__builtin_clzll((uint64_t)width) : 64;
    uint64_t percent = rng_below(r, 100);
    if (percent < LANDMARK_PERCENT) {
        num landmark = draw_landmark(a, r, from, unit);
        if (interval_has(&from, landmark))
            return landmark;
    } else if (style == DRAW_VARIED && percent < LANDMARK_PERCENT + bits &&
               percent < MOST_MAGNITUDE_PERCENT) {
        interval wholes = interval_unscaled(a, from, unit, true);
        if (!num_is_one(unit) && interval_width(wholes) > FEW_NUMBERS && rng_flip(r))
            return num_mul(a, draw_around_zero(a, r, wholes), unit);
        return draw_around_zero(a, r, from);
    }
    return draw_evenly(a, r, from.low, from.high);
}

static interval made_finite(arena *a, interval x, num beside)
{
    num origin = interval_clamp(x, beside);
    num room = num_add(a, num_ceil(a, num_abs(a, origin)), num_of(FEW_NUMBERS));
    if (x.low_end == END_INFINITE)
        x = interval_meet(x, (interval){num_sub(a, origin, room), .high_end = END_INFINITE});
    if (x.high_end == END_INFINITE)
        x = interval_meet(x, (interval){.high = num_add(a, origin, room), .low_end = END_INFINITE});
    return x;
}

/* A power of ten that cuts a finite interval of reals into enough steps. */
static num unit_for(arena *a, interval x)
{
    num unit = num_of(LEAST_STEPS), width = num_sub(a, x.high, x.low);
    while (num_less(num_mul(a, width, unit), num_of(LEAST_STEPS)))
        unit = num_mul(a, unit, num_of(10));
    return unit;
}

num draw_number(arena *a, rng *r, interval from, bool whole, draw_style style, num beside)
{
    if (!interval_is_finite(from))
        from = made_finite(a, from, beside);
    if (whole)
        return draw_integer(a, r, from, NUM_ONE, style);
    if (interval_is_point(from))
        return from.low;
    num unit = unit_for(a, from);
    interval steps = interval_rounded(a, interval_scaled(a, from, unit));
    return num_div(a, draw_integer(a, r, steps, unit, style), unit);
}

static num draw_near_integer(arena *a, rng *r, interval from, num origin)
{
    bool upward = num_equal(origin, from.low) || (!num_equal(origin, from.high) && rng_flip(r));
    if (upward)
        return num_add(a, origin, draw_distance(a, r, num_sub(a, from.high, origin)));
    return num_sub(a, origin, draw_distance(a, r, num_sub(a, origin, from.low)));
}

num draw_near(arena *a, rng *r, interval from, bool whole, num beside)
{
    if (!interval_is_finite(from))
        from = made_finite(a, from, beside);
    if (whole)
        return draw_near_integer(a, r, from, interval_clamp(from, beside));
    if (interval_is_point(from))
        return from.low;
    num unit = unit_for(a, from);
    interval steps = interval_rounded(a, interval_scaled(a, from, unit));
    num origin = interval_clamp(steps, num_floor(a, num_mul(a, beside, unit)));
    return num_div(a, draw_near_integer(a, r, steps, origin), unit);
}

static double weight_of(interval x, bool whole, draw_style style)
{
    double size = interval_width(x) + whole;
    if (style == DRAW_EVEN && size > 0)
        return size < 0x1p200 ? size : 0x1p200;
    if (!whole)
        return size > 0 ? WIDE_INTERVAL : style == DRAW_EVEN ? 0x1p-200 : 1;
    return size < WIDE_INTERVAL ? size : WIDE_INTERVAL;
}

interval draw_interval(rng *r, interval_set from, bool whole, draw_style style)
{
    if (from.count == 1)
        return from.items[0];
    double total = 0;
    for (uint32_t i = 0; i < from.count; i++)
        total += weight_of(from.items[i], whole, style);
    double left = rng_unit(r) * total;
    uint32_t at = 0;
    while (at + 1 < from.count && (left -= weight_of(from.items[at], whole, style)) >= 0)
        at++;
    return from.items[at];
}

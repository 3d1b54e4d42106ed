#include "smt/sls/interval.h"

#include <math.h>

interval interval_rounded(arena *a, interval x)
{
    if (x.low_end == END_OPEN)
        x.low = num_add(a, num_floor(a, x.low), NUM_ONE);
    else if (x.low_end == END_CLOSED && !num_is_small_int(x.low))
        x.low = num_ceil(a, x.low);
    if (x.high_end == END_OPEN)
        x.high = num_sub(a, num_ceil(a, x.high), NUM_ONE);
    else if (x.high_end == END_CLOSED && !num_is_small_int(x.high))
        x.high = num_floor(a, x.high);
    x.low_end = x.low_end == END_OPEN ? END_CLOSED : x.low_end;
    x.high_end = x.high_end == END_OPEN ? END_CLOSED : x.high_end;
    return x;
}

static end_kind looser(end_kind x, end_kind y)
{
    return x > y ? x : y;
}

interval interval_plus(arena *a, interval x, interval y)
{
    interval sum = {.low_end = looser(x.low_end, y.low_end),
                    .high_end = looser(x.high_end, y.high_end)};
    if (sum.low_end != END_INFINITE)
        sum.low = num_add(a, x.low, y.low);
    if (sum.high_end != END_INFINITE)
        sum.high = num_add(a, x.high, y.high);
    return sum;
}

static interval mirrored(arena *a, interval x)
{
    return (interval){num_neg(a, x.high), num_neg(a, x.low), x.high_end, x.low_end};
}

interval interval_scaled(arena *a, interval x, num factor)
{
    if (num_is_zero(factor))
        return interval_at(NUM_ZERO);
    if (num_sign(factor) < 0)
        x = mirrored(a, x);
    factor = num_abs(a, factor);
    x.low = x.low_end == END_INFINITE ? NUM_ZERO : num_mul(a, x.low, factor);
    x.high = x.high_end == END_INFINITE ? NUM_ZERO : num_mul(a, x.high, factor);
    return x;
}

interval interval_unscaled(arena *a, interval x, num factor, bool whole)
{
    if (!whole || !num_is_int(factor)) {
        x = interval_scaled(a, x, num_div(a, NUM_ONE, factor));
        return whole ? interval_rounded(a, x) : x;
    }
    x = interval_rounded(a, num_sign(factor) < 0 ? mirrored(a, x) : x);
    factor = num_abs(a, factor);
    if (num_is_one(factor))
        return x;
    if (x.low_end != END_INFINITE)
        x.low = num_neg(a, num_int_div(a, num_neg(a, x.low), factor));
    if (x.high_end != END_INFINITE)
        x.high = num_int_div(a, x.high, factor);
    return x;
}

static bool is_never_negative(interval x)
{
    return x.low_end != END_INFINITE && num_sign(x.low) >= 0;
}

interval interval_times(arena *a, interval x, interval y)
{
    if (!interval_is_finite(x) || !interval_is_finite(y)) {
        if (is_never_negative(x) && is_never_negative(y))
            return (interval){num_mul(a, x.low, y.low), .high_end = END_INFINITE};
        return ALL_NUMBERS;
    }
    num corners[] = {num_mul(a, x.low, y.low), num_mul(a, x.low, y.high), num_mul(a, x.high, y.low),
                     num_mul(a, x.high, y.high)};
    interval product = interval_at(corners[0]);
    for (int i = 1; i < 4; i++) {
        product.low = num_min(product.low, corners[i]);
        product.high = num_max(product.high, corners[i]);
    }
    return product;
}

interval interval_over(arena *a, interval x, interval y)
{
    if (!is_never_negative(y) || num_is_zero(y.low))
        return ALL_NUMBERS;
    num least = y.high_end == END_INFINITE ? NUM_ZERO : num_div(a, NUM_ONE, y.high);
    interval inverse = interval_between(least, num_div(a, NUM_ONE, y.low));
    if (x.low_end != END_INFINITE || x.high_end == END_INFINITE)
        return interval_times(a, x, inverse);
    num greatest = num_mul(a, x.high, num_sign(x.high) < 0 ? inverse.low : inverse.high);
    return (interval){.high = greatest, .low_end = END_INFINITE};
}

static double difference(num x, num y)
{
    if (num_is_small_int(x) && num_is_small_int(y))
        return (double)((int128)x.top - y.top);
    return num_to_double(x) - num_to_double(y);
}

double interval_width(interval x)
{
    return interval_is_finite(x) ? difference(x.high, x.low) : INFINITY;
}

uint32_t set_position(interval_set x, num n)
{
    uint32_t first = 0, last = x.count - 1;
    while (first < last) {
        uint32_t middle = (first + last) / 2;
        if (interval_is_below(&x.items[middle], n))
            first = middle + 1;
        else
            last = middle;
    }
    return first;
}

double set_distance(interval_set x, num n)
{
    uint32_t at = set_position(x, n);
    double distance = fabs(difference(interval_clamp(x.items[at], n), n));
    double before = at > 0 ? difference(n, x.items[at - 1].high) : distance;
    return before < distance ? before : distance;
}

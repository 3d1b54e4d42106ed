/* Numbers with a positive infinitesimal δ, in which a strict bound `x < c` is `x <= c - δ`. */
#ifndef SONDE_THEORIES_ARITH_DELTA_H
#define SONDE_THEORIES_ARITH_DELTA_H

#include "base/num.h"

typedef struct {
    num real, delta;
} delta_num;

static inline delta_num delta_of(num real)
{
    return (delta_num){.real = real};
}

static inline int delta_compare(delta_num x, delta_num y)
{
    int order = num_compare(x.real, y.real);
    return order ? order : num_compare(x.delta, y.delta);
}

static inline int delta_sign(delta_num x)
{
    return num_is_zero(x.real) ? num_sign(x.delta) : num_sign(x.real);
}

static inline bool delta_is_int(delta_num x)
{
    return num_is_zero(x.delta) && num_is_int(x.real);
}

static inline delta_num delta_sub(arena *a, delta_num x, delta_num y)
{
    return (delta_num){num_sub(a, x.real, y.real), num_sub(a, x.delta, y.delta)};
}

/* sum + factor * x */
static inline delta_num delta_add_product(arena *a, delta_num sum, num factor, delta_num x)
{
    sum.real = num_add_product(a, sum.real, factor, x.real);
    if (!num_is_zero(x.delta))
        sum.delta = num_add_product(a, sum.delta, factor, x.delta);
    return sum;
}

/* Divides, at once when the divisor is 1 or -1, as most coefficients are. */
static inline num divided_by(arena *a, num x, num divisor)
{
    if (num_is_zero(x) || num_is_one(divisor))
        return x;
    return num_equal(divisor, NUM_MINUS_ONE) ? num_neg(a, x) : num_div(a, x, divisor);
}

static inline delta_num delta_div(arena *a, delta_num x, num divisor)
{
    return (delta_num){divided_by(a, x.real, divisor), divided_by(a, x.delta, divisor)};
}

static inline num delta_floor(arena *a, delta_num x)
{
    if (!num_is_int(x.real))
        return num_floor(a, x.real);
    return num_sign(x.delta) < 0 ? num_sub(a, x.real, NUM_ONE) : x.real;
}

static inline num delta_ceil(arena *a, delta_num x)
{
    if (!num_is_int(x.real))
        return num_ceil(a, x.real);
    return num_sign(x.delta) > 0 ? num_add(a, x.real, NUM_ONE) : x.real;
}

static inline num nearest_integer(arena *a, num x)
{
    return num_is_int(x) ? x : num_floor(a, num_add(a, x, num_fraction(a, 1, 2)));
}

static inline delta_num delta_copy(arena *a, delta_num x)
{
    return (delta_num){num_copy(a, x.real), num_copy(a, x.delta)};
}

#endif

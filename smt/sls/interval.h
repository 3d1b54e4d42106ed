/* Arithmetic on single intervals, for the ranges and targets of the local search. Big numbers in a
 * result go to the arena. */
#ifndef SONDE_SMT_SLS_INTERVAL_H
#define SONDE_SMT_SLS_INTERVAL_H

#include "analysis/intervals.h"

#define ALL_NUMBERS ((interval){.low_end = END_INFINITE, .high_end = END_INFINITE})

static inline interval interval_between(num low, num high)
{
    return (interval){low, high, END_CLOSED, END_CLOSED};
}

static inline interval interval_at(num n)
{
    return interval_between(n, n);
}

static inline bool interval_is_finite(interval x)
{
    return x.low_end != END_INFINITE && x.high_end != END_INFINITE;
}

static inline bool interval_is_point(interval x)
{
    return interval_is_finite(x) && num_equal(x.low, x.high);
}

static inline bool interval_is_above(const interval *x, num n)
{
    return x->low_end != END_INFINITE && num_compare(n, x->low) < (x->low_end == END_OPEN);
}

static inline bool interval_is_below(const interval *x, num n)
{
    return x->high_end != END_INFINITE && num_compare(x->high, n) < (x->high_end == END_OPEN);
}

static inline bool interval_has(const interval *x, num n)
{
    return !interval_is_above(x, n) && !interval_is_below(x, n);
}

static inline bool set_holds(interval_set x, num n)
{
    if (x.count > 2)
        return intervals_contain(x, n);
    return x.count > 0 &&
           (interval_has(x.items, n) || (x.count == 2 && interval_has(x.items + 1, n)));
}

/* The number itself if it is within the ends, or else the nearer end. */
static inline num interval_clamp(interval x, num n)
{
    return interval_is_above(&x, n) ? x.low : interval_is_below(&x, n) ? x.high : n;
}

static inline bool interval_is_void(interval x)
{
    if (!interval_is_finite(x))
        return false;
    int order = num_compare(x.low, x.high);
    return order > 0 || (order == 0 && (x.low_end == END_OPEN || x.high_end == END_OPEN));
}

static inline interval interval_meet(interval x, interval y)
{
    if (y.low_end != END_INFINITE && !interval_is_above(&x, y.low)) {
        x.low = y.low;
        x.low_end = y.low_end;
    }
    if (y.high_end != END_INFINITE && !interval_is_below(&x, y.high)) {
        x.high = y.high;
        x.high_end = y.high_end;
    }
    return x;
}

static inline interval interval_shifted(arena *a, interval x, num by)
{
    x.low = x.low_end == END_INFINITE ? NUM_ZERO : num_add(a, x.low, by);
    x.high = x.high_end == END_INFINITE ? NUM_ZERO : num_add(a, x.high, by);
    return x;
}

/* Its integers. */
interval interval_rounded(arena *a, interval x);

interval interval_plus(arena *a, interval x, interval y);
interval interval_scaled(arena *a, interval x, num factor);

/* The numbers whose product with a factor, which is not 0, is in the interval; with `whole`, the
 * integers. */
interval interval_unscaled(arena *a, interval x, num factor, bool whole);

/* These two may give more than the true results. */
interval interval_times(arena *a, interval x, interval y);
interval interval_over(arena *a, interval x, interval y);

/* Rough, and infinite for an endless interval. */
double interval_width(interval x);

/* Roughly how far a number is from the nearest member of a set that is not empty. */
double set_distance(interval_set x, num n);

/* The position of the first interval that is not below the number, or else of the last. */
uint32_t set_position(interval_set x, num n);

#endif
